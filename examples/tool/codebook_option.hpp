// The -c option, and the OUT.json that lies beside an encoded file.
#pragma once

#include <CLI/CLI.hpp>

#include <filesystem>
#include <string>
#include <vector>

#include "runebook/io/settings.hpp"

namespace tool {

/// Adds `-c, --codebook`, which stores into `spec`.
CLI::Option* add_codebook_option(CLI::App& command, std::string& spec);

/// From a codebook line, a preset's name, or `@FILE`: a line, saved settings, or an OUT.json.
/// An empty `spec` gives the default codebook.
runebook::Settings load_settings(const std::string& spec);

/// Adds --invalid or --unknown, which override the policy of the settings only when given.
void add_invalid_option(CLI::App& command, std::string& value);
void add_unknown_option(CLI::App& command, std::string& value);
void apply_policies(const std::string& invalid, const std::string& unknown,
                    runebook::EncodeOptions& options);

/// `inputs` and the file that `spec` names, if any: what no output may replace.
std::vector<std::filesystem::path> with_codebook_file(std::vector<std::filesystem::path> inputs,
                                                      const std::string& spec);

/// All that `decode` needs to know about a file that `encode` wrote.
struct Description {
  runebook::Settings settings;
  std::string form = "dense";    ///< The value of --as.
  std::string records = "none";  ///< Or "lines" or "jsonl".
  std::string key{};             ///< Of --jsonl.
  std::string shard{};
};

/// OUT with a suffix, also where OUT is a folder that was written with a final slash. For a link,
/// it is beside the file that the link leads to.
std::filesystem::path beside(const std::filesystem::path& out, const std::string& suffix);

std::string to_json(const Description& description);
Description load_description(const std::filesystem::path& path);

}  // namespace tool
