// What one normal form does to each character. The tables are derived from utf8proc when a program
// first uses the form, and are indexed by `utf8::ordinal`.
#pragma once

#include "runebook/base/once.hpp"
#include "runebook/text/markers.hpp"
#include "runebook/text/utf8.hpp"
#include "runebook/tokenizer/unicode_data.hpp"

namespace runebook::detail {

/// Hangul syllables are composed by arithmetic, as in section 3.12 of the Unicode Standard.
namespace hangul {
inline constexpr Id first_syllable = 0xAC00;
inline constexpr Id first_lead = 0x1100;
inline constexpr Id first_vowel = 0x1161;
inline constexpr Id no_tail = 0x11A7;
inline constexpr Id leads = 19;
inline constexpr Id vowels = 21;
inline constexpr Id tails = 28;  ///< This counts the absent tail too.
inline constexpr Id syllables = leads * vowels * tails;
}  // namespace hangul

/// This mark folds to the letter iota, so it may be folded only after the marks are in order.
inline constexpr char32_t iota_subscript = 0x345;

class NormalTables {
 public:
  /// Only characters that take part in normalisation have facts of their own.
  struct Facts {
    std::uint32_t first_part = 0;  ///< The decomposition starts here in `parts_`.
    std::uint16_t first_pair = 0;  ///< The pairs that it starts begin here in `pairs_`.
    std::uint8_t parts = 0;
    std::uint8_t pairs = 0;
    std::uint8_t combining_class = 0;
    bool is_second = false;   ///< It can compose with a character before it.
    bool is_boundary = true;  ///< Nothing before it affects it or what follows.
  };

  /// An entry packs the index of a character's facts with two numbers that make the quick check of
  /// Annex #15 one addition. `pull` says how strongly the character can affect the next one, and
  /// `give` how readily it is affected by the one before. Two neighbours can reorder or compose
  /// only if the first one's pull and the second one's give add up to 256 or more.
  static constexpr std::uint32_t pull(std::uint32_t entry) { return entry & 0xFF; }
  static constexpr std::uint32_t give(std::uint32_t entry) { return entry >> 8 & 0x1FF; }
  static constexpr bool is_suspect(std::uint32_t before, std::uint32_t entry) {
    return pull(before) + give(entry) > 0xFF;
  }

  /// No character from U+30000 on decomposes, folds or combines, which a test checks.
  static constexpr Id last = utf8::ordinal(0x30000);

  RUNEBOOK_NOINLINE NormalTables(const UnicodeData& unicode, Normalization form)
      : unicode_(unicode), folds_(form == Normalization::nfkc_casefold) {
    for (Id ordinal = 0; ordinal < last; ++ordinal) {
      const char32_t c = utf8::from_ordinal(ordinal);
      const UnicodeData::Properties data = unicode.properties(c);
      if (data.combining_class != 0) edit(ordinal).combining_class = data.combining_class;
      if (data.is_canonical) add_pair(c);
      if ((form == Normalization::nfc ? data.is_canonical : data.decomposes) ||
          (folds_ && data.folds))
        add_parts(c, form);
    }
    index_pairs();
    for (Id ordinal = 0; ordinal < last; ++ordinal) {
      if (entries_[ordinal] >> facts_shift != 0) classify(ordinal);
    }
    while (give(entries_[first_active_]) == 0) ++first_active_;
  }

  [[nodiscard]] bool folds() const { return folds_; }
  /// Text whose ordinals are all lower than this is normal.
  [[nodiscard]] Id first_active() const { return first_active_; }
  [[nodiscard]] const std::uint32_t* entries() const { return entries_.data(); }
  [[nodiscard]] std::uint32_t entry(Id ordinal) const { return entries_[std::min(ordinal, last)]; }
  [[nodiscard]] const Facts& facts(Id ordinal) const {
    return facts_[entry(ordinal) >> facts_shift];
  }

  /// Returns the decomposition, which is empty if the character stays. Hangul syllables stay.
  [[nodiscard]] std::span<const Id> parts(const Facts& facts) const {
    return {parts_.data() + facts.first_part, facts.parts};
  }

  /// Returns the character that two compose to, or 0.
  [[nodiscard]] Id compose(Id first, Id second) const {
    using namespace hangul;
    if (second - first_vowel < vowels && first - first_lead < leads) {
      return first_syllable + ((first - first_lead) * vowels + second - first_vowel) * tails;
    }
    if (second - no_tail - 1 < tails - 1 && first - first_syllable < syllables) {
      return (first - first_syllable) % tails == 0 ? first + second - no_tail : 0;
    }
    const Facts& own = facts(first);
    for (const Pair& pair : std::span(pairs_.data() + own.first_pair, own.pairs)) {
      if (pair.second == second) return pair.composite;
    }
    return 0;
  }

 private:
  static constexpr unsigned facts_shift = 17;
  /// A mark of the combining class c has a pull of c and a give of 255 - c, so two marks are
  /// suspect exactly if they are out of order. These values are for characters that compose or
  /// decompose.
  static constexpr std::uint32_t pulls_marks = 1;
  static constexpr std::uint32_t pulls_starters = 254;
  static constexpr std::uint32_t gives_to_any_pull = 255;
  static constexpr std::uint32_t always_changes = 256;

  struct Pair {
    Id first;
    Id second;
    Id composite;
  };

  Facts& edit(Id ordinal) {
    if (entries_[ordinal] >> facts_shift == 0) {
      entries_[ordinal] |= static_cast<std::uint32_t>(facts_.size()) << facts_shift;
      facts_.emplace_back();
    }
    return facts_[entries_[ordinal] >> facts_shift];
  }

  void add_parts(char32_t c, Normalization form) {
    std::u32string written;
    const Normalization unfolded = folds_ ? Normalization::nfkc : form;
    unicode_.decompose(c, unfolded, written);
    std::u32string folded;
    for (const char32_t part : written)
      unicode_.decompose(part, part != iota_subscript ? form : unfolded, folded);
    Facts& facts = edit(utf8::ordinal(c));
    facts.first_part = static_cast<std::uint32_t>(parts_.size());
    facts.parts = static_cast<std::uint8_t>(folded.size());
    for (const char32_t part : folded) parts_.push_back(utf8::ordinal(part));
  }

  /// A character that composition produces is the pair of its last part and all the others.
  void add_pair(char32_t c) {
    std::u32string parts;
    unicode_.decompose(c, Normalization::nfc, parts);
    if (unicode_.composite_of(parts) != c) return;
    const char32_t first =
        unicode_.composite_of(std::u32string_view(parts).substr(0, parts.size() - 1));
    pairs_.push_back({utf8::ordinal(first), utf8::ordinal(parts.back()), utf8::ordinal(c)});
  }

  void index_pairs() {
    std::sort(pairs_.begin(), pairs_.end(),
              [](const Pair& a, const Pair& b) { return a.first < b.first; });
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      edit(pairs_[i].second).is_second = true;
      Facts& first = edit(pairs_[i].first);
      if (first.pairs++ == 0) first.first_pair = static_cast<std::uint16_t>(i);
      if (facts(pairs_[i].second).combining_class == 0) entries_[pairs_[i].first] |= pulls_starters;
    }
    using namespace hangul;
    for (Id i = 0; i < leads; ++i) entries_[first_lead + i] |= pulls_starters;
    for (Id i = 0; i < syllables; i += tails) entries_[first_syllable + i] |= pulls_starters;
    for (Id i = 0; i < vowels; ++i) edit(first_vowel + i).is_second = true;
    for (Id i = 1; i < tails; ++i) edit(no_tail + i).is_second = true;
  }

  /// Tests whether a character's parts compose to that character again.
  [[nodiscard]] bool is_stable(Id ordinal, std::span<const Id> parts) const {
    if (folds_ && std::find(parts.begin(), parts.end(), iota_subscript) != parts.end())
      return false;
    Id composed = parts[0];
    for (const Id part : parts.subspan(1)) composed = compose(composed, part);
    return composed == ordinal;
  }

  void classify(Id ordinal) {
    Facts& own = edit(ordinal);
    const Facts& start = own.parts == 0 ? own : facts(parts(own)[0]);
    own.is_boundary = start.combining_class == 0 && !start.is_second;
    std::uint32_t given = own.combining_class == 0 ? 0 : 255 - own.combining_class;
    if (own.is_second) given = own.combining_class == 0 ? 256 - pulls_starters : gives_to_any_pull;
    if (own.parts != 0 && (!own.is_boundary || !is_stable(ordinal, parts(own))))
      given = always_changes;
    std::uint32_t pulled = own.combining_class;
    if (pulled == 0 && pull(entries_[ordinal]) == 0 && own.parts + own.pairs != 0)
      pulled = pulls_marks;
    entries_[ordinal] |= given << 8 | pulled;
  }

  UnicodeData unicode_;
  bool folds_;
  Id first_active_ = 0;
  std::vector<std::uint32_t> entries_ = std::vector<std::uint32_t>(last + 1);
  std::vector<Facts> facts_ = std::vector<Facts>(1);
  std::vector<Id> parts_;
  std::vector<Pair> pairs_;
};

/// `form` must not be `none`.
inline const NormalTables& tables_of(const UnicodeData& unicode, Normalization form) {
  // They are never freed, so that another thread may still use them while the program exits.
  static constinit std::array<std::atomic<const NormalTables*>, names_of<Normalization>.size()>
      all{};
  return made_once(all[static_cast<std::size_t>(form)],
                   [&] { return NormalTables(unicode, form); });
}

}  // namespace runebook::detail
