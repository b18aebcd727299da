// Builds custom alphabets from text.
#pragma once

#include "runebook/text/characters.hpp"

namespace runebook {

/// Returns the characters of `text`, and throws a TextError if it is ill-formed.
inline std::u32string characters_of(TextView text) {
  std::u32string characters;
  detail::for_each_character(text, [&](char32_t c) { characters += c; });
  return characters;
}

/// Returns an alphabet of a string's characters, with ids in the order of first appearance.
inline Alphabet alphabet_of(TextView text, std::optional<Id> capacity = {}) {
  std::vector<CharRange> ranges;
  std::vector<bool> seen(utf8::last_character + 1);
  detail::for_each_character(text, [&](char32_t c) {
    if (!seen[c]) ranges.push_back({c, c});
    seen[c] = true;
  });
  return Alphabet::from_ranges(ranges, capacity);
}

/// Counts the characters of corpora, to make an alphabet that does not depend on their order.
///
///     runebook::CharacterCounts counts;
///     counts.add_document(text);
///     const auto alphabet = runebook::Alphabet::from_ranges(counts.ranges(5));
class CharacterCounts {
 public:
  /// Counts a whole file's text. A byte order mark at its start is not counted.
  void add_document(TextView text, Invalid invalid = Invalid::error) {
    const std::size_t begin = text.byte_order_mark_size();
    // The text is checked first, so that a bad document leaves the counts alone.
    detail::read_ids(all_, text, invalid, begin, [](std::span<const Id>) {});
    detail::read_ids(all_, text, invalid, begin, [&](std::span<const Id> ids) { add(ids); });
  }

  /// Counts ids of utf8:4, as a `StreamEncoder` gives them.
  void add(std::span<const Id> ids) {
    for (const Id id : ids) ++counts_.at(id);
  }

  [[nodiscard]] std::uint64_t count(char32_t c) const { return counts_[all_.char2int(c)]; }

  /// Returns the characters that were seen at least `min_count` times, ordered by code point.
  [[nodiscard]] std::vector<CharRange> ranges(std::uint64_t min_count = 1) const {
    std::vector<CharRange> found;
    for (char32_t c = 0; c <= utf8::last_character; ++c) {
      const std::uint64_t seen = utf8::is_character(c) ? counts_[all_.find(c)] : 0;
      if (seen != 0 && seen >= min_count) found.push_back({c, c});
    }
    return found;
  }

 private:
  Alphabet all_ = Alphabet::utf8(4);
  std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>(all_.size());
};

}  // namespace runebook
