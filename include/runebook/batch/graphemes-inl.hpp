// Grapheme clusters are those of Unicode Standard Annex #29. Finding them takes a scan, which
// starts shortly before the cut, at a place where nothing earlier can matter.
#pragma once

#include "runebook/batch/cutter.hpp"

namespace runebook::detail {

class Graphemes {
 public:
  Graphemes(const IdReader& reader, std::span<const Id> ids) : reader_(reader), ids_(ids) {}

  /// Returns a start of a cluster at or before `at`. Only a flag, a joiner or a mark lets a rule
  /// see past its neighbour, and each of those can join some neighbour.
  [[nodiscard]] std::size_t safe_start(std::size_t at) const {
    const auto parts = [&](char32_t before, char32_t after) {
      std::int32_t state = 0;
      return ends(before, after, state);
    };
    while (at != 0 && !(parts('a', character(at - 1)) && parts(character(at - 1), character(at))))
      --at;
    return at;
  }

  /// Calls `visit` with each later start of a cluster up to `last`, until it returns false.
  template <class Visit>
  void scan(std::size_t start, std::size_t last, const Visit& visit) const {
    std::int32_t state = 0;
    char32_t base = character(start);
    bool is_linked = false;
    for (std::size_t at = start + 1; at <= last; ++at) {
      const char32_t c = character(at);
      const bool is_break = ends(character(at - 1), c, state);
      if (is_break) {
        state = 0;
        // Since Unicode 15.1, a virama joins two consonants. An older utf8proc lacks that rule.
        if (!(is_linked && is_consonant(base) && is_consonant(c)) && !visit(at)) return;
        base = c;
      }
      is_linked = is_virama(c) || (is_linked && !is_break && !is_consonant(c));
      if (c == 0x200C) base = c;  // A zero width non-joiner keeps the consonants apart.
    }
  }

 private:
  /// These two follow Unicode's property Indic_Conjunct_Break, which covers Devanagari, Bengali,
  /// Gujarati, Oriya, Telugu and Malayalam.
  static bool is_virama(char32_t c) {
    return c == 0x94D || c == 0x9CD || c == 0xACD || c == 0xB4D || c == 0xC4D || c == 0xD4D;
  }

  static bool is_consonant(char32_t c) {
    static constexpr std::array<CharRange, 14> ranges = {{{0x915, 0x939},
                                                          {0x958, 0x95F},
                                                          {0x978, 0x97F},
                                                          {0x995, 0x9B9},
                                                          {0x9DC, 0x9DF},
                                                          {0x9F0, 0x9F1},
                                                          {0xA95, 0xAB9},
                                                          {0xAF9, 0xAF9},
                                                          {0xB15, 0xB39},
                                                          {0xB5C, 0xB5F},
                                                          {0xB71, 0xB71},
                                                          {0xC15, 0xC39},
                                                          {0xC58, 0xC5A},
                                                          {0xD15, 0xD3A}}};
    return std::any_of(ranges.begin(), ranges.end(),
                       [&](CharRange range) { return c >= range.first && c <= range.last; });
  }

  /// A marker or special token counts as a control character, which is a cluster of its own.
  [[nodiscard]] char32_t character(std::size_t at) const {
    const Alphabet& alphabet = reader_.alphabet();
    return alphabet.is_token(ids_[at]) ? 1 : alphabet.character(ids_[at]);
  }

  bool ends(char32_t before, char32_t after, std::int32_t& state) const {
    return reader_.ends_cluster()(static_cast<std::int32_t>(before),
                                  static_cast<std::int32_t>(after), &state);
  }

  const IdReader& reader_;
  std::span<const Id> ids_;
};

std::size_t cluster_start_before(const IdReader& reader, std::span<const Id> ids, std::size_t at) {
  const Graphemes graphemes(reader, ids);
  std::size_t cut = graphemes.safe_start(at);
  graphemes.scan(cut, at, [&](std::size_t start) {
    cut = start;
    return true;
  });
  return cut;
}

std::size_t cluster_start_after(const IdReader& reader, std::span<const Id> ids, std::size_t at) {
  const Graphemes graphemes(reader, ids);
  std::size_t cut = graphemes.safe_start(at);
  if (cut == at) return at;
  graphemes.scan(std::exchange(cut, ids.size()), ids.size() - 1, [&](std::size_t start) {
    if (start >= at) cut = start;
    return start < at;
  });
  return cut;
}

}  // namespace runebook::detail
