// The character data that normalisation and word codes take from utf8proc.
#pragma once

#include <utf8proc.h>

#include "runebook/base/error.hpp"

namespace runebook {

/// Returns the version of Unicode that the linked utf8proc follows, such as "15.0.0".
inline std::string_view unicode_version() { return utf8proc_unicode_version(); }

}  // namespace runebook

namespace runebook::detail {

inline const utf8proc_property_t& properties(char32_t c) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(c));
}

/// Appends the full decomposition of `c`. `more_options` may ask for compatibility and case
/// folding.
inline void decompose(char32_t c, int more_options, std::u32string& out) {
  std::array<utf8proc_int32_t, 32> parts;  // The longest decomposition, of U+FDFA, has 18.
  const auto room = static_cast<utf8proc_ssize_t>(parts.size());
  int unused_boundary = 0;
  const utf8proc_ssize_t count = utf8proc_decompose_char(
      static_cast<utf8proc_int32_t>(c), parts.data(), room,
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | more_options), &unused_boundary);
  if (count < 0 || count > room) fail<Error>("utf8proc cannot decompose U+{:04X}", unsigned{c});
  for (utf8proc_ssize_t i = 0; i < count; ++i) out += static_cast<char32_t>(parts[i]);
}

/// Returns the one character that a short decomposed string composes to, or 0 if there is none.
inline char32_t composite_of(std::u32string_view decomposed) {
  std::vector<utf8proc_int32_t> parts(decomposed.begin(), decomposed.end());
  const utf8proc_ssize_t count =
      utf8proc_normalize_utf32(parts.data(), std::ssize(parts),
                               static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE));
  return count == 1 ? static_cast<char32_t>(parts[0]) : 0;
}

/// Sorts a run of combining marks by class, and keeps the order within a class. A counting sort
/// keeps a long run linear, where utf8proc's own sort takes quadratic time.
template <class T, class ClassOf>
void sort_marks(std::span<T> marks, const ClassOf& class_of) {
  if (marks.size() <= 16) {
    for (std::size_t i = 1; i < marks.size(); ++i) {
      for (std::size_t j = i; j != 0 && class_of(marks[j - 1]) > class_of(marks[j]); --j)
        std::swap(marks[j - 1], marks[j]);
    }
    return;
  }
  std::array<std::size_t, 257> starts{};
  for (const T& mark : marks) ++starts[class_of(mark) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const T& mark : std::vector<T>(marks.begin(), marks.end()))
    marks[starts[class_of(mark)]++] = mark;
}

/// Puts every run of marks into canonical order. Other characters have the class 0.
template <class T, class ClassOf>
void order_marks(std::span<T> text, const ClassOf& class_of) {
  for (std::size_t first = 0, end = 0; first < text.size(); first = end + 1) {
    for (end = first; end < text.size() && class_of(text[end]) != 0;) ++end;
    if (end - first > 1) sort_marks(text.subspan(first, end - first), class_of);
  }
}

}  // namespace runebook::detail
