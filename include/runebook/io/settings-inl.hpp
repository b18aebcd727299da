// Writes and reads settings: as lines of text, or as JSON with the keys of a description.
#pragma once

#include "runebook/codebook/make_codebook.hpp"
#include "runebook/io/scanner.hpp"
#include "runebook/io/settings.hpp"
#include "runebook/text/special_tokens.hpp"

namespace runebook {

namespace detail {

/// Calls `visit(name, member)` for each option that a format saves.
template <class S, class Visit>
void for_each_option(S& settings, std::string_view format, const Visit& visit) {
  visit("invalid", settings.encode.invalid);
  visit("unknown", settings.encode.unknown);
  visit("padding", settings.batch.padding);
  visit("max_length", settings.batch.max_length);
  visit("fixed_length", settings.batch.fixed_length);
  visit("multiple", settings.batch.multiple);
  visit("overflow", settings.batch.overflow);
  visit("overlap", settings.batch.overlap);
  visit("stx", settings.batch.stx);
  visit("etx", settings.batch.etx);
  if (format == "1") return;
  visit("normalization", settings.encode.normalization);
  visit("truncation", settings.batch.truncation);
  visit("space_between_words", settings.batch.space_between_words);
  if (format == "2") return;
  visit("unicode", settings.unicode);
  if (format == "3") return;
  visit("prefix", settings.batch.prefix);
  visit("suffix", settings.batch.suffix);
  visit("separator", settings.batch.separator);
  visit("truncation_side", settings.batch.truncation_side);
  visit("whole_graphemes", settings.batch.whole_graphemes);
  visit("split_words", settings.batch.split_words);
  visit("max_word_length", settings.batch.max_word_length);
}

/// Returns the oldest format that can hold the settings, so that older releases open what they can.
inline std::string_view format_for(const Settings& settings) {
  const BatchOptions defaults;
  const BatchOptions& batch = settings.batch;
  if (!batch.prefix.empty() || !batch.suffix.empty() || !batch.separator.empty() || batch.packs() ||
      batch.truncation_side != Side::right || batch.whole_graphemes || batch.split_words ||
      batch.max_word_length != defaults.max_word_length ||
      !settings.codebook.alphabet().special_tokens().empty())
    return "4";
  if (settings.encode.normalization != Normalization::none && !settings.unicode.empty()) return "3";
  return settings.encode.normalization == Normalization::none &&
                 settings.batch.truncation == defaults.truncation &&
                 settings.batch.space_between_words == defaults.space_between_words
             ? "1"
             : "2";
}

template <class T>
std::string setting_text(const T& value) {
  if constexpr (Named<T>) {
    return std::string(name_of(value));
  } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    return spell_names(value);
  } else {
    return fmt::format("{}", value);
  }
}

/// Calls `visit(name, value, is_string)` for all that is saved, in order.
template <class Visit>
void for_each_saved(const Settings& settings, std::string_view format, const Visit& visit) {
  settings.batch.check();
  visit("codebook", settings.codebook.line(), true);
  visit("format", format, false);
  visit("fingerprint", fingerprint_text(settings.codebook), true);
  for_each_option(settings, format, [&]<class T>(const char* name, T value) {
    visit(name, setting_text(value), !std::is_arithmetic_v<T>);
  });
}

template <Named T>
T named_setting(std::string_view name, std::string_view text) {
  const std::optional<T> value = from_name<T>(text);
  if (!value) fail<FileError>("the setting '{}' cannot be {}", name, excerpt(text));
  return *value;
}

inline std::string take_setting(KeyValues& items, std::string_view name) {
  std::optional<std::string> value = items.take(name);
  if (!value) fail<FileError>("the setting '{}' is missing", name);
  return std::move(*value);
}

/// Takes what `setting_text` gave. A string is a version, such as 15.0.0.
template <class T>
void read_setting(KeyValues& items, std::string_view name, T& value) {
  const std::string text = take_setting(items, name);
  if constexpr (Named<T>) {
    value = named_setting<T>(name, text);
  } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
    value = parse_names(text);
  } else if constexpr (std::is_same_v<T, std::string>) {
    for (Splitter numbers(value = text, '.'); !text.empty() && numbers.more();)
      parse_number(numbers.next(), value, 999);
  } else {
    value = static_cast<T>(parse_number(text, text, INT32_MAX));
  }
}

inline void refuse_other_settings(const KeyValues& items) {
  if (!items.items().empty())
    fail<FileError>("the setting {} is unknown or repeated", excerpt(items.items()[0].key));
}

/// Takes everything that `for_each_saved` gives, once each, or else `codebook` alone, which gets
/// the normalisation `unsaved`.
inline Settings settings_from(KeyValues items, Normalization unsaved) {
  const auto take = [&](std::string_view name) { return take_setting(items, name); };
  Settings settings{make_codebook(take("codebook"))};
  if (items.items().empty()) return {settings.codebook, {.normalization = unsaved}};
  const std::string format = take("format");
  if (format.size() != 1 || format < "1" || format > "4") {
    fail<FileError>("the format is {}, but this release reads formats 1 to 4", excerpt(format));
  }
  if (const std::string saved = take("fingerprint"); saved != fingerprint_text(settings.codebook)) {
    fail<FileError>("the codebook line has changed: its fingerprint is {}, not {}",
                    fingerprint_text(settings.codebook), excerpt(saved));
  }
  for_each_option(settings, format,
                  [&](const char* name, auto& value) { read_setting(items, name, value); });
  refuse_other_settings(items);
  settings.batch.check();
  return settings;
}

/// Splits a flat JSON object, or a codebook line and the `name=value` lines after it.
inline KeyValues saved_items(std::string_view text) {
  text = utf8::without_byte_order_mark(text);
  if (trim(text).starts_with('{')) return parse_flat_json(text);
  KeyValues items;
  for_each_content_line(text, [&](std::string_view line, std::size_t number) {
    if (items.items().empty()) return items.add({"codebook", std::string(line)});
    if (items.parse(line, number)) return;
    fail<FileError>("line {} is not a setting such as stx=true: {}", number, excerpt(line));
  });
  return items;
}

/// Returns the JSON Pointer (RFC 6901) to a key of the outermost object.
inline std::string pointer_to(std::string_view key) {
  std::string pointer = "/";
  for (const char c : key) pointer += c == '~' ? "~0" : (c == '/' ? "~1" : std::string(1, c));
  return pointer;
}

}  // namespace detail

RUNEBOOK_API std::string fingerprint_text(const Codebook& book) {
  return fmt::format("{:016x}", book.fingerprint());
}

RUNEBOOK_API std::string to_text(const Settings& settings) {
  std::string text;
  detail::for_each_saved(settings, detail::format_for(settings),
                         [&](std::string_view name, std::string_view value, bool) {
                           text += text.empty() ? fmt::format("{}\n", value)
                                                : fmt::format("{}={}\n", name, value);
                         });
  return text;
}

RUNEBOOK_API std::string read_settings_file(const std::filesystem::path& path) {
  std::ifstream file = open_for_reading(path);
  std::string text;
  for (std::array<char, 4096> chunk{}; file.read(chunk.data(), chunk.size()).gcount() != 0;) {
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
    if (text.size() > limits::line_bytes + chunk.size()) {
      detail::fail<FileError>("{} is longer than the limit of {} bytes for a codebook line",
                              printable_path(path), limits::line_bytes);
    }
  }
  return text;
}

RUNEBOOK_API std::string to_json(const Description& description) {
  std::string json;
  const auto add = [&](std::string_view key, std::string_view value, bool quoted = true) {
    json += fmt::format("{0}\n  \"{1}\": {2}{3}{2}", json.empty() ? '{' : ',', key,
                        quoted ? "\"" : "", json_escaped(value));
  };
  // In format 1, a key that starts with a slash is a key like any other, and not a JSON Pointer.
  const bool has_new_keys = description.key.starts_with('/') || !description.second_key.empty();
  const std::string_view least_format = has_new_keys ? "2" : "1";
  detail::for_each_saved(description.settings,
                         std::max(least_format, detail::format_for(description.settings)), add);
  if (description.form) add("as", name_of(*description.form));
  add("records", name_of(description.records));
  if (description.records == Records::jsonl) add("key", description.key);
  if (!description.second_key.empty()) add("second_key", description.second_key);
  if (!description.shard.empty()) add("shard", description.shard);
  if (!description.shape.empty()) add("shape", shape_text(description.shape), false);
  if (!description.lengths_shape.empty()) {
    add("lengths_shape", shape_text(description.lengths_shape), false);
  }
  return json + "\n}\n";
}

RUNEBOOK_API Description parse_description(std::string_view text, Normalization unsaved) {
  detail::KeyValues items = detail::saved_items(text);
  const std::optional<std::string> form = items.take("as");
  const std::string records = items.take("records").value_or("none");
  std::string key = items.take("key").value_or("");
  const std::string second_key = items.take("second_key").value_or("");
  const std::string shard = items.take("shard").value_or("");
  const auto sizes = [&](std::string_view name) {
    return detail::Scanner(items.take(name).value_or("[]"), "shape").shape("[", "]");
  };
  const std::vector<std::uint64_t> shape = sizes("shape");
  const std::vector<std::uint64_t> lengths_shape = sizes("lengths_shape");
  const auto is_format_1 = [](const auto& item) {
    return item.key == "format" && item.value == "1";
  };
  if (key.starts_with('/') && std::any_of(items.items().begin(), items.items().end(), is_format_1))
    key = detail::pointer_to(key);
  return {detail::settings_from(std::move(items), unsaved),
          form ? std::optional(detail::named_setting<Form>("as", *form)) : std::nullopt,
          detail::named_setting<Records>("records", records),
          key,
          shard,
          shape,
          lengths_shape,
          second_key};
}

RUNEBOOK_API Description load_description(const std::filesystem::path& path) {
  const std::string text = read_settings_file(path);
  return naming_file(path, [&] { return parse_description(text); });
}

}  // namespace runebook
