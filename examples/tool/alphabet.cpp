// runebook alphabet: the custom alphabet of some texts.
#include <iostream>
#include <sstream>

#include "runebook/text/character_counts.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/json_lines.hpp"

namespace tool {

namespace alphabet {

struct Arguments {
  std::vector<std::string> files;
  std::string extend;
  Id capacity = 0;
  std::uint64_t min_count = 1;
  TextOptions text_options;
  std::vector<std::string> keys;
};

std::vector<runebook::CharRange> characters_in(const Arguments& arguments,
                                               const runebook::EncodeOptions& saved) {
  const runebook::EncodeOptions options = arguments.text_options.applied_to(saved);
  const Tokenizer all(runebook::Settings{runebook::make_codebook(), options});
  runebook::CharacterCounts counts;
  JsonLines json(arguments.keys, options.invalid, true);
  runebook::StreamEncoder stream = all.stream();
  const VisitIds add = [&](std::span<const Id> ids) { counts.add(ids); };
  const auto add_record = [&](std::span<const std::string_view> texts) {
    for (const runebook::TextParts& parts : json.parts()) {
      for (const runebook::TextPart& part : parts) for_each_id_run(part.text.bytes(), stream, add);
    }
    if (!json.parts().empty()) return;
    for (const std::string_view text : texts) for_each_id_run(text, stream, add);
  };
  for (const std::string& file :
       arguments.files.empty() ? std::vector<std::string>{"-"} : arguments.files) {
    Input input(file);
    input.naming_errors([&] {
      if (!arguments.keys.empty()) return json.for_each_record(input, add_record);
      for_each_id_run(input, all, add);
    });
  }
  report_nulls(json.nulls());
  return counts.ranges(arguments.min_count);
}

/// --extend takes whatever -c does, or an alphabet alone, as this command prints it.
Alphabet base_alphabet(const std::string& spec, std::optional<runebook::Settings>& saved) {
  const std::string text = spec[0] == '@' ? runebook::read_settings_file(spec.substr(1)) : spec;
  std::string line;
  std::istringstream(std::string(runebook::utf8::without_byte_order_mark(text))) >> line;
  if ((line.starts_with("chars:") || line.starts_with("utf8:")) &&
      line.find('/') == std::string_view::npos) {
    return Alphabet(line);
  }
  return saved.emplace(load_codebook_option(spec).settings).codebook.alphabet();
}

void run(const Arguments& arguments) {
  std::optional<runebook::Settings> saved;
  std::optional<Alphabet> base;
  std::optional<Id> capacity;
  if (arguments.capacity != 0) capacity = arguments.capacity;
  if (!arguments.extend.empty()) {
    base = base_alphabet(arguments.extend, saved).extended({});
    if (capacity.value_or(base->capacity()) != base->capacity()) {
      throw ConfigError(fmt::format(
          "an extension keeps the capacity of {}, since rows can depend on it", base->capacity()));
    }
  }
  const std::vector<runebook::CharRange> ranges =
      characters_in(arguments, saved ? saved->encode : runebook::EncodeOptions());
  try {
    const Alphabet result = base ? base->extended(ranges) : Alphabet::from_ranges(ranges, capacity);
    // The new characters must also fit the code: segment:2 has no room for three bytes.
    if (saved) saved->codebook = {result, runebook::parse_code(saved->codebook.code_line())};
    std::cout << result.line() << '\n';
  } catch (const ConfigError& error) {
    throw runebook::Error(error.what());  // The fault is in the input, not in the usage.
  }
}

}  // namespace alphabet

void add_alphabet(Command tool) {
  const auto arguments = std::make_shared<alphabet::Arguments>();
  Command command = tool.subcommand("alphabet", "Print the chars: alphabet of some texts",
                                    [arguments] { alphabet::run(*arguments); });
  command.paths("files", arguments->files, "UTF-8 texts; by default standard input");
  command.text("--extend", "BOOK", arguments->extend, "Keep the ids of this codebook or alphabet");
  command.count("--capacity", arguments->capacity, "Leave room for this many ids in all", 33,
                runebook::limits::capacity);
  command.count("--min-count", arguments->min_count, "Leave out characters that are rarer");
  arguments->text_options.add_normalize_option(command, "none");
  arguments->text_options.add_invalid_option(command);
  add_key_option(command, arguments->keys,
                 "Each line is a JSON object; count only its text under KEY");
}

}  // namespace tool
