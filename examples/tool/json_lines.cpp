#include "tool/json_lines.hpp"

#include <simdjson.h>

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

/// Returns the string, or nothing for a missing value.
std::optional<std::string_view> text_in(json::value value, const std::string& key) {
  const std::string_view token = value.raw_json_token();
  const std::string_view word = token.substr(0, token.find_first_of(" \t\r"));
  if (word == "null" || word == "NaN") return std::nullopt;
  if (!token.starts_with('"')) {
    throw FileError("there is no string under the key " + runebook::excerpt(key));
  }
  std::string_view text;
  if (value.get_string().get(text) == simdjson::SUCCESS) return text;
  throw FileError(
      "the text has a lone surrogate or a bad escape; --invalid replace turns a lone surrogate "
      "into "
      "U+FFFD");
}

}  // namespace json_lines

struct JsonLines::Parser {
  simdjson::ondemand::parser parser;
  Codebook all = runebook::make_codebook();
};

JsonLines::JsonLines(std::string key, runebook::Invalid invalid)
    : parser_(std::make_unique<Parser>()), key_(std::move(key)), invalid_(invalid) {}

JsonLines::~JsonLines() = default;

std::string_view JsonLines::text_of(std::string& line) try {
  using namespace json_lines;
  // Joining files leaves a byte order mark at the start of a line.
  if (line.starts_with(runebook::utf8::byte_order_mark))
    line.erase(0, runebook::utf8::byte_order_mark.size());
  if (line.find_first_not_of(" \t\r") == std::string::npos) return {};
  if (invalid_ == runebook::Invalid::replace) {
    line = parser_->all.decode(parser_->all.ids(line, {.invalid = invalid_}));
    replace_lone_surrogates(line);
  }
  line.reserve(line.size() + simdjson::SIMDJSON_PADDING);
  json::document record = parser_->parser.iterate(line.data(), line.size(), line.capacity());
  bool found = false;
  std::optional<std::string_view> text;
  for (json::field field : record.get_object()) {
    std::string_view key;
    if (field.unescaped_key().get(key) != simdjson::SUCCESS || key != key_) continue;
    found = true;
    text = text_in(field.value(), key_);
  }
  if (record.current_location().error() == simdjson::SUCCESS)
    refuse(simdjson::TRAILING_CONTENT, line);
  if (!found) throw FileError("there is no string under the key " + runebook::excerpt(key_));
  nulls_ += text ? 0 : 1;
  return text.value_or("");
} catch (const simdjson::simdjson_error& error) {
  json_lines::refuse(error.error(), line);
}

}  // namespace tool
