#include "tool/codebook_option.hpp"

namespace tool {

Option add_codebook_option(Command command, std::string& spec, const char* help) {
  return command.text("-c,--codebook", "BOOK", spec, help);
}

Option add_key_option(Command command, std::string& key, const char* help) {
  return command.value("--jsonl", "KEY", help, [&key](const std::string& text) {
    const Codebook all = runebook::make_codebook();
    if (all.decode(all.ids(text, {.invalid = runebook::Invalid::replace})) != text)
      throw ConfigError("it is not UTF-8");
    key = text;
  });
}

runebook::Settings load_settings(const std::string& spec) {
  if (spec.empty()) return {runebook::make_codebook()};
  if (spec[0] != '@') return {runebook::make_codebook(spec)};
  return runebook::load_settings(spec.substr(1));
}

void Policies::add_invalid_option(Command command) {
  command.choice("--invalid", invalid, "Ill-formed UTF-8 is an error (the default) or U+FFFD");
}

Option Policies::add_unknown_option(Command command) {
  return command.choice("--unknown", unknown,
                        "A character outside the alphabet is an error (the default) or UNK");
}

runebook::EncodeOptions Policies::applied_to(runebook::EncodeOptions options) const {
  options.invalid = invalid.value_or(options.invalid);
  options.unknown = unknown.value_or(options.unknown);
  return options;
}

std::vector<fs::path> with_codebook_file(std::vector<fs::path> inputs, const std::string& spec) {
  if (spec.starts_with('@')) inputs.emplace_back(spec.substr(1));
  return inputs;
}

}  // namespace tool
