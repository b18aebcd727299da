#include "tool/json_lines.hpp"

#include <simdjson.h>
#include <nlohmann/json.hpp>

#include <charconv>

namespace tool {
namespace json_lines {

namespace json = simdjson::ondemand;

/// Turns each escaped half of a surrogate pair that lacks its other half into U+FFFD.
void replace_lone_surrogates(std::string& line) {
  constexpr std::size_t size = 6;
  const auto half_at = [&](std::size_t at) {
    unsigned unit = 0;
    if (at + size <= line.size() && line.compare(at, 2, "\\u") == 0) {
      std::from_chars(&line[at + 2], line.data() + at + size, unit, 16);
    }
    return unit & 0xFC00;
  };
  for (std::size_t at = 0; (at = line.find('\\', at)) != std::string::npos; at += 2) {
    if (half_at(at) == 0xD800 && half_at(at + size) == 0xDC00) {
      at += size;
    } else if (half_at(at) == 0xD800 || half_at(at) == 0xDC00) {
      line.replace(at, size, "\\uFFFD");
    }
  }
}

[[noreturn]] void refuse(simdjson::error_code error, std::string_view line) {
  // This throws an error with the position.
  if (error == simdjson::UTF8_ERROR) (void)runebook::make_codebook().count(line);
  if (line.find('\0') != std::string_view::npos) {
    throw FileError("not JSON: it has a NUL byte, as in UTF-16 or a binary file");
  }
  if (line.find('\r') != std::string_view::npos) {
    throw FileError("not JSON: it has a carriage return; end lines with LF or CRLF");
  }
  throw FileError(fmt::format("not JSON with one object a line: {}. {}", runebook::excerpt(line),
                              simdjson::error_message(error)));
}

/// A field's string, which is absent if the value is missing, or the JSON of a list.
struct Value {
  std::optional<std::string_view> text;
  bool is_list = false;
};

/// It is empty if there is no such field.
using Found = std::optional<Value>;

Found find_in(json::value value, std::span<const std::string> steps);

/// Of two fields with one key, the last counts, as it does in Python.
Found find_in(json::object object, std::span<const std::string> steps) {
  Found found;
  for (json::field field : object) {
    std::string_view key;
    if (field.unescaped_key().get(key) != simdjson::SUCCESS || key != steps[0]) continue;
    found = find_in(field.value(), steps.subspan(1));
  }
  return found;
}

Found find_in(json::array array, std::span<const std::string> steps) {
  Found found;
  std::size_t index = 0;
  for (json::value item : array) {
    if (std::to_string(index++) == steps[0]) found = find_in(item, steps.subspan(1));
  }
  return found;
}

Found find_in(json::value value, std::span<const std::string> steps) {
  const std::string_view token = value.raw_json_token();
  if (token.starts_with('n') || token.starts_with('N')) {
    const std::string_view word = token.substr(0, token.find_first_of(" \t\r"));
    if (word == "null" || word == "NaN") return Found(std::in_place);
  }
  if (!steps.empty() && token.starts_with('{')) return find_in(value.get_object().value(), steps);
  if (!steps.empty() && token.starts_with('[')) return find_in(value.get_array().value(), steps);
  if (token.starts_with('[')) return Value{simdjson::to_json_string(value).value(), true};
  if (!steps.empty() || !token.starts_with('"')) return std::nullopt;
  std::string_view text;
  if (value.get_string().get(text) == simdjson::SUCCESS) return Value{text};
  throw FileError(
      "the text has a lone surrogate or a bad escape; --invalid replace turns a lone surrogate "
      "into U+FFFD");
}

/// Returns a line with these texts under the description's keys.
std::string record_with(const Description& description, const char* first, const char* second) {
  nlohmann::ordered_json record = nlohmann::ordered_json::object();
  const auto put = [&](const std::string& key, const char* text) {
    nlohmann::ordered_json* place = &record;
    for (const std::string& step : steps_to(key)) {
      // A pointer does not say whether a number is an index or a key. A small one is an index.
      const bool is_index = step.size() <= 3 && !step.empty() &&
                            step == std::to_string(std::strtoul(step.c_str(), nullptr, 10));
      if (!is_index && place->is_array()) {
        const std::size_t first_index = place->size() - 1;
        *place = nlohmann::ordered_json::object({{std::to_string(first_index), place->back()}});
      }
      place = is_index && !place->is_object() ? &(*place)[std::stoul(step)] : &(*place)[step];
    }
    *place = text;
  };
  put(description.key, first);
  if (!description.second_key.empty()) put(description.second_key, second);
  return record.dump() + '\n';
}

}  // namespace json_lines

RecordFrame frame_for(const Description& description) try {
  const std::string empty = json_lines::record_with(description, "", "");
  const auto place_of = [&](const char* first, const char* second) -> std::size_t {
    const std::string filled = json_lines::record_with(description, first, second);
    return std::mismatch(empty.begin(), empty.end(), filled.begin()).first - empty.begin();
  };
  const std::size_t first = place_of("x", "");
  if (description.second_key.empty()) return {{empty.substr(0, first), empty.substr(first)}};
  const std::size_t second = place_of("", "x");
  const auto [low, high] = std::minmax(first, second);
  if (high == empty.size()) throw FileError("the texts of a pair must be in different fields");
  return {{empty.substr(0, low), empty.substr(low, high - low), empty.substr(high)},
          second < first};
} catch (const nlohmann::json::exception& error) {
  throw FileError(fmt::format("the description's keys make no JSON object: {}", error.what()));
}

std::vector<std::string> steps_to(const std::string& key) try {
  if (!key.starts_with('/')) return {key};
  std::vector<std::string> steps;
  for (nlohmann::json::json_pointer rest(key); !rest.empty(); rest.pop_back())
    steps.insert(steps.begin(), rest.back());
  return steps;
} catch (const nlohmann::json::exception&) {
  throw ConfigError("in a JSON Pointer, write ~ as ~0 and a slash within a key as ~1");
}

class JsonLines::Parser {
 public:
  Parser(const std::vector<std::string>& keys, runebook::Invalid invalid, bool takes_parts)
      : texts_(keys.size()), invalid_(invalid), takes_parts_(takes_parts) {
    for (const std::string& key : keys) fields_.push_back({key, steps_to(key)});
  }

  /// The texts last until the next call. A blank line has none.
  std::span<const std::string_view> texts_of(std::string_view given) try {
    // Joining files leaves a byte order mark at the start of a line.
    given = runebook::utf8::without_byte_order_mark(given);
    if (given.find_first_not_of(" \t\r") == std::string::npos) return {};
    std::string& line = copy_of(given);
    json_lines::json::document record = parser_.iterate(line.data(), line.size(), line.capacity());
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (i != 0) {
        texts_[0] = first_text_ =
            texts_[0];  // Rewinding reuses the memory of the parser's strings.
        record.rewind();
      }
      const json_lines::Found found =
          json_lines::find_in(record.get_object().value(), fields_[i].steps);
      if (record.current_location().error() == simdjson::SUCCESS)
        json_lines::refuse(simdjson::TRAILING_CONTENT, line);
      if (!found || (found->is_list && !takes_parts_))
        throw FileError("there is no string under the key " + runebook::excerpt(fields_[i].key));
      nulls += found->text ? 0 : 1;
      texts_[i] = found->text.value_or("");
      fields_[i].is_list = found->is_list;
    }
    parts.clear();
    for (std::size_t i = 0; i < fields_.size() && (fields_[0].is_list || fields_.back().is_list);
         ++i)
      parts.push_back(fields_[i].is_list ? parts_in(texts_[i], fields_[i])
                                         : runebook::TextParts{texts_[i]});
    return texts_;
  } catch (const simdjson::simdjson_error& error) {
    json_lines::refuse(error.error(), given);
  }

  std::uint64_t nulls = 0;
  std::vector<runebook::TextParts> parts;

 private:
  struct Field {
    std::string key;
    std::vector<std::string> steps;
    bool is_list = false;
    std::shared_ptr<const nlohmann::json> list{};  ///< The parts refer to its strings.
  };

  /// A list of several strings alone is more likely a sentence's words, which joining would spoil.
  static runebook::TextParts parts_in(std::string_view json, Field& field) {
    field.list =
        std::make_shared<const nlohmann::json>(nlohmann::json::parse(json, nullptr, false));
    runebook::TextParts own;
    bool has_special = false;
    for (const nlohmann::json& item : *field.list) {
      if (item.is_string()) {
        own.emplace_back(item.get_ref<const std::string&>());
      } else if (item.size() == 1 && item.contains("special") && item["special"].is_string()) {
        own.emplace_back(runebook::Special{item["special"].get_ref<const std::string&>()});
        has_special = true;
      }
    }
    if (field.list->is_array() && own.size() == field.list->size() &&
        (has_special || own.size() < 2))
      return own;
    throw FileError(fmt::format(
        "there is no string under the key {}, nor a list of strings and special tokens such as {}",
        runebook::excerpt(field.key), R"([{"special": "user"}, "Hi"])"));
  }

  /// The parser needs room after the end of a line, and takes only well-formed text.
  std::string& copy_of(std::string_view line) {
    copy_.clear();
    copy_.reserve(line.size() + simdjson::SIMDJSON_PADDING);
    const bool repairs = invalid_ == runebook::Invalid::replace;
    if (repairs && !simdjson::validate_utf8(line)) {
      runebook::StreamEncoder stream(all_, {.invalid = invalid_});
      for_each_id_run(line, stream, [&](std::span<const Id> ids) { all_.append_text(ids, copy_); });
    } else {
      copy_ = line;
    }
    if (repairs) json_lines::replace_lone_surrogates(copy_);
    copy_.reserve(copy_.size() + simdjson::SIMDJSON_PADDING);
    return copy_;
  }

  std::string copy_;
  std::vector<Field> fields_;
  std::vector<std::string_view> texts_;
  std::string first_text_;
  runebook::Invalid invalid_;
  bool takes_parts_;
  simdjson::ondemand::parser parser_;
  Codebook all_ = runebook::make_codebook();
};

JsonLines::JsonLines(const std::vector<std::string>& keys, runebook::Invalid invalid,
                     bool takes_parts)
    : parser_(std::make_unique<Parser>(keys, invalid, takes_parts)) {}

JsonLines::~JsonLines() = default;

void JsonLines::read(std::string_view line, std::uint64_t number, ByteRange range,
                     const Visit& visit) {
  std::span<const std::string_view> texts;
  try {
    texts = parser_->texts_of(line);
  } catch (const runebook::Error& error) {
    throw FileError(line_name(number, range) + ": " + error.what());
  }
  try {
    if (!texts.empty()) visit(texts);
  } catch (const runebook::TextError& error) {
    throw FileError(line_name(number, range) + ", " +
                    describe_in_record(error, error.place().in_second_text));
  } catch (const ConfigError& error) {  // A part names no special token.
    std::string_view cause = error.what();
    if (constexpr std::string_view lead = "string 0: "; cause.starts_with(lead))
      cause.remove_prefix(lead.size());
    throw FileError(fmt::format("{}: {}", line_name(number, range), cause));
  }
}

void JsonLines::for_each_record(Input& input, const Visit& visit) {
  for_each_line(input, {}, [&](std::string_view line, std::uint64_t number) {
    read(line, line_ = number, {}, visit);
  });
}

std::span<const runebook::TextParts> JsonLines::parts() const { return parser_->parts; }

std::uint64_t JsonLines::nulls() const { return parser_->nulls; }

void report_nulls(std::uint64_t nulls) {
  if (nulls != 0) fmt::print(stderr, "runebook: {} null text(s) became empty records\n", nulls);
}

std::string describe_in_record(const runebook::TextError& error, bool in_second_text) {
  return fmt::format("in its {}text at byte offset {}: {}", in_second_text ? "second " : "",
                     error.offset(), error.cause());
}

}  // namespace tool
