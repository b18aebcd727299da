// Sums the weight rows of each id, and reuses the sums of ids that repeat.
#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/output/job.hpp"
#include "runebook/output/row_cache.hpp"
#include "runebook/output/row_sink.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

/// The weights have a row for each column of the code. The stride may be zero or negative.
template <class Scalar>
struct WeightRows {
  const Scalar* data;
  std::ptrdiff_t stride;
  std::size_t width;

  [[nodiscard]] const Scalar* row(Column column) const {
    return data + static_cast<std::ptrdiff_t>(column) * stride;
  }
};

/// Sums of `Scalar` are kept in this type, because in bfloat16 adding 1 to 256 would leave 256.
template <class Scalar>
using SumOf = std::conditional_t<std::is_arithmetic_v<Scalar>, Scalar, float>;
/// Gradients are summed in this type, since a text can have more terms than a float can count.
template <class Scalar>
using LongSumOf = std::conditional_t<std::is_same_v<SumOf<Scalar>, float>, double, Scalar>;

template <class Sum, class Term>
void add_row(const Term* terms, std::size_t width, Sum* sums) {
  simd::dispatch([=](auto) RUNEBOOK_INLINE {
    constexpr std::size_t group = 8;  // Compilers vectorise loops of a fixed length at -O2.
    std::size_t c = 0;
    for (; c + group <= width; c += group) {
      std::array<Sum, group> some;
      for (std::size_t i = 0; i < group; ++i)
        some[i] = sums[c + i] + static_cast<Sum>(terms[c + i]);
      std::memcpy(sums + c, some.data(), sizeof some);
    }
    for (; c < width; ++c) sums[c] += static_cast<Sum>(terms[c]);
  });
}

/// Caches a row of numbers for each id that was seen lately. Text repeats few characters, so the
/// work that depends on the code is done once for each of them and not for every occurrence.
template <class Scalar>
class RowMemo {
 public:
  struct Entry {
    Id id = no_id;
    Scalar* row = nullptr;
  };

  /// Without a pool of its own, the caller says where each entry's row lies.
  RowMemo(std::size_t rows, std::size_t width, bool pooled)
      : entries_(std::bit_ceil(std::clamp<std::size_t>(
            std::min(rows, most_bytes / (width * sizeof(Scalar))), 1, 8192))),
        width_(width),
        pool_(new Scalar[pooled ? entries_.size() * width : 0]) {}

  /// Returns the slot for `id`, which may hold another id or none.
  Entry& at(Id id) { return entries_[id & (entries_.size() - 1)]; }

  Scalar* pooled_row(Entry& entry) {
    return entry.row != nullptr ? entry.row : &pool_[width_ * used_++];
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  static constexpr std::size_t most_bytes = std::size_t{2} << 20;

  std::vector<Entry> entries_;
  std::size_t width_;
  std::unique_ptr<Scalar[]> pool_;
  std::size_t used_ = 0;
};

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

/// Always adds in the order of the ones, so every instruction set gives the same bits.
template <class Scalar>
void sum_rows(std::span<const Column> ones, WeightRows<Scalar> weights, Scalar* out) {
  std::size_t done = 0;
  if constexpr (std::is_same_v<Scalar, float>) {
    done = simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      const std::size_t wide = sum_columns<Set, 8>(ones, weights, 0, out);
      return sum_columns<Set, 1>(ones, weights, sum_columns<Set, 4>(ones, weights, wide, out), out);
    });
  }
  constexpr std::size_t group = 64;
  for (; done < weights.width; done += group) {
    const std::size_t count = std::min(group, weights.width - done);
    std::array<SumOf<Scalar>, group> sums{};
    for (const Column one : ones) add_row(weights.row(one) + done, count, sums.data());
    for (std::size_t c = 0; c < count; ++c) out[done + c] = static_cast<Scalar>(sums[c]);
  }
}

/// Visits the row of one id. Unless `keep` is set, the row stays out of the codebook's cache.
template <class Visit>
void with_row(const Codebook& book, Id id, bool keep, const Visit& visit) {
  for_each_record(code_of(book), {&id, 1}, keep, [&](Record ones) {
    visit({ones.begin(), ones.weight()});
  });
}

template <class Scalar>
RUNEBOOK_NOINLINE void embed_one(const Codebook& book, Id id, bool keep, WeightRows<Scalar> weights,
                                 Scalar* out) {
  with_row(book, id, keep, [&](std::span<const Column> ones) { sum_rows(ones, weights, out); });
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

template <class Scalar>
void write_embedding(const Codebook& book, const Job& job, WeightRows<Scalar> weights,
                     const RowBuffer<Scalar>& out, bool new_memory) {
  const std::size_t row_bytes = out.columns * sizeof(Scalar);
  const bool non_temporal = wants_non_temporal(job.rows() * row_bytes, new_memory);
  job.run([&](Job::Piece& piece) {
    // A repeated id copies its earlier output row, unless non-temporal stores have evicted that.
    RowMemo<Scalar> memo(piece.rows(), out.columns, non_temporal);
    Staging<long_row_staging> staging;
    Outlet outlet(out, piece.first_row(), piece.rows(), non_temporal, false, staging);
    piece.for_each_run(outlet.step(), [&](std::span<const Id> ids) {
      simd::dispatch([&, first = outlet.space<Scalar>(ids.size())]<class Set>(Set) RUNEBOOK_INLINE {
        Scalar* next = first;
        for (const Id id : ids) {
          auto& entry = memo.at(id);
          if (entry.id != id) {
            entry = {id, non_temporal ? memo.pooled_row(entry) : next};
            embed_one<Scalar>(book, id, job.ids_repeat(), weights, entry.row);
          }
          if (entry.row != next) copy_row<Set>(entry.row, row_bytes, next);
          next += row_bytes / sizeof(Scalar);
        }
      });
      outlet.commit(ids.size());
    });
  });
}

/// Copies the weights first if the cells of a row lie apart.
template <class Derived, class Scalar = typename Derived::Scalar>
void write_embedding(const Codebook& book, const Job& job,
                     const Eigen::MatrixBase<Derived>& weights, const RowBuffer<Scalar>& out,
                     bool new_memory) {
  const StridedRows rows(weights);
  WeightRows<Scalar> view{rows.first_cell(0), rows.row_step(), rows.columns()};
  Matrix<Scalar> copy;
  if (!rows.contiguous()) {
    copy = new_matrix<Scalar>(rows.rows(), view.width);
    for (std::size_t i = 0; i < rows.rows(); ++i) rows.row(i, copy.data() + i * view.width);
    view = {copy.data(), copy.cols(), view.width};
  }
  write_embedding(book, job, view, out, new_memory);
}

/// Checks that `weights` suit the codebook, and returns their number of columns.
template <class Derived>
std::size_t embedding_width(const Codebook& book, const Eigen::MatrixBase<Derived>& weights) {
  if (std::cmp_not_equal(weights.rows(), book.dimension()) || weights.cols() == 0) {
    fail<SizeError>("the weights are {} x {}, but need a row for each of the code's {} columns",
                    weights.rows(), weights.cols(), book.dimension());
  }
  return static_cast<std::size_t>(weights.cols());
}

}  // namespace runebook::detail
