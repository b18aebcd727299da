#include "tool/codebook_option.hpp"

#include <nlohmann/json.hpp>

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
  const std::filesystem::path path = spec.substr(1);
  return path.extension() == ".json" ? load_description(path).settings
                                     : runebook::load_settings(path);
}

void add_invalid_option(CLI::App& command, std::string& value) {
  command.add_option("--invalid", value, "Ill-formed UTF-8 is an error (the default) or U+FFFD")
      ->check(CLI::IsMember({"error", "replace"}));
}

void add_unknown_option(CLI::App& command, std::string& value) {
  command
      .add_option("--unknown", value,
                  "A character outside the alphabet is an error (the default) or UNK")
      ->check(CLI::IsMember({"error", "unk"}));
}

void apply_policies(const std::string& invalid, const std::string& unknown,
                    runebook::EncodeOptions& options) {
  using runebook::Invalid;
  using runebook::Unknown;
  if (!invalid.empty()) options.invalid = invalid == "error" ? Invalid::error : Invalid::replace;
  if (!unknown.empty()) options.unknown = unknown == "error" ? Unknown::error : Unknown::unk;
}

std::vector<std::filesystem::path> with_codebook_file(std::vector<std::filesystem::path> inputs,
                                                      const std::string& spec) {
  if (spec.starts_with('@')) inputs.emplace_back(spec.substr(1));
  return inputs;
}

std::filesystem::path beside(const std::filesystem::path& out, const std::string& suffix) {
  const std::filesystem::path name = out.has_filename() ? out : out.parent_path();
  const bool is_link = std::filesystem::is_symlink(name) && std::filesystem::exists(name);
  return (is_link ? std::filesystem::weakly_canonical(name) : name).string() + suffix;
}

std::string to_json(const Description& description) {
  nlohmann::ordered_json json;
  for (const auto& [name, value] : runebook::to_fields(description.settings)) {
    // Numbers and booleans are spelled as in JSON; a fingerprint may only look like a number.
    const bool literal = name != "fingerprint" && nlohmann::ordered_json::accept(value);
    json[name] = literal ? nlohmann::ordered_json::parse(value) : nlohmann::ordered_json(value);
  }
  json["as"] = description.form;
  json["records"] = description.records;
  if (description.records == "jsonl") json["key"] = description.key;
  if (!description.shard.empty()) json["shard"] = description.shard;
  return json.dump(2) + '\n';
}

Description load_description(const std::filesystem::path& path) {
  const std::string text = runebook::read_settings_file(path);
  return runebook::naming_file(path, [&]() -> Description {
    try {
      auto json = nlohmann::ordered_json::parse(text);
      const auto take = [&](const char* name, const char* otherwise) {
        std::string value = json.value(name, otherwise);
        json.erase(name);
        return value;
      };
      const std::string form = take("as", "");
      const std::string records = take("records", "none");
      const std::string key = take("key", "");
      const std::string shard = take("shard", "");
      runebook::SettingFields fields;
      for (const auto& [name, value] : json.items()) {
        if (value.is_structured()) throw runebook::FileError("a setting is a list or an object");
        fields.emplace_back(name, value.is_string() ? value.get<std::string>() : value.dump());
      }
      return {runebook::from_fields(std::move(fields)), form, records, key, shard};
    } catch (const nlohmann::json::exception& error) {
      throw runebook::FileError(error.what());
    }
  });
}

}  // namespace tool
