// All that decides a model's input, saved together so that training and serving cannot drift apart.
//
//     std::ofstream("model.runebook") << to_text({book, {.unknown = Unknown::unk}, options});
//     const Settings settings = load_settings("model.runebook");
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "runebook/batch.hpp"
#include "runebook/io/files.hpp"
#include "runebook/make_codebook.hpp"

namespace runebook {

struct Settings {
  Codebook codebook;
  EncodeOptions encode{};  ///< Only its policies are saved: `pad` and `threads` change no row.
  BatchOptions batch{};
};

/// Settings as names and values, in their saved order.
using SettingFields = std::vector<std::pair<std::string, std::string>>;

namespace detail {

inline constexpr std::string_view settings_format = "1";

using Spellings = std::initializer_list<std::string_view>;

/// Calls `visit(name, member, spellings)` for each saved option. Numbers have no spellings.
template <class S, class Visit>
void for_each_option(S& settings, const Visit& visit) {
  visit("invalid", settings.encode.invalid, Spellings{"error", "replace"});
  visit("unknown", settings.encode.unknown, Spellings{"error", "unk"});
  visit("padding", settings.batch.padding, Spellings{"right", "left", "none"});
  visit("max_length", settings.batch.max_length, Spellings{});
  visit("fixed_length", settings.batch.fixed_length, Spellings{"false", "true"});
  visit("multiple", settings.batch.multiple, Spellings{});
  visit("overflow", settings.batch.overflow, Spellings{"error", "truncate", "windows"});
  visit("overlap", settings.batch.overlap, Spellings{});
  visit("stx", settings.batch.stx, Spellings{"false", "true"});
  visit("etx", settings.batch.etx, Spellings{"false", "true"});
}

}  // namespace detail

/// Sixteen hexadecimal digits.
inline std::string fingerprint_text(const Codebook& book) {
  return fmt::format("{:016x}", book.fingerprint());
}

inline SettingFields to_fields(const Settings& settings) {
  settings.batch.check();
  SettingFields fields = {{"codebook", settings.codebook.line()},
                          {"format", std::string(detail::settings_format)},
                          {"fingerprint", fingerprint_text(settings.codebook)}};
  detail::for_each_option(settings, [&](const char* name, auto value, detail::Spellings spellings) {
    const auto number = static_cast<std::size_t>(value);
    fields.emplace_back(name, spellings.size() == 0 ? std::to_string(number)
                                                    : std::string(spellings.begin()[number]));
  });
  return fields;
}

/// Takes `codebook` alone, or every field of `to_fields` once.
inline Settings from_fields(SettingFields fields) {
  const auto take = [&](std::string_view name) {
    const auto named = [&](const auto& field) { return field.first == name; };
    const auto found = std::find_if(fields.begin(), fields.end(), named);
    if (found == fields.end()) detail::fail<FileError>("the setting '{}' is missing", name);
    std::string value = std::move(found->second);
    fields.erase(found);
    return value;
  };
  Settings settings{make_codebook(take("codebook"))};
  if (fields.empty()) return settings;
  if (const std::string format = take("format"); format != detail::settings_format) {
    detail::fail<FileError>("the format is {}, but this release reads format {}", excerpt(format),
                            detail::settings_format);
  }
  if (const std::string saved = take("fingerprint"); saved != fingerprint_text(settings.codebook)) {
    detail::fail<FileError>("the codebook line has changed: its fingerprint is {}, not {}",
                            fingerprint_text(settings.codebook), excerpt(saved));
  }
  detail::for_each_option(
      settings, [&](const char* name, auto& value, detail::Spellings spellings) {
        const std::string text = take(name);
        const auto* spelling = std::find(spellings.begin(), spellings.end(), text);
        if (spellings.size() != 0 && spelling == spellings.end()) {
          detail::fail<FileError>("the setting '{}' cannot be {}", name, excerpt(text));
        }
        value = static_cast<std::remove_reference_t<decltype(value)>>(
            spellings.size() == 0 ? detail::parse_number(text, text, INT32_MAX)
                                  : static_cast<std::uint64_t>(spelling - spellings.begin()));
      });
  if (!fields.empty()) {
    detail::fail<FileError>("the setting {} is unknown or repeated", excerpt(fields[0].first));
  }
  settings.batch.check();
  return settings;
}

/// The codebook line, and then a `name=value` line for each setting.
inline std::string to_text(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : to_fields(settings)) {
    text += text.empty() ? value + '\n' : fmt::format("{}={}\n", name, value);
  }
  return text;
}

/// Reads `to_text`, or a codebook line alone. A byte order mark, CRLF and blank lines do no harm.
inline Settings parse_settings(std::string_view text) {
  constexpr std::size_t most_fields = 64;
  SettingFields fields;
  std::size_t number = 0;
  for (detail::Fields lines(utf8::without_byte_order_mark(text), '\n'); lines.more();) {
    const std::string_view line = detail::trim(lines.next());
    ++number;
    if (line.empty()) continue;
    if (fields.empty()) {
      fields.emplace_back("codebook", line);
      continue;
    }
    detail::Fields halves(line, '=');
    const std::string_view name = detail::trim(halves.next());
    if (!halves.more() || fields.size() == most_fields) {
      detail::fail<FileError>("line {} is not a setting such as stx=true: {}", number,
                              excerpt(line));
    }
    fields.emplace_back(name, detail::trim(halves.rest()));
  }
  return from_fields(std::move(fields));
}

/// The content of a settings file, which is refused past the longest that one can be.
inline std::string read_settings_file(const std::filesystem::path& path) {
  std::ifstream file = open_for_reading(path);
  std::string text;
  for (std::array<char, 4096> chunk{}; file.read(chunk.data(), chunk.size()).gcount() != 0;) {
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > limits::line_bytes + chunk.size()) {
      detail::fail<FileError>("{} is longer than the limit of {} bytes for a codebook line",
                              printable(path.string()), limits::line_bytes);
    }
  }
  return text;
}

inline Settings load_settings(const std::filesystem::path& path) {
  const std::string text = read_settings_file(path);
  return naming_file(path, [&] { return parse_settings(text); });
}

}  // namespace runebook
