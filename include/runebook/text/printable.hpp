// Shows users' text in messages and tables without letting it drive the terminal.
//
//     std::cerr << "cannot read " << runebook::printable(name) << '\n';
#pragma once

#include "runebook/text/utf8.hpp"

namespace runebook {

/// Tests for control characters, line separators, and the marks that reorder text around them.
constexpr bool disturbs_display(char32_t c) noexcept {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x61C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069) || c == 0xFEFF ||
         c == 0xFFFE || c == 0xFFFF;
}

namespace detail {
RUNEBOOK_COLD inline void append_escaped(const utf8::Decoded& next, std::string_view bytes,
                                         std::string& shown) {
  const char32_t c = next.character;
  if (next.fault != utf8::Fault::none) {
    for (const char byte : bytes)
      shown += fmt::format("\\x{:02X}", static_cast<std::uint8_t>(byte));
  } else if (c == '\n' || c == '\t' || c == '\r') {
    shown += c == '\n' ? "\\n" : (c == '\t' ? "\\t" : "\\r");
  } else {
    shown += fmt::format("\\u{{{:X}}}", std::uint32_t{c});
  }
}
}  // namespace detail

/// Escapes such characters as \n, \t, \r or \u{1B}, and ill-formed bytes as \xFF.
RUNEBOOK_NOINLINE inline std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const utf8::Decoded next = utf8::decode(text);
    const std::string_view bytes(text.data(), next.length);
    if (next.fault == utf8::Fault::none && !disturbs_display(next.character)) {
      shown += bytes;
    } else {
      detail::append_escaped(next, bytes, shown);
    }
    text.remove_prefix(next.length);
  }
  return shown;
}

inline std::string printable(char32_t c) {
  std::string text;
  utf8::append(text, c);
  return printable(text);
}

namespace detail {
/// JSON writes each of these bytes as a backslash and the letter at the same place.
inline constexpr std::string_view json_escaped_bytes = "\"\\\b\f\n\r\t";
inline constexpr std::string_view json_escapes = "\"\\bfnrt";
}  // namespace detail

/// Escapes well-formed `text` for use between the quotes of a JSON string.
inline std::string json_escaped(std::string_view text) {
  std::string escaped;
  escaped.reserve(text.size() + 8);
  const auto is_special = [](char byte) {
    return static_cast<std::uint8_t>(byte) < 0x20 || byte == '"' || byte == '\\';
  };
  while (true) {
    const std::size_t plain = std::find_if(text.begin(), text.end(), is_special) - text.begin();
    escaped += text.substr(0, plain);
    if (plain == text.size()) return escaped;
    const char byte = text[plain];
    text.remove_prefix(plain + 1);
    if (const std::size_t at = detail::json_escaped_bytes.find(byte); at != std::string::npos) {
      escaped += {'\\', detail::json_escapes[at]};
    } else {
      escaped += fmt::format("\\u{:04x}", int{byte});
    }
  }
}

/// Writes the sizes of an array's dimensions as a list, such as `[3, 134]`.
inline std::string shape_text(std::span<const std::uint64_t> shape) {
  std::string text;
  for (const std::uint64_t size : shape)
    text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
  return '[' + text + ']';
}

/// Returns the start of `text`, printable and in quotes, for a message.
RUNEBOOK_NOINLINE inline std::string excerpt(std::string_view text, std::size_t most_bytes = 60) {
  const std::size_t end = utf8::boundary(text, most_bytes);
  return fmt::format("'{}{}'", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

}  // namespace runebook
