#pragma once

#include "runebook/io/description.hpp"
#include "runebook/io/settings-inl.hpp"

namespace runebook {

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
  auto [form, records, key, second_key, shard, shape, lengths_shape] =
      detail::take_array_keys(items);
  const auto is_format_1 = [](const auto& item) {
    return item.key == "format" && item.value == "1";
  };
  if (key && key->starts_with('/') &&
      std::any_of(items.items().begin(), items.items().end(), is_format_1))
    key = pointer_to(*key);
  const auto sizes = [](const std::optional<std::string>& list) {
    return detail::Scanner(list.value_or("[]"), "shape").shape("[", "]");
  };
  return {detail::settings_from(std::move(items), unsaved),
          form ? std::optional(detail::named_setting<Form>("as", *form)) : std::nullopt,
          detail::named_setting<Records>("records", records.value_or("none")),
          key.value_or(""),
          shard.value_or(""),
          sizes(shape),
          sizes(lengths_shape),
          second_key.value_or("")};
}

RUNEBOOK_API Description load_description(const std::filesystem::path& path) {
  const std::string text = read_settings_file(path);
  return naming_file(path, [&] { return parse_description(text); });
}

}  // namespace runebook
