// Normalises a token, so that all its equivalent spellings give the same characters.
#pragma once

#include "runebook/compose/field.hpp"
#include "runebook/text/characters.hpp"
#include "runebook/tokenizer/unicode_data.hpp"

namespace runebook::detail {

/// Tests for a general category of Unicode, or with one letter for a group of them.
inline bool is_in(const UnicodeData& unicode, char32_t c, std::string_view category) {
  return std::equal(category.begin(), category.end(),
                    unicode.category(static_cast<std::int32_t>(c)));
}

/// Tests whether a later version of Unicode than the linked one could give `c` a meaning.
inline bool is_unassigned(const UnicodeData& unicode, char32_t c) {
  const bool is_noncharacter = (c >= 0xFDD0 && c <= 0xFDEF) || (c & 0xFFFE) == 0xFFFE;
  return is_in(unicode, c, "Cn") && !is_noncharacter;
}

/// Tests for a format character that is never drawn, such as a soft hyphen or a zero-width space.
/// Joiners and tags are left out, because they change how emoji, flags and Persian words look.
inline bool is_invisible(const UnicodeData& unicode, char32_t c) {
  if (c == 0x200C || c == 0x200D || c >= 0xE0000) return false;
  return is_in(unicode, c, "Cf") && unicode.properties(c).is_ignorable;
}

/// A token in normal form. Reading one token after another reuses the memory.
class NormalForm {
 public:
  void read(const UnicodeData& unicode, std::string_view token, Invisible invisible) {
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
      if (invisible == Invisible::keep || !is_invisible(unicode, next.character))
        unicode.decompose(next.character, Normalization::nfkc, written_);
      rest.remove_prefix(next.length);
    }
    // Folding turns the mark U+0345 into a letter, so the marks must be in order by then.
    order_marks(std::span(written_),
                [&](char32_t c) { return c < 0x300 ? 0 : unicode.properties(c).combining_class; });
    for (const char32_t c : written_) unicode.decompose(c, Normalization::nfkc_casefold, folded_);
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

  std::u32string written_;
  std::u32string folded_;
};

}  // namespace runebook::detail
