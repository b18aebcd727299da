// A UTF-8 decoder that shares nothing with the library's: it follows the byte ranges of table 3-7
// of the Unicode Standard row by row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace support {

struct ReferenceText {
  std::u32string characters;  ///< With U+FFFD for each maximal subpart.
  std::optional<std::size_t> first_fault;
};

inline ReferenceText reference_decode(std::string_view text) {
  struct Form {
    unsigned first_low, first_high, second_low, second_high, length;
  };
  constexpr std::array<Form, 9> forms = {{{0x00, 0x7F, 0, 0, 1},
                                          {0xC2, 0xDF, 0x80, 0xBF, 2},
                                          {0xE0, 0xE0, 0xA0, 0xBF, 3},
                                          {0xE1, 0xEC, 0x80, 0xBF, 3},
                                          {0xED, 0xED, 0x80, 0x9F, 3},
                                          {0xEE, 0xEF, 0x80, 0xBF, 3},
                                          {0xF0, 0xF0, 0x90, 0xBF, 4},
                                          {0xF1, 0xF3, 0x80, 0xBF, 4},
                                          {0xF4, 0xF4, 0x80, 0x8F, 4}}};
  ReferenceText result;
  for (std::size_t at = 0; at < text.size();) {
    const unsigned first = static_cast<std::uint8_t>(text[at]);
    std::size_t taken = 1;
    std::optional<char32_t> character;
    for (const Form& form : forms) {
      if (first < form.first_low || first > form.first_high) continue;
      char32_t value = form.length == 1 ? first : first & 0xFFU >> (form.length + 1);
      for (; taken < form.length && at + taken < text.size(); ++taken) {
        const unsigned byte = static_cast<std::uint8_t>(text[at + taken]);
        if (byte < (taken == 1 ? form.second_low : 0x80)) break;
        if (byte > (taken == 1 ? form.second_high : 0xBF)) break;
        value = value * 64 + byte - 0x80;
      }
      if (taken == form.length) character = value;
    }
    if (!character && !result.first_fault) result.first_fault = at;
    result.characters += character.value_or(0xFFFD);
    at += taken;
  }
  return result;
}

}  // namespace support
