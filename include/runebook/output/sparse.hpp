// Writes compressed sparse rows (CSR). A first pass counts the entries of each thread.
#pragma once

#include "runebook/output/encode.hpp"
#include "runebook/output/row_writers.hpp"

namespace runebook::detail {

class SparseJob {
 public:
  SparseJob(const BoundCode& code, const SourceView& source, const EncodeOptions& options)
      : code_(code),
        job_(code.alphabet(), source, options, 2 * code.record_size() * sizeof(Column)),
        uniform_(code.constant_weight() && source.kind() == SourceView::Kind::text) {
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
      Outlet ones(values, first, count, non_temporal, false, staging);
      for (std::size_t left = count, run = 0; left != 0; left -= run) {
        run = std::min(left, ones.step());
        memory.fill_ones(ones.space<std::byte>(run), run);
        ones.commit(run);
      }
    });
  }

 private:
  struct WeightSum {
    std::size_t total = 0;
    void operator()(const Column* cells) { total += Record(cells).weight(); }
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

  template <class Index, class Offset>
  void write_pattern(Job::Piece& piece, std::size_t entry, std::size_t count,
                     const RowBuffer<Index>& all_indices, const RowBuffer<Offset>& all_offsets,
                     bool non_temporal, std::span<std::byte> staging) const {
    using Word = Unsigned<sizeof(Offset)>;
    const std::size_t weight = code_.max_weight();
    Outlet indices(all_indices, entry, count, non_temporal, true, staging);
    Staging<short_row_staging / 2> offset_staging;
    Outlet offsets(all_offsets, piece.first_row() + 1, piece.rows(), non_temporal, false,
                   offset_staging);
    piece.for_each_run(
        std::min(indices.step() / weight, offsets.step()), [&](std::span<const Id> ids) {
          auto* columns = indices.space<Index>(ids.size() * weight);
          auto* ends = offsets.space<Offset>(ids.size());
          auto end = static_cast<Word>(entry);
          if (uniform_) {
            write_indices(code_, ids, true, columns, Every{weight});
            simd::dispatch([=, each = static_cast<Word>(weight)](auto) RUNEBOOK_INLINE {
              fill_cells(ends, ids.size(), [=](std::uint32_t i) { return end + each * (i + 1); });
            });
          } else {
            write_indices(code_, ids, job_.ids_repeat(), columns,
                          [ends, end](const Column* cells) mutable {
                            const std::uint32_t ones = Record(cells).weight();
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
  bool uniform_;  ///< All rows have the same weight, as text never gives PAD.
  std::array<std::size_t, limits::threads + 1> first_entries_;
};

}  // namespace runebook::detail
