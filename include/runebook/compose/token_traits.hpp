// Classifies a token by its letter case, and by whether it holds letters or digits.
#pragma once

#include "runebook/compose/field.hpp"
#include "runebook/compose/normal_form.hpp"

namespace runebook::detail {

/// The token must be in NFKD, which splits every title-case letter.
inline Casing casing_of(const UnicodeData& unicode, std::u32string_view written) {
  std::size_t upper = 0;
  std::size_t lower = 0;
  bool starts_upper = false;
  for (const char32_t c : written) {
    const char* const category = unicode.category(static_cast<std::int32_t>(c));
    if (category[0] != 'L') continue;
    if (category[1] == 'u') {
      starts_upper |= upper + lower == 0;
      ++upper;
    }
    if (category[1] == 'l') ++lower;
  }
  if (lower == 0) return upper == 0 ? Casing::none : Casing::upper;
  if (upper == 0) return Casing::lower;
  return upper == 1 && starts_upper ? Casing::title : Casing::mixed;
}

inline TokenClass class_of(const UnicodeData& unicode, std::u32string_view written) {
  bool letters = false;
  bool numbers = false;
  for (const char32_t c : written) {
    const char major = *unicode.category(static_cast<std::int32_t>(c));
    if (major == 'L' || major == 'N') {
      (major == 'L' ? letters : numbers) = true;
      continue;
    }
    // Joiners are part of Persian and Indic words. An enclosing mark makes a symbol, as in keycaps.
    const bool attaches = c == 0x200C || c == 0x200D || (major == 'M' && !is_in(unicode, c, "Me"));
    if (!attaches || !(letters || numbers)) return TokenClass::other;
  }
  if (letters) return numbers ? TokenClass::alphanumeric : TokenClass::alphabetic;
  return numbers ? TokenClass::numeric : TokenClass::other;
}

}  // namespace runebook::detail
