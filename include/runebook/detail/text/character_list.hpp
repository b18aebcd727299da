// The characters of a custom alphabet, in id order, with the table that finds their ids.
#pragma once

#include "runebook/error.hpp"
#include "runebook/markers.hpp"
#include "runebook/utf8.hpp"

namespace runebook::detail {

class CharacterList {
 public:
  /// Markers, the other control characters and the space keep their ASCII places.
  static constexpr Id reserved = 33;

  explicit CharacterList(std::span<const CharRange> ranges) {
    std::uint32_t end = 128;  // Vector code loads the entries of ASCII as a whole.
    for (const CharRange& range : ranges) end = std::max(end, ordinals(range).end);
    ids_.assign(end + 1, no_id);  // The extra entry answers for every later character.

    // Each taken ordinal links to a later one, so that overlapping ranges are skipped quickly.
    std::vector<std::uint32_t> skip(end + 1);
    for (Id id = 0; id < reserved; ++id) {
      characters_.push_back(id);
      if (!is_marker(id)) {
        ids_[id] = id;
        skip[id] = id + 1;
      }
    }
    for (const CharRange& range : ranges) {
      const Ordinals span = ordinals(range);
      for (std::uint32_t n = span.begin; n < span.end;) {
        if (ids_[n] == no_id) {
          ids_[n] = static_cast<Id>(characters_.size());
          characters_.push_back(utf8::from_ordinal(n));
        }
        const std::uint32_t next = std::max(skip[n], n + 1);
        skip[n] = std::max(next, span.end);
        n = next;
      }
    }
  }

  [[nodiscard]] const std::vector<char32_t>& characters() const { return characters_; }

  /// Returns the id of each ordinal, or `no_id`. The last entry is always `no_id`.
  [[nodiscard]] const std::vector<Id>& ids() const { return ids_; }

  /// Returns the listed characters as the fewest ranges that keep their order.
  [[nodiscard]] std::vector<CharRange> ranges() const {
    std::vector<CharRange> merged;
    for (const char32_t c : std::span(characters_).subspan(reserved)) {
      if (merged.empty() || utf8::ordinal(c) != utf8::ordinal(merged.back().last) + 1) {
        merged.push_back({c, c});
      }
      merged.back().last = c;
    }
    return merged;
  }

  [[nodiscard]] std::string line() const {
    std::string list;
    for (const CharRange& range : ranges()) {
      list += fmt::format(",{:X}", std::uint32_t{range.first});
      if (range.last != range.first) list += fmt::format("-{:X}", std::uint32_t{range.last});
    }
    return list.empty() ? "chars:20" : list.replace(0, 1, "chars:");  // A list is never empty.
  }

 private:
  struct Ordinals {
    std::uint32_t begin;
    std::uint32_t end;
  };

  static Ordinals ordinals(CharRange range) {
    const auto refuse = [&](const char* why) {
      fail<ConfigError>("the range {:X}-{:X} {}", std::uint32_t{range.first},
                        std::uint32_t{range.last}, why);
    };
    if (range.first > range.last) refuse("descends");
    if (range.last > utf8::last_character) refuse("goes past 10FFFF, the last character");
    const char32_t first = utf8::is_character(range.first) ? range.first : 0xE000;
    const char32_t last = utf8::is_character(range.last) ? range.last : 0xD7FF;
    if (first > last) refuse("holds only surrogates, which are not characters");
    return {utf8::ordinal(first), utf8::ordinal(last) + 1};
  }

  std::vector<char32_t> characters_;
  std::vector<Id> ids_;
};

}  // namespace runebook::detail
