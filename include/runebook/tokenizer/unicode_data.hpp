// The character data that normalisation and word codes work from.
#pragma once

#include "runebook/text/encode_options.hpp"

namespace runebook::detail {

/// The data comes through pointers, so that runebook::compiled builds and links without utf8proc.
struct UnicodeData {
  struct Properties {
    std::uint8_t combining_class;
    bool decomposes;
    bool is_canonical;  ///< Whether it has a decomposition that is not just for compatibility.
    bool folds;
    bool is_ignorable;
  };

  Properties (*properties)(char32_t c);
  /// Returns the general category, such as "Lu".
  const char* (*category)(std::int32_t c);
  /// Appends the full decomposition that a normal form starts from, with its case folding.
  void (*decompose)(char32_t c, Normalization form, std::u32string& out);
  /// Returns the one character that a short decomposed string composes to, or 0 if there is none.
  char32_t (*composite_of)(std::u32string_view decomposed);
  const char* (*version)();
  /// This is `IdReader::EndsCluster`.
  bool (*ends_cluster)(std::int32_t before, std::int32_t after, std::int32_t* state);
};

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
