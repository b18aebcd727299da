// The names by which enumerations are saved in files and given on a command line.
//
//     const std::optional<runebook::Form> form = runebook::from_name<runebook::Form>("bits");
#pragma once

#include "runebook/base/common.hpp"

namespace runebook {

/// An array with the name of each value, in order. Each named enumeration specialises it.
template <class Enum>
inline constexpr std::nullptr_t names_of = nullptr;

template <class Enum>
concept Named = requires {
  names_of<Enum>.size();
};

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of<Enum>[static_cast<std::size_t>(value)];
}

/// Returns the value with this name, if there is one.
template <Named Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  for (std::size_t i = 0; i < names_of<Enum>.size(); ++i) {
    if (names_of<Enum>[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <std::size_t N>
using Names = std::array<std::string_view, N>;

template <>
inline constexpr Names<2> names_of<bool> = {"false", "true"};

}  // namespace runebook
