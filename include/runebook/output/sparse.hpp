// Writes compressed sparse rows (CSR): the column of each one, its value, and where each row ends.
// A first pass counts the ones of each piece of the job, so that each thread knows where to write.
#pragma once

#include "runebook/output/encode.hpp"
#include "runebook/output/row_writers.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND class SparseJob {
 public:
  SparseJob(const BoundCode& code, const Source& source, const EncodeOptions& options)
      : code_(code),
        job_(code.alphabet(), source, options, 2 * code.index_row_size() * sizeof(Column)),
        uniform_(code.constant_weight() && source.kind() == Source::Kind::text) {
    first_entries_[0] = 0;
    job_.run([&](Job::Piece& piece) { first_entries_[piece.index() + 1] = count(piece); });
    for (std::size_t i = 0; i < job_.pieces(); ++i) first_entries_[i + 1] += first_entries_[i];
  }

  [[nodiscard]] std::size_t rows() const { return job_.rows(); }
  [[nodiscard]] std::size_t entries() const { return first_entries_[job_.pieces()]; }

  template <class Index, class Offset>
  void write(const CsrMemory& memory, const RowBuffer<std::byte>& values,
             const RowBuffer<Index>& indices, const RowBuffer<Offset>& offsets) const {
    const bool non_temporal =
        wants_non_temporal(entries() * (values.columns + sizeof(Index)), memory.is_new);
    offsets.data[0] = {};
    job_.run([&](Job::Piece& piece) {
      const std::size_t first = first_entries_[piece.index()];
      const std::size_t count = first_entries_[piece.index() + 1] - first;
      Staging<short_row_staging> staging;
      write_pattern(piece, first, count, indices, offsets, non_temporal, staging);
      RowSink ones(values, first, count, non_temporal, false, staging);
      for (std::size_t left = count, run = 0; left != 0; left -= run) {
        run = std::min(left, ones.most_rows());
        memory.fill_ones(ones.reserve<std::byte>(run), run);
        ones.commit(run);
      }
    });
  }

 private:
  struct WeightSum {
    std::size_t total = 0;
    void operator()(const Column* cells) { total += IndexRow(cells).weight(); }
  };

  std::size_t count(Job::Piece& piece) const {
    if (uniform_) return piece.rows() * code_.max_weight();
    WeightSum sum;
    piece.for_each_run(block_ids, [&](std::span<const Id> ids) {
      RowScratch<Column> scratch;
      sum = cache_of(code_).for_each<Column>(ids, job_.ids_repeat(), scratch, sum);
    });
    return sum.total;
  }

  /// Writes the columns and the row ends of a piece, whose `count` ones start at the index `entry`.
  template <class Index, class Offset>
  void write_pattern(Job::Piece& piece, std::size_t entry, std::size_t count,
                     const RowBuffer<Index>& all_indices, const RowBuffer<Offset>& all_offsets,
                     bool non_temporal, std::span<std::byte> staging) const {
    using Word = Unsigned<sizeof(Offset)>;
    const std::size_t weight = code_.max_weight();
    RowSink indices(all_indices, entry, count, non_temporal, true, staging);
    Staging<short_row_staging / 2> offset_staging;
    RowSink offsets(all_offsets, piece.first_row() + 1, piece.rows(), non_temporal, false,
                    offset_staging);
    piece.for_each_run(
        std::min(indices.most_rows() / weight, offsets.most_rows()), [&](std::span<const Id> ids) {
          auto* columns = indices.reserve<Index>(ids.size() * weight);
          auto* ends = offsets.reserve<Offset>(ids.size());
          auto end = static_cast<Word>(entry);
          if (uniform_) {
            write_indices(code_, ids, true, columns, Every{weight});
            simd::dispatch([=, each = static_cast<Word>(weight)](auto) RUNEBOOK_INLINE {
              fill_cells(ends, ids.size(), [=](std::uint32_t i) { return end + each * (i + 1); });
            });
          } else {
            write_indices(code_, ids, job_.ids_repeat(), columns,
                          [ends, end](const Column* cells) mutable {
                            const std::uint32_t ones = IndexRow(cells).weight();
                            *ends++ = Offset::of(end += ones);
                            return ones;
                          });
          }
          const auto next = static_cast<std::size_t>(std::bit_cast<Word>(ends[ids.size() - 1]));
          indices.commit(next - entry);
          offsets.commit(ids.size());
          entry = next;
        });
  }

  const BoundCode& code_;
  Job job_;
  bool uniform_;  ///< Whether all rows have `max_weight` ones. Text never gives PAD.

  /// Piece i has the ones from first_entries_[i] to first_entries_[i + 1].
  std::array<std::size_t, limits::threads + 1> first_entries_;
};

}  // namespace runebook::detail
