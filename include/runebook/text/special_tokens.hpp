// Checks the names of special tokens, and spells lists of them for saved files.
#pragma once

#include "runebook/limits.hpp"
#include "runebook/text/splitter.hpp"

namespace runebook::detail {

RUNEBOOK_COLD inline void check_special_name(std::string_view name) {
  if (name.empty() || name.size() > limits::special_name_bytes)
    fail<ConfigError>("the name of a special token must have 1 to {} bytes, not {}",
                      limits::special_name_bytes, name.size());
  for (std::size_t at = 0; at < name.size();) {
    const utf8::Decoded next = utf8::decode(name.substr(at));
    if (next.fault != utf8::Fault::none || next.character < ' ' || next.character - 0x7F < 0x21)
      fail<ConfigError>("the name {} must be UTF-8 without control characters", excerpt(name));
    at += next.length;
  }
}

/// Joins names by commas. Any byte that could mean something in a line is written as %XX.
RUNEBOOK_COLD inline std::string spell_names(std::span<const std::string> names) {
  std::string list;
  for (const std::string& name : names) {
    if (&name != names.data()) list += ',';
    for (const char c : name) {
      const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                            (c >= '0' && c <= '9') ||
                            std::string_view("_-.<>|[]").find(c) != std::string_view::npos;
      list += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<std::uint8_t>(c));
    }
  }
  return list;
}

RUNEBOOK_COLD inline std::vector<std::string> parse_names(std::string_view list) {
  std::vector<std::string> names;
  for (Splitter items(list, ','); !list.empty() && items.more();) {
    if (names.size() == limits::special_tokens)
      fail<ConfigError>("there are more than the limit of {} special tokens",
                        limits::special_tokens);
    Splitter pieces(items.next(), '%');
    std::string& name = names.emplace_back(pieces.next());
    while (pieces.more()) {
      const std::string_view piece = pieces.next();
      name += static_cast<char>(
          parse_number(piece.substr(0, piece.size() < 2 ? 0 : 2), list, 0xFF, 16));
      name += piece.substr(2);
    }
  }
  return names;
}

}  // namespace runebook::detail
