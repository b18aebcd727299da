// All that decides a model's input, saved together so that training and serving cannot drift apart.
//
//     std::ofstream("model.runebook") << to_text({book, {.unknown = Unknown::unk}, options});
//     const Settings settings = load_settings("model.runebook");
#pragma once

#include <filesystem>

#include "runebook/batch/batch.hpp"
#include "runebook/codebook/make_codebook.hpp"
#include "runebook/io/files.hpp"

namespace runebook {

struct Settings {
  Codebook codebook;
  EncodeOptions encode{};  ///< Its `pad` and `threads` change no row, and are not saved.
  BatchOptions batch{};
  /// The version of Unicode that the normalisation follows, such as "15.0.0". A `Tokenizer` fills
  /// it in. It is empty in the files of release 0.2 and earlier.
  std::string unicode{};
};

/// How the text was split into records.
enum class Records { none, lines, jsonl };

template <>
inline constexpr Names<3> names_of<Records> = {"none", "lines", "jsonl"};

/// Settings, and what an array holds that was encoded with them. The tool saves it as OUT.json.
struct Description {
  Settings settings;
  std::optional<Form> form{};
  Records records = Records::none;
  /// In JSON Lines, the text is under this key, which is a JSON Pointer if it starts with a slash.
  std::string key{};
  std::string shard{};  ///< `I/N`, if the array holds a slice of the text.
  /// The shapes of the array and of its lengths. Release 0.1 left both out, so they may be empty.
  std::vector<std::uint64_t> shape{};
  std::vector<std::uint64_t> lengths_shape{};
  std::string second_key{};  ///< If the records are pairs, their second text is under this key.
};

/// Returns the fingerprint as sixteen hexadecimal digits.
RUNEBOOK_API std::string fingerprint_text(const Codebook& book);

/// Writes the codebook line, and then a `name=value` line for each setting.
RUNEBOOK_API std::string to_text(const Settings& settings);
RUNEBOOK_API std::string to_json(const Description& description);

/// Reads `to_json`, `to_text`, or a codebook line alone, which gets the normalisation `unsaved`. A
/// byte order mark, any line ends, blank lines and lines that start with `#` do no harm.
RUNEBOOK_API Description parse_description(std::string_view text,
                                           Normalization unsaved = Normalization::none);

/// Returns the content of a settings file, and refuses a file that is too long to be one.
RUNEBOOK_API std::string read_settings_file(const std::filesystem::path& path);

RUNEBOOK_API Description load_description(const std::filesystem::path& path);

inline Settings parse_settings(std::string_view text) { return parse_description(text).settings; }
inline Settings load_settings(const std::filesystem::path& path) {
  return load_description(path).settings;
}

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/io/settings-inl.hpp"
#endif
