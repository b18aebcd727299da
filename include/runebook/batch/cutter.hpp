// Decides where truncation and windows cut the ids of a text.
#pragma once

#include "runebook/batch/options.hpp"
#include "runebook/text/id_reader.hpp"

namespace runebook::detail {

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
  [[nodiscard]] RUNEBOOK_API Range kept(std::span<const Id> ids, std::size_t room) const;

  /// Returns the window after `last`, which ends before the ids do. The first follows {0, 0}.
  [[nodiscard]] RUNEBOOK_API Range next_window(std::span<const Id> ids, Range last,
                                               std::size_t room) const;

  /// While a text is read for its last `needed` ids, this returns how many of its first ones may be
  /// forgotten. That is 0 until they are worth moving the others for.
  [[nodiscard]] RUNEBOOK_API std::size_t needless(std::span<const Id> ids,
                                                  std::size_t needed) const;

 private:
  /// These return the nearest place to cut, up to `at` or from `at` on.
  [[nodiscard]] RUNEBOOK_API std::size_t cut_before(std::span<const Id> ids, std::size_t at) const;
  [[nodiscard]] RUNEBOOK_API std::size_t cut_after(std::span<const Id> ids, std::size_t at) const;

  const IdReader& reader_;
  const BatchOptions& options_;
};

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/batch/cutter-inl.hpp"
#endif
