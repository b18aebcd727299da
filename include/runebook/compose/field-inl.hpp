// How a field is written, checked and measured.
#pragma once

#include "runebook/compose/field.hpp"
#include "runebook/limits.hpp"
#include "runebook/text/splitter.hpp"

namespace runebook::detail {

inline constexpr std::string_view bare_prefix = "bare-";

struct FieldKind {
  std::string_view name;
  std::string_view size_means;  ///< What its size counts, or empty if it has none.
  bool may_be_bare;
};

inline constexpr std::array<FieldKind, 8> field_kinds = {{
    {"sum", "", true},
    {"linear", "the most characters in a token", true},
    {"circular", "", true},
    {"order", "its number of slots", true},
    {"pairs", "its number of columns", true},
    {"casing", "", false},
    {"class", "", false},
    {"length", "its number of columns", true},
}};

inline const FieldKind& kind_of(const Field& field) {
  return field_kinds.at(static_cast<std::size_t>(field.kind));
}

inline void check(const Field& field) {
  const FieldKind& kind = kind_of(field);
  if (kind.size_means.empty() && field.size != 0) {
    fail<ConfigError>("the field {} takes no size", kind.name);
  }
  if (!kind.size_means.empty() && field.size == 0) {
    fail<ConfigError>("the field {0} needs {1}, as in {0}:8", kind.name, kind.size_means);
  }
  if (field.bare && !kind.may_be_bare) {
    fail<ConfigError>("the field {} has no bare form", kind.name);
  }
  if (field.share > limits::field_share) {
    fail<ConfigError>("the share of {} is past the limit of {}", kind.name, limits::field_share);
  }
}

/// Returns the number of columns of `field`, over a character code of `code_columns`.
inline std::uint64_t width_of(const Field& field, std::uint64_t code_columns) {
  switch (field.kind) {
    case Field::Kind::sum:
    case Field::Kind::circular:
      return code_columns;
    case Field::Kind::linear:
      return field.size * (code_columns - 1) + 1;
    case Field::Kind::order:
      return field.size * code_columns;
    case Field::Kind::casing:
      return 5;
    case Field::Kind::token_class:
      return 4;
    default:
      return field.size;
  }
}

inline Field parse_field(std::string_view text, std::string_view whole) {
  const auto positive = [&](std::string_view digits, std::uint32_t most) {
    const auto value = static_cast<std::uint32_t>(parse_number(digits, whole, most));
    if (value == 0) fail<ConfigError>("{}: sizes and shares start at 1", excerpt(text));
    return value;
  };
  Field field;
  Splitter by_share(text, '@');
  Splitter by_size(by_share.next(), ':');
  std::string_view name = by_size.next();
  field.bare = name.starts_with(bare_prefix);
  if (field.bare) name.remove_prefix(bare_prefix.size());
  const auto kind = std::find_if(field_kinds.begin(), field_kinds.end(),
                                 [&](const FieldKind& known) { return known.name == name; });
  if (kind == field_kinds.end()) {
    fail<ConfigError>(
        "{} at offset {} of {} is no field; there are sum, linear:L, circular, order:S, pairs:W, "
        "casing, class and length:W",
        excerpt(text), text.data() - whole.data(), excerpt(whole));
  }
  field.kind = static_cast<Field::Kind>(kind - field_kinds.begin());
  if (by_size.more()) field.size = positive(by_size.rest(), limits::word_columns);
  if (by_share.more()) field.share = positive(by_share.rest(), limits::field_share);
  check(field);
  return field;
}

inline void check_field_count(std::size_t count) {
  if (count == 0 || count > limits::fields) {
    fail<ConfigError>("a token's code takes 1 to {} fields", limits::fields);
  }
}

RUNEBOOK_API std::string line_of(std::span<const Field> fields) {
  std::string line;
  for (const Field& field : fields) {
    if (!line.empty()) line += '+';
    if (field.bare) line += bare_prefix;
    line += kind_of(field).name;
    if (field.size != 0) line += fmt::format(":{}", field.size);
    if (field.share != 0) line += fmt::format("@{}", field.share);
  }
  return line;
}

}  // namespace runebook::detail

RUNEBOOK_API std::vector<runebook::Field> runebook::parse_fields(std::string_view list) {
  std::vector<Field> fields;
  for (detail::Splitter parts(list, '+'); parts.more();) {
    fields.push_back(detail::parse_field(detail::trim(parts.next()), list));
    detail::check_field_count(fields.size());
  }
  return fields;
}
