// Ids -> text.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>

#include "runebook/text/alphabet.hpp"
#include "runebook/text/utf8.hpp"

namespace runebook::detail {

/// Appends the characters of valid ids. Markers are dropped and UNK is U+FFFD, unless shown.
inline void append_text(const Alphabet& alphabet, std::span<const Id> ids, bool show_markers,
                        std::string& text) {
  constexpr std::size_t run = 512;
  constexpr std::size_t longest = 9;  // A marker's name between two brackets of three bytes.
  std::array<char, run * longest + sizeof(utf8::Bytes::values)> buffer;
  for (std::size_t first = 0; first < ids.size(); first += run) {
    char* out = buffer.data();
    const auto put = [&](char32_t c) {
      const utf8::Bytes bytes = utf8::encode(c);
      std::memcpy(out, bytes.values.data(), bytes.values.size());
      out += bytes.length;
    };
    for (const Id id : ids.subspan(first, std::min(run, ids.size() - first))) {
      if (!is_marker(id)) [[likely]] {
        put(alphabet.character(id));
      } else if (show_markers) {
        put(0x25C1);
        out = std::copy_n(markers[marker_index(id)].name.data(), 3, out);
        put(0x25B7);
      } else if (id == marker::unk) {
        put(utf8::replacement);
      }
    }
    text.append(buffer.data(), out);
  }
}

}  // namespace runebook::detail
