// The kinds of field that a token's code is made of.
//
//     const runebook::Field order = runebook::parse_fields("bare-order:4@50").at(0);
#pragma once

#include "runebook/base/names.hpp"

namespace runebook {

/// A field is one run of columns in a token's code. It is written `[bare-]KIND[:SIZE][@SHARE]`.
struct Field {
  enum class Kind { sum, linear, circular, order, pairs, casing, token_class, length };

  /// The columns of a field within a token's code.
  struct Place {
    std::uint32_t offset;
    std::uint32_t width;
  };

  Kind kind = Kind::sum;
  /// This counts characters for `linear`, slots for `order`, and columns for `pairs` and `length`.
  std::uint32_t size = 0;
  /// Scales the field to a squared length of `share` / 100, which is then its weight in a cosine.
  /// 0 leaves it unscaled.
  std::uint32_t share = 0;
  /// Whether the field sees the token without its diacritics.
  bool bare = false;

  friend bool operator==(const Field&, const Field&) = default;
};

/// Reads a list of fields such as `bare-sum+order:4@50+casing`.
RUNEBOOK_API std::vector<Field> parse_fields(std::string_view list);

namespace detail {
RUNEBOOK_API std::string line_of(std::span<const Field> fields);
}

/// What becomes of format characters that are never drawn, such as a soft hyphen.
enum class Invisible { keep, ignore };

template <>
inline constexpr Names<2> names_of<Invisible> = {"keep", "ignore"};

/// The columns of the `casing` field.
enum class Casing { upper, lower, title, mixed, none };

/// The columns of the `class` field.
enum class TokenClass { numeric, alphabetic, alphanumeric, other };

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/compose/field-inl.hpp"
#endif
