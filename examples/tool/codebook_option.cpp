#include "tool/codebook_option.hpp"

#include "runebook/train/model_file.hpp"
#include "tool/json_lines.hpp"

namespace tool {

Option add_codebook_option(Command command, std::string& spec, const char* help) {
  return command.text("-c,--codebook", "BOOK", spec, help);
}

Option add_key_option(Command command, std::vector<std::string>& keys, const char* help) {
  const auto add = [&keys](const std::string& key) {
    const Codebook all = runebook::make_codebook();
    if (all.decode(all.ids(key, {.invalid = runebook::Invalid::replace})) != key)
      throw ConfigError("it is not UTF-8");
    if (keys.size() == 2)
      throw ConfigError("a record is one text or a pair, so give it at most twice");
    const std::vector<std::string> steps = steps_to(key);
    if (!keys.empty()) {
      const std::vector<std::string> first = steps_to(keys[0]);
      const auto [own, other] =
          std::mismatch(steps.begin(), steps.end(), first.begin(), first.end());
      if (own == steps.end() || other == first.end())
        throw ConfigError("the texts of a pair must be in different fields");
    }
    keys.push_back(key);
  };
  return command
      .value("--jsonl", "KEY",
             help + std::string(
                        ". KEY may be a JSON Pointer such as /a/0/b. Give it twice for a pair"),
             add)
      .repeats();
}

void use_keys(const std::vector<std::string>& keys, Description& description) {
  if (keys.empty()) return;
  description.records = Records::jsonl;
  description.key = keys[0];
  description.second_key = keys.size() == 2 ? keys[1] : "";
}

Description load_codebook_option(const std::string& spec, runebook::Normalization unsaved) {
  if (!spec.starts_with('@')) {
    try {
      return {{runebook::make_codebook(spec.empty() ? runebook::default_line : spec),
               {.normalization = unsaved}}};
    } catch (const ConfigError& error) {
      if (std::error_code ignored; !fs::is_regular_file(spec, ignored)) throw;
      throw ConfigError(
          fmt::format("{}. To read the file of that name, put @ before it", error.what()));
    }
  }
  const std::string text = runebook::read_settings_file(spec.substr(1));
  if (text.starts_with(runebook::train::model_magic))
    throw FileError(spec.substr(1) + " is a trained model, not a codebook or a tokenizer");
  Description description = runebook::naming_file(
      spec.substr(1), [&] { return runebook::parse_description(text, unsaved); });
  if (const std::string& saved = description.settings.unicode;
      !saved.empty() && saved != runebook::unicode_version()) {
    if (const auto mismatch = Tokenizer(description.settings).unicode_mismatch())
      fmt::print(stderr, "runebook: {}: {}\n", runebook::printable(spec.substr(1)), *mismatch);
  }
  return description;
}

void TextOptions::add_normalize_option(Command command, std::string_view usual) {
  command.choice(
      "--normalize", normalization,
      fmt::format("The Unicode normal form; by default that of saved settings, or {}", usual)
          .c_str());
}

void TextOptions::add_invalid_option(Command command) {
  command.choice("--invalid", invalid, "Ill-formed UTF-8 is an error (the default) or U+FFFD");
}

Option TextOptions::add_unknown_option(Command command) {
  return command.choice("--unknown", unknown,
                        "A character outside the alphabet is an error (the default) or UNK");
}

runebook::EncodeOptions TextOptions::applied_to(runebook::EncodeOptions options) const {
  options.invalid = invalid.value_or(options.invalid);
  options.unknown = unknown.value_or(options.unknown);
  options.normalization = normalization.value_or(options.normalization);
  return options;
}

void SequenceOptions::add_to(Command command) {
  command.flag("--stx", stx, "Start each record with STX");
  command.flag("--etx", etx, "End each record with ETX");
  const auto names = [&](const char* option, std::vector<std::string>& list, const char* help) {
    command.value(option, "NAME", help, [&list](const std::string& name) { list.push_back(name); })
        .repeats();
  };
  names("--special", special_tokens, "Add a special token; repeat it for more");
  names("--prefix", prefix, "Put this special token or marker before each record");
  names("--suffix", suffix, "Put it after each record");
  names("--separator", separator, "Put it between the texts of a pair, in place of ETX");
  const Option cuts = command.count("--truncate", truncate, "Cut each record to this many rows");
  command.choice("--truncation", truncation, "Which text of a pair is cut (default longest-first)");
  command.choice("--truncation-side", truncation_side, "The end that is cut off (default right)");
  command.flag("--whole-graphemes", whole_graphemes, "Cut only between grapheme clusters");
  command.count("--pack", pack, "End each record with EOT, and fill blocks of this many rows")
      .excludes(cuts);
}

void SequenceOptions::apply_to(runebook::Settings& settings) const {
  settings.codebook = runebook::with_special_tokens(settings.codebook, special_tokens);
  runebook::BatchOptions& options = settings.batch;
  if (!prefix.empty()) options.prefix = prefix;
  if (!suffix.empty()) options.suffix = suffix;
  if (!separator.empty()) options.separator = separator;
  options.truncation_side = truncation_side.value_or(options.truncation_side);
  options.whole_graphemes |= whole_graphemes;
  options.stx |= stx;
  options.etx |= etx;
  options.truncation = truncation.value_or(options.truncation);
  if (truncate != 0 || pack != 0) {
    options.max_length = std::max(truncate, pack);
    options.overflow = pack != 0 ? runebook::Overflow::pack : runebook::Overflow::truncate;
    options.overlap = 0;
  }
  options.check();
}

std::vector<fs::path> with_codebook_file(std::vector<fs::path> inputs, const std::string& spec) {
  if (spec.starts_with('@')) inputs.emplace_back(spec.substr(1));
  return inputs;
}

}  // namespace tool
