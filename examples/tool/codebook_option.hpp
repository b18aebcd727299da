// The options that choose a codebook and its policies.
#pragma once

#include <CLI/CLI.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runebook/io/settings.hpp"

namespace tool {

/// Adds `-c, --codebook`, which stores into `spec`.
CLI::Option* add_codebook_option(CLI::App& command, std::string& spec);

/// From a codebook line, a preset's name, or `@FILE`: a line, saved settings, or an OUT.json.
/// An empty `spec` gives the default codebook.
runebook::Settings load_settings(const std::string& spec);

/// --invalid and --unknown, which override the policies of the settings only when they are given.
struct Policies {
  std::optional<runebook::Invalid> invalid;
  std::optional<runebook::Unknown> unknown;

  void add_invalid_option(CLI::App& command);
  CLI::Option* add_unknown_option(CLI::App& command);
  [[nodiscard]] runebook::EncodeOptions applied_to(runebook::EncodeOptions options) const;
};

/// `inputs` and the file that `spec` names, if any: what no output may replace.
std::vector<std::filesystem::path> with_codebook_file(std::vector<std::filesystem::path> inputs,
                                                      const std::string& spec);

}  // namespace tool
