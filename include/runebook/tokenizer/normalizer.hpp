// Normalises ordinals by Unicode Standard Annex #15. Vector code skips the text that is normal
// already. The rest is decomposed, reordered and composed in segments, which run from one boundary
// to the next and are most often two or three characters long.
#pragma once

#include "runebook/simd/dispatch.hpp"
#include "runebook/tokenizer/tables.hpp"

namespace runebook::detail {

/// It holds scratch memory, so each thread needs its own.
class Normalizer {
 public:
  /// A character of a normalised segment comes from the segment's characters `first` to `last`.
  struct Character {
    Id ordinal;
    std::uint8_t combining_class;
    bool is_second;
    std::size_t first;
    std::size_t last;
  };

  explicit Normalizer(const NormalTables& tables) : tables_(tables) {}

  /// Returns nothing if `text` is normal already, and otherwise its normal form, which lasts until
  /// the next call. `text` must be followed by `step` values that may be read.
  std::span<const Id> normalize(std::span<const Id> text) {
    Id* out = nullptr;
    std::size_t copied = 0;
    for (std::size_t at = 0; (at = skip_normal(text, at)) < text.size();) {
      std::uint32_t before = at == 0 ? 0 : tables_.entry(at == copied ? out[-1] : text[at - 1]);
      for (const std::size_t stop = std::min(at + step, text.size()); at < stop;) {
        const std::uint32_t entry = tables_.entry(text[at]);
        if (!NormalTables::is_suspect(std::exchange(before, entry), entry)) {
          ++at;
          continue;
        }
        if (out == nullptr) out = room_after(0, text.size());
        if (copied != at) out = std::copy(&text[copied], &text[at], out);
        if (rewrite_quickly(text[at], out)) {
          ++at;
        } else {
          at += rewrite_segment(text.subspan(at), out);
        }
        copied = at;
        before = tables_.entry(out[-1]);
      }
    }
    if (out == nullptr) return {};
    return {result_.data(), std::copy(text.data() + copied, text.data() + text.size(), out)};
  }

  /// Turns A to Z into small letters, which spares most groups of a Latin text the slow path of
  /// case folding. `text` must be followed by `step` values that may be changed.
  static void fold_ascii(std::span<Id> text) {
    simd::vectorised([text]() RUNEBOOK_INLINE {
      for (Id* group = text.data(); group < text.data() + text.size(); group += step) {
        for (std::size_t i = 0; i < step; ++i) group[i] += group[i] - 'A' < 26 ? 'a' - 'A' : 0;
      }
    });
  }

  /// Normalises one segment. The result lasts until the next call.
  std::span<Character> segment(std::span<const Id> text) {
    characters_.clear();
    bool ordered = true;
    std::uint8_t last_class = 0;
    const auto add = [&](Id ordinal, const NormalTables::Facts& facts, std::size_t source) {
      ordered &= facts.combining_class == 0 || last_class <= facts.combining_class;
      last_class = facts.combining_class;
      characters_.push_back({ordinal, last_class, facts.is_second, source, source});
    };
    for (std::size_t i = 0; i < text.size(); ++i) {
      const NormalTables::Facts& facts = tables_.facts(text[i]);
      if (facts.parts == 0) add(text[i], facts, i);
      for (const Id part : tables_.parts(facts)) add(part, tables_.facts(part), i);
    }
    if (!ordered)
      order_marks(std::span(characters_), [](const Character& c) { return c.combining_class; });
    return compose();
  }

 private:
  static constexpr std::size_t step = 32;

  /// Returns the start of the first group of `step` characters from `at` on that may need work.
  [[nodiscard]] std::size_t skip_normal(std::span<const Id> text, std::size_t at) const {
    return simd::dispatch([&tables = tables_, text, at]<class Set>(Set) RUNEBOOK_INLINE {
      const Id last_idle = tables.first_active() - 1;
      std::size_t first = at;
      for (; first < text.size(); first += step) {
        const Id* const group = text.data() + first;
        Id highest = 0;
        for (std::size_t i = 0; i < step; ++i) highest = std::max(highest, group[i]);
        if (highest <= last_idle) continue;
        if (highest > NormalTables::last) break;
        std::array<std::uint32_t, step> entries;
        std::uint32_t all = 0;
        RUNEBOOK_UNROLL
        for (std::size_t i = 0; i < step; ++i) all |= entries[i] = tables.entries()[group[i]];
        if (NormalTables::give(all) == 0) continue;
        std::uint32_t before = first == at ? 0xFF : tables.entry(group[-1]);
        std::uint32_t sums = 0;
        RUNEBOOK_UNROLL
        for (const std::uint32_t entry : entries)
          sums |= NormalTables::pull(std::exchange(before, entry)) + NormalTables::give(entry);
        if (sums > 0xFF) break;
      }
      return first;
    });
  }

  /// Makes room for `more` characters after the first `written`, and returns their place.
  Id* room_after(std::size_t written, std::size_t more) {
    if (result_.size() < written + more) result_.resize(written + more);
    return result_.data() + written;
  }

  /// Handles the two commonest cases: a character maps to one other, or composes with the one
  /// before it. Both leave an equivalent text, so a later mark can still have its segment
  /// rewritten.
  bool rewrite_quickly(Id ordinal, Id*& out) const {
    const NormalTables::Facts& facts = tables_.facts(ordinal);
    const bool joins = facts.parts == 0 && facts.is_second && out != result_.data();
    const Id result = joins ? tables_.compose(out[-1], ordinal)
                            : (facts.parts == 1 ? tables_.parts(facts)[0] : 0);
    if (result == 0 || NormalTables::give(tables_.entry(result)) != 0) return false;
    out += joins ? 0 : 1;
    out[-1] = result;
    return true;
  }

  /// Normalises the segment that holds the first character of `rest`, and whose start may be
  /// written already. Returns the number of characters that it took from `rest`.
  RUNEBOOK_NOINLINE std::size_t rewrite_segment(std::span<const Id> rest, Id*& out) {
    const auto is_boundary = [&](Id ordinal) { return tables_.facts(ordinal).is_boundary; };
    Id* start = out;
    for (Id first = rest[0]; start != result_.data() && !is_boundary(first);) first = *--start;
    const auto end = std::find_if(rest.begin() + 1, rest.end(), is_boundary);
    const std::span<const Character> normal = segment({start, std::copy(rest.begin(), end, out)});
    out = room_after(static_cast<std::size_t>(start - result_.data()),
                     normal.size() + static_cast<std::size_t>(rest.end() - end));
    for (const Character& c : normal) *out++ = c.ordinal;
    return static_cast<std::size_t>(end - rest.begin());
  }

  /// Composes each character with the last starter, unless one in between blocks it.
  std::span<Character> compose() {
    Character* starter = nullptr;
    Character* out = characters_.data();
    for (Character c : characters_) {
      if (c.ordinal == iota_subscript && tables_.folds()) c = {0x3B9, 0, false, c.first, c.last};
      if (c.is_second && starter != nullptr &&
          (starter + 1 == out || out[-1].combining_class < c.combining_class)) {
        if (const Id composite = tables_.compose(starter->ordinal, c.ordinal); composite != 0) {
          starter->ordinal = composite;
          starter->last = std::max(starter->last, c.last);
          continue;
        }
      }
      if (c.combining_class == 0) starter = out;
      *out++ = c;
    }
    return {characters_.data(), out};
  }

  const NormalTables& tables_;
  std::vector<Character> characters_;
  std::vector<Id> result_;
};

}  // namespace runebook::detail
