// Normalises a token, so that all its equivalent spellings give the same characters.
#pragma once

#include <utf8proc.h>

#include "runebook/detail/text/characters.hpp"
#include "runebook/error.hpp"
#include "runebook/limits.hpp"
#include "runebook/utf8.hpp"

namespace runebook::detail {

inline const utf8proc_property_t& properties(char32_t c) {
  return *utf8proc_get_property(static_cast<utf8proc_int32_t>(c));
}

/// Returns the first letter of the Unicode general category: L, M, N, P, S, Z or C.
inline char major_category(char32_t c) {
  return *utf8proc_category_string(static_cast<utf8proc_int32_t>(c));
}

/// Tests whether a later version of Unicode than the linked one could give `c` a meaning.
inline bool is_unassigned(char32_t c) {
  const bool is_noncharacter = (c >= 0xFDD0 && c <= 0xFDEF) || (c & 0xFFFE) == 0xFFFE;
  return properties(c).category == UTF8PROC_CATEGORY_CN && !is_noncharacter;
}

inline bool is_diacritic(char32_t c) { return c >= 0x300 && major_category(c) == 'M'; }

/// A token in normal form. Reading one token after another reuses the memory.
class NormalForm {
 public:
  void read(std::string_view token) {
    if (token.size() > limits::token_bytes) {
      throw TextError(
          fmt::format("the token is longer than the limit of {} bytes", limits::token_bytes),
          utf8::boundary(token, limits::token_bytes));
    }
    if (read_ascii(token)) return;
    written_.clear();
    folded_.clear();
    // NFKD of NFKC is NFKD, so nothing needs composing.
    for (std::string_view rest = token; !rest.empty();) {
      const utf8::Decoded next = utf8::decode(rest);
      if (next.fault != utf8::Fault::none)
        for_each_character(token, [](char32_t) {});  // This throws.
      decompose(next.character, 0, written_);
      rest.remove_prefix(next.length);
    }
    // Folding turns the mark U+0345 into a letter, so the marks must be in order by then.
    order_marks(written_);
    for (const char32_t c : written_) decompose(c, UTF8PROC_CASEFOLD, folded_);
  }

  /// Returns the token in NFKD.
  [[nodiscard]] std::u32string_view written() const { return written_; }
  /// Returns the token in NFKD and case-folded.
  [[nodiscard]] std::u32string_view folded() const { return folded_; }

 private:
  bool read_ascii(std::string_view token) {
    written_.resize(token.size());
    folded_.resize(token.size());
    for (std::size_t i = 0; i < token.size(); ++i) {
      const char32_t c = static_cast<unsigned char>(token[i]);
      if (c >= 0x80) return false;
      written_[i] = c;
      folded_[i] = c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
    }
    return true;
  }

  static void decompose(char32_t c, int more_options, std::u32string& out) {
    std::array<utf8proc_int32_t, 32> parts;  // The longest decomposition, of U+FDFA, has 18.
    const auto room = static_cast<utf8proc_ssize_t>(parts.size());
    int unused_boundary = 0;
    const utf8proc_ssize_t count = utf8proc_decompose_char(
        static_cast<utf8proc_int32_t>(c), parts.data(), room,
        static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | more_options),
        &unused_boundary);
    if (count < 0 || count > room) fail<Error>("utf8proc cannot decompose U+{:04X}", unsigned{c});
    for (utf8proc_ssize_t i = 0; i < count; ++i) out += static_cast<char32_t>(parts[i]);
  }

  /// Sorts marks into canonical order. utf8proc's own sort takes quadratic time on a long run.
  static void order_marks(std::u32string& text) {
    const auto rank = [](char32_t c) { return c < 0x300 ? 0 : properties(c).combining_class; };
    const auto before = [&](char32_t a, char32_t b) { return rank(a) < rank(b); };
    for (auto first = text.begin(); first != text.end();) {
      const auto last = std::find_if(first, text.end(), [&](char32_t c) { return rank(c) == 0; });
      if (!std::is_sorted(first, last, before)) std::stable_sort(first, last, before);
      first = last == first ? last + 1 : last;
    }
  }

  std::u32string written_;
  std::u32string folded_;
};

}  // namespace runebook::detail
