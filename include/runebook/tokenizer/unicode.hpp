// Takes the `UnicodeData` from utf8proc. No other header uses that library.
#pragma once

#include <utf8proc.h>

#include "runebook/tokenizer/unicode_data.hpp"

namespace runebook {

/// Returns the version of Unicode that the linked utf8proc follows, such as "15.0.0".
inline std::string_view unicode_version() { return utf8proc_unicode_version(); }

}  // namespace runebook

namespace runebook::detail {

inline UnicodeData::Properties properties(char32_t c) {
  const utf8proc_property_t& data = *utf8proc_get_property(static_cast<utf8proc_int32_t>(c));
  const bool decomposes = data.decomp_seqindex != UINT16_MAX;
  return {static_cast<std::uint8_t>(data.combining_class), decomposes,
          decomposes && data.decomp_type == 0, data.casefold_seqindex != UINT16_MAX,
          data.ignorable != 0};
}

inline void decompose(char32_t c, Normalization form, std::u32string& out) {
  const int more_options = (form != Normalization::nfc ? UTF8PROC_COMPAT : 0) |
                           (form == Normalization::nfkc_casefold ? UTF8PROC_CASEFOLD : 0);
  std::array<utf8proc_int32_t, 32> parts;  // The longest decomposition, of U+FDFA, has 18.
  const auto room = static_cast<utf8proc_ssize_t>(parts.size());
  int unused_boundary = 0;
  const utf8proc_ssize_t count = utf8proc_decompose_char(
      static_cast<utf8proc_int32_t>(c), parts.data(), room,
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | more_options), &unused_boundary);
  if (count < 0 || count > room) fail<Error>("utf8proc cannot decompose U+{:04X}", unsigned{c});
  for (utf8proc_ssize_t i = 0; i < count; ++i) out += static_cast<char32_t>(parts[i]);
}

inline char32_t composite_of(std::u32string_view decomposed) {
  std::vector<utf8proc_int32_t> parts(decomposed.begin(), decomposed.end());
  const utf8proc_ssize_t count =
      utf8proc_normalize_utf32(parts.data(), std::ssize(parts),
                               static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_STABLE));
  return count == 1 ? static_cast<char32_t>(parts[0]) : 0;
}

inline UnicodeData linked_unicode() {
  return {properties,   utf8proc_category_string, decompose,
          composite_of, utf8proc_unicode_version, utf8proc_grapheme_break_stateful};
}

}  // namespace runebook::detail
