// The options that choose a codebook and how it reads text.
#pragma once

#include "tool/arguments.hpp"

#include "tool/common.hpp"

namespace tool {

/// Adds `-c, --codebook`, which stores into `spec`.
Option add_codebook_option(
    Command command, std::string& spec,
    const char* help =
        "A line such as utf8:4/segment (the default), a preset from `info --presets`, or @FILE");

/// Adds `--jsonl KEY`, which may be given twice for a pair.
Option add_key_option(Command command, std::vector<std::string>& keys, const char* help);

/// Makes the records JSON Lines with these keys, if there are any.
void use_keys(const std::vector<std::string>& keys, Description& description);

/// Loads a codebook line, a preset's name, or `@FILE` with a line, saved settings or an OUT.json.
/// An empty `spec` gives the default codebook. A codebook alone gets the normalisation `unsaved`.
Description load_codebook_option(const std::string& spec,
                                 runebook::Normalization unsaved = runebook::Normalization::none);

/// --invalid, --unknown and --normalize, which override the settings only when they are given.
struct TextOptions {
  std::optional<runebook::Invalid> invalid;
  std::optional<runebook::Unknown> unknown;
  std::optional<runebook::Normalization> normalization;

  void add_normalize_option(Command command, std::string_view usual);
  void add_invalid_option(Command command);
  Option add_unknown_option(Command command);
  [[nodiscard]] runebook::EncodeOptions applied_to(runebook::EncodeOptions options) const;
};

/// The options that put markers around a record and cut it. They too override the settings.
struct SequenceOptions {
  bool stx = false;
  bool etx = false;
  std::size_t truncate = 0;
  std::optional<runebook::Truncation> truncation;
  std::optional<runebook::Side> truncation_side;
  bool whole_graphemes = false;
  std::size_t pack = 0;
  std::vector<std::string> special_tokens;
  std::vector<std::string> prefix;
  std::vector<std::string> suffix;
  std::vector<std::string> separator;

  void add_to(Command command);
  void apply_to(runebook::Settings& settings) const;
};

/// Returns `inputs` and the file that `spec` names, if any. No output may replace these.
std::vector<fs::path> with_codebook_file(std::vector<fs::path> inputs, const std::string& spec);

}  // namespace tool
