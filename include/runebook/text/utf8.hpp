// Reads and writes UTF-8 one character at a time, by table 3-7 of the Unicode Standard.
//
//     const char32_t first = runebook::utf8::decode("é").character;
#pragma once

#include "runebook/base/common.hpp"

namespace runebook::utf8 {

inline constexpr char32_t last_character = 0x10FFFF;
inline constexpr char32_t replacement = 0xFFFD;
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_character(char32_t c) noexcept {
  return c < 0xD800 || (c > 0xDFFF && c <= last_character);
}

/// Returns a character's index among all characters: its code point minus the surrogates before it.
constexpr std::uint32_t ordinal(char32_t c) noexcept { return c < 0xD800 ? c : c - 0x800; }

constexpr char32_t from_ordinal(std::uint32_t n) noexcept { return n < 0xD800 ? n : n + 0x800; }

/// Joins the two halves of a UTF-16 surrogate pair.
constexpr char32_t from_surrogates(char32_t high, char32_t low) noexcept {
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

constexpr unsigned length(char32_t c) noexcept {
  return 1U + unsigned{c >= 0x80} + unsigned{c >= 0x800} + unsigned{c >= 0x10000};
}

constexpr bool is_continuation(char byte) noexcept { return (byte & 0xC0) == 0x80; }

/// A character's bytes; those past `length` are zero.
struct Bytes {
  std::array<std::uint8_t, 4> values;
  unsigned length;
};

/// Returns a character's bytes as one word, with the first byte lowest. It takes no branch, so a
/// loop over characters vectorises.
RUNEBOOK_INLINE constexpr std::uint32_t encode_word(char32_t c) noexcept {
  const std::uint32_t sixes =
      c >> 18 | (c >> 4 & 0x3F00) | (c << 10 & 0x3F0000) | (c << 24 & 0x3F000000);
  const auto if_from = [c](std::int32_t first) {
    return 0 - std::uint32_t{static_cast<std::int32_t>(c) >= first};
  };
  const std::uint32_t two = if_from(0x80);
  const std::uint32_t three = if_from(0x800);
  const std::uint32_t four = if_from(0x10000);
  return (c & ~two) | ((sixes >> 16 | 0x80C0) & two & ~three) |
         ((sixes >> 8 | 0x8080E0) & three & ~four) | ((sixes | 0x808080F0) & four);
}

constexpr Bytes encode(char32_t c) noexcept {
  const auto byte = [word = encode_word(c)](unsigned i) {
    return static_cast<std::uint8_t>(word >> 8 * i);
  };
  return {{byte(0), byte(1), byte(2), byte(3)}, length(c)};
}

inline void append(std::string& text, char32_t c) {
  const Bytes bytes = encode(c);
  text.append(reinterpret_cast<const char*>(bytes.values.data()), bytes.length);
}

enum class Fault : std::uint8_t {
  none,
  stray_continuation,
  unused_byte,
  overlong,
  surrogate,
  too_large,
  incomplete
};

constexpr std::string_view describe(Fault fault) noexcept {
  constexpr std::array<std::string_view, 7> texts = {"well-formed",
                                                     "continues no character",
                                                     "never occurs in UTF-8",
                                                     "starts an overlong form",
                                                     "starts a surrogate",
                                                     "starts a value past U+10FFFF",
                                                     "starts an incomplete character"};
  return texts[static_cast<std::size_t>(fault)];
}

/// This is a decoded character. After a fault it is U+FFFD, with the length of the bad bytes.
struct Decoded {
  char32_t character;
  std::uint8_t length;
  Fault fault;
};

/// Decodes the start of `text`, which is not empty.
constexpr Decoded decode(std::string_view text) noexcept {
  const auto byte = [&](std::size_t i) -> char32_t { return static_cast<std::uint8_t>(text[i]); };
  const auto continues = [&](std::size_t i) { return i < text.size() && is_continuation(text[i]); };
  const auto refuse = [](Fault fault, std::uint8_t bytes = 1) {
    return Decoded{replacement, bytes, fault};
  };
  const char32_t lead = byte(0);
  if (lead < 0x80) return {lead, 1, Fault::none};
  if (lead < 0xC2) return refuse(lead < 0xC0 ? Fault::stray_continuation : Fault::overlong);
  if (lead > 0xF4) return refuse(Fault::unused_byte);
  if (!continues(1)) return refuse(Fault::incomplete);
  if (lead < 0xE0) return {(lead & 0x1F) << 6 | (byte(1) & 0x3F), 2, Fault::none};

  char32_t c = (lead & 0x0F) << 6 | (byte(1) & 0x3F);
  if (c < (lead < 0xF0 ? 0x20U : 0x10U)) return refuse(Fault::overlong);
  if (lead == 0xED && byte(1) >= 0xA0) return refuse(Fault::surrogate);
  if (lead == 0xF4 && byte(1) >= 0x90) return refuse(Fault::too_large);
  if (!continues(2)) return refuse(Fault::incomplete, 2);
  c = c << 6 | (byte(2) & 0x3F);
  if (lead < 0xF0) return {c, 3, Fault::none};
  if (!continues(3)) return refuse(Fault::incomplete, 3);
  return {c << 6 | (byte(3) & 0x3F), 4, Fault::none};
}

/// Returns the last offset up to `offset` that lies inside no character and no ill-formed sequence.
constexpr std::size_t boundary(std::string_view text, std::size_t offset) noexcept {
  if (offset >= text.size()) return text.size();
  for (std::size_t back = 0; back <= 3 && back <= offset; ++back) {
    if (!is_continuation(text[offset - back])) return offset - back;
  }
  return offset;
}

/// Counts the bytes at the end of `text` that start a character which more bytes could complete.
constexpr std::size_t unfinished(std::string_view text) noexcept {
  if (text.empty()) return 0;
  const std::string_view last = text.substr(boundary(text, text.size() - 1));
  const Decoded decoded = decode(last);
  return decoded.fault == Fault::incomplete && decoded.length == last.size() ? last.size() : 0;
}

constexpr std::string_view without_byte_order_mark(std::string_view text) noexcept {
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

}  // namespace runebook::utf8
