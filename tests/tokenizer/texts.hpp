// Texts that make normalisation work, and an independent way to normalise them.
#pragma once

#include <string>
#include <vector>

#include "runebook/random.hpp"
#include "runebook/tokenizer.hpp"

namespace tokenizer_tests {

using namespace runebook;

inline constexpr std::array forms = {Normalization::nfc, Normalization::nfkc,
                                     Normalization::nfkc_casefold};

inline std::string utf8_of(std::u32string_view text) {
  std::string bytes;
  for (const char32_t c : text) utf8::append(bytes, c);
  return bytes;
}

inline std::u16string utf16_of(std::u32string_view text) {
  std::u16string units;
  for (const char32_t c : text) {
    if (c > 0xFFFF) units += static_cast<char16_t>(0xD7C0 + (c >> 10));
    units += static_cast<char16_t>(c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
  }
  return units;
}

/// Runs utf8proc's own algorithm. Its composition swallows U+11A7, which these tests avoid.
inline std::string by_utf8proc(const std::string& text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
  std::string mapped(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size));
  std::free(bytes);
  return mapped;
}

inline std::string reference(const std::string& text, Normalization form) {
  if (form == Normalization::nfc) return by_utf8proc(text, UTF8PROC_COMPOSE);
  const std::string decomposed = by_utf8proc(text, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
  return by_utf8proc(decomposed, UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                     (form == Normalization::nfkc ? 0 : UTF8PROC_CASEFOLD));
}

/// Mixes marks, jamo, Indic vowel signs, ligatures, capitals and controls with plain runs.
inline std::u32string tricky_text(std::size_t characters, std::uint64_t seed) {
  constexpr std::u32string_view pool =
      U"aeoAIsq \n\u0001\u0300\u0301\u0307\u0308\u0316\u0323\u0327\u0328\u0334\u0344\u0345"
      U"\u00E9\u01ED\u1E69\u212B\u0130\u00DF\u03B1\u1F82\u0438\u0306\u0915\u0928\u093C\u094D\u0958"
      U"\u09C7\u09BE\u0DD9\u0DCF\u0DCA\u0F71\u0F73\u1100\u1161\u11A8\uAC00\uAC01\u314F\u304B\u3099"
      U"\uFF76\uFF9E\uFB01\uFDFA\uFA6C\u4E2D\U0001D15E\U0001D165\U0001F600\U0002F800";
  Random random(seed);
  std::u32string text;
  while (text.size() < characters) {
    text.append(random.below(30) == 0 ? random.below(100) : 1, pool[random.below(pool.size())]);
  }
  return text;
}

inline std::vector<Id> streamed(const Tokenizer& tokenizer, TextView text, std::size_t most,
                                Random& random) {
  StreamEncoder stream = tokenizer.stream();
  std::vector<Id> ids;
  const auto keep = [&](std::span<const Id> more) {
    ids.insert(ids.end(), more.begin(), more.end());
  };
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    keep(stream.feed(text.substr(at, size = random.below(most + 1))));
  }
  keep(stream.finish());
  return ids;
}

}  // namespace tokenizer_tests
