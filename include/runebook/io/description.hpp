// The JSON file that says what a stored array holds. The tool writes one as OUT.json.
//
//     const runebook::Description about = runebook::load_description("x.npy.json");
//     const runebook::Codebook& book = about.settings.codebook;
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runebook/forms.hpp"
#include "runebook/io/settings.hpp"

namespace runebook {

/// How the text was split into records.
enum class Records { none, lines, jsonl };

template <>
inline constexpr detail::Names<3> names_of<Records> = {"none", "lines", "jsonl"};

struct Description {
  Settings settings;
  std::optional<Form> form{};
  Records records = Records::none;
  std::string key{};    ///< For JSON Lines, the key of the text.
  std::string shard{};  ///< `I/N`, if the array holds a slice of the text.
  /// The shapes of the array and of its lengths. Release 0.1 left both out, so they may be empty.
  std::vector<std::uint64_t> shape{};
  std::vector<std::uint64_t> lengths_shape{};
};

inline std::string to_json(const Description& description) {
  std::string json;
  const auto add = [&](std::string_view key, std::string_view value, bool quoted = true) {
    json += fmt::format("{0}\n  \"{1}\": {2}{3}{2}", json.empty() ? '{' : ',', key,
                        quoted ? "\"" : "", json_escaped(value));
  };
  detail::for_each_saved(description.settings, add);
  if (description.form) add("as", name_of(*description.form));
  add("records", name_of(description.records));
  if (description.records == Records::jsonl) add("key", description.key);
  if (!description.shard.empty()) add("shard", description.shard);
  if (!description.shape.empty()) add("shape", shape_text(description.shape), false);
  if (!description.lengths_shape.empty()) {
    add("lengths_shape", shape_text(description.lengths_shape), false);
  }
  return json + "\n}\n";
}

inline Description parse_description(std::string_view json) {
  detail::KeyValues items = detail::parse_flat_json(utf8::without_byte_order_mark(json));
  const auto [form, records, key, shard, shape, lengths_shape] = detail::take_array_keys(items);
  const auto sizes = [](const std::optional<std::string>& list) {
    return detail::Scanner(list.value_or("[]"), "shape").shape("[", "]");
  };
  return {detail::settings_from(std::move(items)),
          form ? std::optional(detail::named_setting<Form>("as", *form)) : std::nullopt,
          detail::named_setting<Records>("records", records.value_or("none")),
          key.value_or(""),
          shard.value_or(""),
          sizes(shape),
          sizes(lengths_shape)};
}

inline Description load_description(const std::filesystem::path& path) {
  const std::string text = read_settings_file(path);
  return naming_file(path, [&] { return parse_description(text); });
}

}  // namespace runebook
