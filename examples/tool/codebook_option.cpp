#include "tool/codebook_option.hpp"

#include <utility>

#include "tool/commands.hpp"

namespace tool {

CLI::Option* add_codebook_option(CLI::App& command, std::string& spec) {
  return command
      .add_option("-c,--codebook", spec,
                  "A line such as utf8:4/segment (the default), a preset from `info --presets`, or "
                  "@FILE")
      ->type_name("BOOK")
      ->check(not_empty);
}

runebook::Settings load_settings(const std::string& spec) {
  if (spec.empty()) return {runebook::make_codebook()};
  if (spec[0] != '@') return {runebook::make_codebook(spec)};
  return runebook::load_settings(spec.substr(1));
}

void Policies::add_invalid_option(CLI::App& command) {
  add_choice(command, "--invalid", invalid, "Ill-formed UTF-8 is an error (the default) or U+FFFD");
}

CLI::Option* Policies::add_unknown_option(CLI::App& command) {
  return add_choice(command, "--unknown", unknown,
                    "A character outside the alphabet is an error (the default) or UNK");
}

runebook::EncodeOptions Policies::applied_to(runebook::EncodeOptions options) const {
  options.invalid = invalid.value_or(options.invalid);
  options.unknown = unknown.value_or(options.unknown);
  return options;
}

std::vector<std::filesystem::path> with_codebook_file(std::vector<std::filesystem::path> inputs,
                                                      const std::string& spec) {
  if (spec.starts_with('@')) inputs.emplace_back(spec.substr(1));
  return inputs;
}

}  // namespace tool
