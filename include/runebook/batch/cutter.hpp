// Decides where truncation and windows cut the ids of a text.
#pragma once

#include "runebook/batch/options.hpp"
#include "runebook/text/id_reader.hpp"

namespace runebook::detail {

/// These return the nearest start of a grapheme cluster, up to `at` or from `at` on. The end of the
/// ids counts as one.
RUNEBOOK_API std::size_t cluster_start_before(const IdReader& reader, std::span<const Id> ids,
                                              std::size_t at);
RUNEBOOK_API std::size_t cluster_start_after(const IdReader& reader, std::span<const Id> ids,
                                             std::size_t at);

struct Range {
  std::size_t first;
  std::size_t end;
};

/// The ids that it gets must start at the start of a grapheme cluster.
class Cutter {
 public:
  Cutter(const IdReader& reader, const BatchOptions& options)
      : reader_(reader), options_(options) {}

  [[nodiscard]] bool keeps_end() const {
    return options_.overflow == Overflow::truncate && options_.truncation_side == Side::left;
  }

  /// Returns how many ids of a text it must see, from the end that is kept, to cut it to `room`.
  [[nodiscard]] std::size_t needs(std::size_t room) const {
    if (options_.overflow == Overflow::windows || room == SIZE_MAX) return SIZE_MAX;
    return room + std::size_t{options_.whole_graphemes};
  }

  /// Returns the ids that truncation keeps, which are at most `room`.
  [[nodiscard]] Range kept(std::span<const Id> ids, std::size_t room) const {
    if (ids.size() <= room) return {0, ids.size()};
    return keeps_end() ? Range{cut_after(ids, ids.size() - room), ids.size()}
                       : Range{0, cut_before(ids, room)};
  }

  /// Returns the window after `last`, which ends before the ids do. The first follows {0, 0}.
  [[nodiscard]] Range next_window(std::span<const Id> ids, Range last, std::size_t room) const {
    const auto end_from = [&](std::size_t first) {
      return first + cut_before(ids.subspan(first), room);
    };
    if (const std::size_t size = last.end - last.first; size > options_.overlap) {
      const std::size_t first =
          last.first + cut_after(ids.subspan(last.first, size), size - options_.overlap);
      if (const std::size_t end = end_from(first); end > last.end) return {first, end};
    }
    // A long cluster leaves no room for an overlap, and one that fits no window has to be cut.
    const std::size_t end = end_from(last.end);
    return {last.end, end > last.end ? end : std::min(last.end + room, ids.size())};
  }

  /// While a text is read for its last `needed` ids, this returns how many of its first ones may be
  /// forgotten. That is 0 until they are worth moving the others for, which takes `least` of them.
  [[nodiscard]] std::size_t needless(std::span<const Id> ids, std::size_t needed,
                                     std::size_t least = 4096) const {
    if (ids.size() / 2 < std::max(needed, least)) return 0;
    const std::size_t spare = ids.size() - needed;
    // A cluster of thousands of characters is cut anyway, well before what is kept.
    return std::max(cut_before(ids, spare), spare - std::min<std::size_t>(spare, 2048));
  }

 private:
  /// These return the nearest place to cut, up to `at` or from `at` on.
  [[nodiscard]] std::size_t cut_before(std::span<const Id> ids, std::size_t at) const {
    if (at >= ids.size()) return ids.size();
    return options_.whole_graphemes ? cluster_start_before(reader_, ids, at) : at;
  }

  [[nodiscard]] std::size_t cut_after(std::span<const Id> ids, std::size_t at) const {
    return options_.whole_graphemes && at < ids.size() ? cluster_start_after(reader_, ids, at) : at;
  }

  const IdReader& reader_;
  const BatchOptions& options_;
};

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/batch/graphemes-inl.hpp"
#endif
