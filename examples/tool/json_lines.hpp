#pragma once

#include <nlohmann/json.hpp>

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "runebook/make_codebook.hpp"

namespace tool {

/// Turns each escaped half of a surrogate pair that lacks its other half into U+FFFD.
inline void replace_lone_surrogates(std::string& json) {
  constexpr std::size_t size = 6;
  const auto half_at = [&](std::size_t at) {
    unsigned unit = 0;
    if (at + size <= json.size() && json.compare(at, 2, "\\u") == 0) {
      std::from_chars(&json[at + 2], json.data() + at + size, unit, 16);
    }
    return unit & 0xFC00;
  };
  for (std::size_t at = 0; (at = json.find('\\', at)) != std::string::npos; at += 2) {
    if (half_at(at) == 0xD800 && half_at(at + size) == 0xDC00) {
      at += size;
    } else if (half_at(at) == 0xD800 || half_at(at) == 0xDC00) {
      json.replace(at, size, "\\uFFFD");
    }
  }
}

/// The string under `key` in a line of JSON. A blank line is an empty text.
inline std::string text_of_json(std::string line, const std::string& key,
                                runebook::Invalid invalid) {
  if (runebook::detail::trim(line).empty()) return {};
  if (invalid == runebook::Invalid::replace) {
    static const runebook::Codebook all = runebook::make_codebook();
    line = all.decode(all.ids(line, {.invalid = invalid}));
    replace_lone_surrogates(line);
  }
  // The parser would take a NUL for the end of the line, and skip what follows.
  if (line.find('\0') != std::string::npos) throw runebook::FileError("JSON cannot hold a raw NUL");
  try {
    nlohmann::json record = nlohmann::json::parse(line);
    const auto found = record.find(key);
    if (found == record.end() || !found->is_string()) {
      throw runebook::FileError("there is no string under the key " + runebook::excerpt(key));
    }
    return std::move(found->get_ref<std::string&>());
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    const bool has_nan =
        line.find("NaN") != std::string::npos || line.find("Infinity") != std::string::npos;
    runebook::detail::fail<runebook::FileError>(
        "not JSON{}: {}", has_nan ? " (which has no NaN or Infinity)" : "",
        runebook::excerpt(message.substr(message.find(']') + 2), 200));
  }
}

}  // namespace tool
