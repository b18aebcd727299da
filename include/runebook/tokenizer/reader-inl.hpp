// Reads text as the ids of its normal form, and traces those ids back to the original.
#pragma once

#include "runebook/base/memory.hpp"
#include "runebook/base/parallel.hpp"
#include "runebook/text/text_reader.hpp"
#include "runebook/tokenizer/normalizer.hpp"
#include "runebook/tokenizer/reader.hpp"

namespace runebook::detail {

class NormalReader final : public IdReader {
 public:
  NormalReader(const Alphabet& alphabet, const EncodeOptions& options, const UnicodeData& unicode)
      : IdReader(alphabet, options, unicode.ends_cluster),
        tables_(tables_of(unicode, options.normalization)) {}

  /// Each block is decoded straight into `out`, and is normalised up to its last boundary. What
  /// follows that boundary waits there for the next block.
  std::size_t read(const TextView& text, std::vector<Id>& out, std::size_t at,
                   std::size_t wanted) const override {
    Normalizer normalizer(tables_);
    std::size_t count = 0;
    std::size_t waiting = 0;
    bool waiting_are_ids = true;
    bool is_checked = false;
    std::size_t next = 0;
    std::size_t blocks = 0;
    do {
      if (++blocks % 16 == 2) check_interrupt();
      const std::size_t first = at + std::min(count, wanted);
      const Run run =
          read_ordinals(text, next, room_for_block(text.size() - next, out, first + waiting));
      next += run.units;
      if (tables_.folds()) Normalizer::fold_ascii({&out[first + waiting], run.characters});
      bool accepted = !run.replaced || options_.invalid == Invalid::replace;
      const std::span<const Id> ordinals(&out[first], waiting + run.characters);
      std::size_t ready = next == text.size() ? ordinals.size() : last_boundary(ordinals, waiting);
      const bool is_idle_ascii = waiting == 0 && run.longest == 1;
      waiting = ordinals.size() - ready;
      bool has_ids = waiting_are_ids && are_ids(alphabet_, run);
      waiting_are_ids = ready == 0 ? has_ids : are_ids(alphabet_, run);

      const auto normal =
          is_idle_ascii ? std::span<const Id>() : normalizer.normalize(ordinals.first(ready));
      if (!normal.empty()) {
        move_within(out, first + ready, first + normal.size(), waiting);
        std::copy(normal.begin(), normal.end(), out.data() + first);
        ready = normal.size();
        has_ids &= alphabet_.longest() == 4;
      }
      if (!has_ids)
        accepted &=
            ordinals_to_ids(alphabet_, {&out[first], ready}) || options_.unknown == Unknown::unk;
      // Only a slow pass can tell where an error is, and whether an unknown U+FFFD is one.
      if (!accepted && !std::exchange(is_checked, true))
        locate(text, [](std::size_t, std::size_t) { return true; });
      count += ready;
      if (count > wanted) move_within(out, first + ready, at + wanted, waiting);
    } while (next != text.size());
    return count;
  }

  /// Also throws the text's first error. The spans never run backwards: where marks have changed
  /// places, each one's span grows to cover those that it passed.
  void locate(TextView text, VisitSpan visit) const override {
    Normalizer normalizer(tables_);
    std::vector<Id> ordinals;
    std::vector<std::size_t> offsets;
    for (std::size_t offset = 0; offset < text.size();) {
      ordinals.clear();
      offsets.clear();
      for (; offset < text.size();) {
        const utf8::Decoded next = text.decode(offset);
        const Id ordinal = utf8::ordinal(next.character);
        if (!ordinals.empty() && tables_.facts(ordinal).is_boundary) break;
        if (next.fault != utf8::Fault::none && options_.invalid == Invalid::error)
          refuse_ill_formed(text, offset);
        ordinals.push_back(ordinal);
        offsets.push_back(std::exchange(offset, offset + next.length));
      }
      offsets.push_back(offset);
      const std::span<Normalizer::Character> normal = normalizer.segment(ordinals);
      for (std::size_t i = normal.size() - 1; i-- != 0;)
        normal[i].first = std::min(normal[i].first, normal[i + 1].first);
      std::size_t last = 0;
      for (const Normalizer::Character& c : normal) {
        last = std::max(last, c.last);
        require_known(utf8::from_ordinal(c.ordinal), text, offsets[c.first]);
        if (!visit(offsets[c.first], offsets[last + 1])) return;
      }
    }
  }

  [[nodiscard]] std::size_t boundary(TextView text, std::size_t offset,
                                     std::size_t least) const override {
    const std::size_t end = text.size() - text.unfinished();
    for (std::size_t at = std::min(text.boundary(offset), end); at > least;
         at = text.boundary(at - 1)) {
      // Whatever comes next, it cannot change a control character, such as the end of a line.
      if (at == end ? text.unit(at - 1) < ' '
                    : tables_.facts(utf8::ordinal(text.decode(at).character)).is_boundary)
        return at;
    }
    return 0;
  }

 private:
  /// Returns the index of the last boundary from `least` on, or 0.
  [[nodiscard]] std::size_t last_boundary(std::span<const Id> ordinals, std::size_t least) const {
    for (std::size_t i = ordinals.size(); i-- > least;) {
      if (tables_.facts(ordinals[i]).is_boundary) return i;
    }
    return 0;
  }

  /// Moves `count` ids, and keeps a window of spare room after them.
  static void move_within(std::vector<Id>& ids, std::size_t from, std::size_t to,
                          std::size_t count) {
    if (from == to) return;
    if (ids.size() < to + count + window_units) ids.resize(to + count + window_units);
    std::memmove(&ids[to], &ids[from], count * sizeof(Id));
  }

  void require_known(char32_t c, TextView text, std::size_t offset) const {
    if (options_.unknown == Unknown::unk || alphabet_.contains(c)) return;
    const utf8::Decoded written = text.decode(offset);
    if (c == utf8::replacement && written.fault != utf8::Fault::none) return;
    throw TextError(
        (written.character == c ? "" : "after normalisation, ") + alphabet_.why_missing(c),
        {offset, text.is_utf8()});
  }

  const NormalTables& tables_;
};

RUNEBOOK_API std::shared_ptr<const IdReader> make_reader(const Alphabet& alphabet,
                                                         const EncodeOptions& options,
                                                         const UnicodeData& unicode) {
  if (options.normalization == Normalization::none)
    return std::make_shared<const IdReader>(alphabet, options, unicode.ends_cluster);
  return std::make_shared<const NormalReader>(alphabet, options, unicode);
}

inline std::vector<Id> read_piece(const IdReader& reader, const TextView& text) {
  std::vector<Id> ids;
  if (text.size() > block_ids) {
    // Normalising seldom adds many characters, so this is nearly always enough.
    const std::size_t characters = read_run<Pass::count>(text, 0, text.size(), nullptr).characters;
    reserve(ids, characters + characters / 64 + 2 * block_ids);
  }
  ids.resize(reader.read(text, ids, 0, SIZE_MAX));
  return ids;
}

RUNEBOOK_API std::vector<Id> read_whole(const IdReader& reader, TextView text, unsigned threads) {
  const std::size_t pieces = piece_count(threads, text.size(), std::size_t{1} << 19);
  if (pieces == 1) return read_piece(reader, text);
  const auto cut = [&](std::size_t i) {
    return i == pieces ? text.size() : reader.boundary(text, text.size() / pieces * i, 0);
  };
  std::vector<std::vector<Id>> parts(pieces);
  for_each_piece(pieces, [&](std::size_t i) {
    const std::size_t begin = cut(i);
    try {
      parts[i] = read_piece(reader, text.substr(begin, cut(i + 1) - begin));
    } catch (const TextError& error) {
      throw error.shifted(begin);
    }
  });
  std::size_t count = 0;
  for (const std::vector<Id>& part : parts) count += part.size();
  std::vector<Id> all;
  reserve(all, count);
  for (const std::vector<Id>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

}  // namespace runebook::detail
