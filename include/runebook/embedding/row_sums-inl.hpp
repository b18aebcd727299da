#pragma once

#include "runebook/embedding/row_sums.hpp"
#include "runebook/output/row_writers.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

/// Sums whole groups of `Registers` registers, and returns the first column that it left.
template <class Set, std::size_t Registers>
RUNEBOOK_INLINE inline std::size_t sum_columns(std::span<const Column> ones,
                                               const WeightRows<float> weights, std::size_t first,
                                               float* out) {
  using L = simd::Lanes<Set>;
  constexpr std::size_t lanes = L::width;
  for (; first + Registers * lanes <= weights.width; first += Registers * lanes) {
    std::array<L, Registers> sums{};
    for (const Column one : ones) {
      RUNEBOOK_UNROLL
      for (std::size_t r = 0; r < Registers; ++r)
        sums[r] = sums[r] + L::load(weights.row(one) + first + r * lanes);
    }
    RUNEBOOK_UNROLL
    for (std::size_t r = 0; r < Registers; ++r) sums[r].store(out + first + r * lanes);
  }
  return first;
}

RUNEBOOK_API void sum_rows(std::span<const Column> ones, WeightRows<float> weights, float* out) {
  const std::size_t done = simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    const std::size_t wide = sum_columns<Set, 8>(ones, weights, 0, out);
    return sum_columns<Set, 1>(ones, weights, sum_columns<Set, 4>(ones, weights, wide, out), out);
  });
  sum_rows(ones, weights, out, done);
}

RUNEBOOK_API void visit_ones(const BoundCode& code, Id id, bool fill_cache,
                             FunctionRef<void(std::span<const Column>)> visit) {
  for_each_index_row(code, {&id, 1}, fill_cache, [&](IndexRow ones) {
    visit({ones.begin(), ones.weight()});
  });
}

RUNEBOOK_NOINLINE inline void embed_one(const BoundCode& code, Id id, bool fill_cache, SumOnes sum,
                                        std::byte* row) {
  for_each_index_row(code, {&id, 1}, fill_cache, [&](IndexRow ones) {
    sum({ones.begin(), ones.weight()}, row);
  });
}

/// Copies with aligned stores, because a store across two cache lines costs as much as two.
template <class Set>
RUNEBOOK_INLINE inline void copy_row(const void* row, std::size_t bytes, void* out) {
  constexpr std::size_t line = simd::cache_line;
  const auto* from = static_cast<const std::byte*>(row);
  auto* to = static_cast<std::byte*>(out);
  if (bytes < line) {
    std::memcpy(to, from, bytes);
    return;
  }
  Set::template copy<line>(to, from);
  for (auto i = static_cast<std::size_t>(simd::next_line(to) - to); i + line < bytes; i += line) {
    Set::template copy<line>(to + i, from + i);
  }
  Set::template copy<line>(to + bytes - line, from + bytes - line);
}

RUNEBOOK_API std::size_t embed_rows(const BoundCode& code, const Source& source,
                                    const EncodeOptions& options, RowBuffer<std::byte> given,
                                    const Allocate* allocate, SumOnes sum) {
  const std::size_t row_bytes = given.columns;
  const Job job(code.alphabet(), source, options, row_bytes);
  const RowBuffer<std::byte> out = room_for(job.rows(), row_bytes, given, allocate);
  const bool non_temporal = wants_non_temporal(job.rows() * row_bytes, allocate != nullptr);
  job.run([&](Job::Piece& piece) {
    // A repeated id copies its earlier output row, unless non-temporal stores have evicted that.
    RowMemo<std::byte> memo(piece.rows(), row_bytes, non_temporal);
    Staging<long_row_staging> staging;
    RowSink sink(out, piece.first_row(), piece.rows(), non_temporal, false, staging);
    piece.for_each_run(sink.most_rows(), [&](std::span<const Id> ids) {
      simd::dispatch([&, first = sink.reserve<std::byte>(ids.size())]<class Set>(Set)
                         RUNEBOOK_INLINE {
                           std::byte* next = first;
                           for (const Id id : ids) {
                             auto& entry = memo.at(id);
                             if (entry.id != id) {
                               entry = {id, non_temporal ? memo.pooled_row(entry) : next};
                               embed_one(code, id, job.ids_repeat(), sum, entry.row);
                             }
                             if (entry.row != next) copy_row<Set>(entry.row, row_bytes, next);
                             next += row_bytes;
                           }
                         });
      sink.commit(ids.size());
    });
  });
  if (options.pad) out.zero_from(job.rows());
  return job.rows();
}

}  // namespace runebook::detail
