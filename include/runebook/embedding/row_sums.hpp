// Sums the weight rows of an id, for weights of any type, and remembers the sums of recent ids.
#pragma once

#include "runebook/base/strided.hpp"
#include "runebook/output/encode.hpp"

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
  simd::vectorised([=]() RUNEBOOK_INLINE {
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

/// Sums the columns from `done` on. It always adds in the order of the ones, so every instruction
/// set gives the same bits.
template <class Scalar>
void sum_rows(std::span<const Column> ones, WeightRows<Scalar> weights, Scalar* out,
              std::size_t done = 0) {
  constexpr std::size_t group = 64;
  for (; done < weights.width; done += group) {
    const std::size_t count = std::min(group, weights.width - done);
    std::array<SumOf<Scalar>, group> sums{};
    for (const Column one : ones) add_row(weights.row(one) + done, count, sums.data());
    for (std::size_t c = 0; c < count; ++c) out[done + c] = static_cast<Scalar>(sums[c]);
  }
}

/// Floats are summed in vector registers.
RUNEBOOK_API void sum_rows(std::span<const Column> ones, WeightRows<float> weights, float* out);

/// Visits the ones of a valid id. Unless `fill_cache` is set, its row stays out of the row cache.
RUNEBOOK_API void visit_ones(const BoundCode& code, Id id, bool fill_cache,
                             FunctionRef<void(std::span<const Column>)> visit);

using SumOnes = FunctionRef<void(std::span<const Column>, std::byte*)>;

/// Works as `encode_rows` does, with rows of `given.columns` bytes that `sum(ones, row)` writes.
RUNEBOOK_API std::size_t embed_rows(const BoundCode& code, const Source& source,
                                    const EncodeOptions& options, RowBuffer<std::byte> given,
                                    const Allocate* allocate, SumOnes sum);

/// Copies the weights first if the cells of a row lie apart.
template <class Derived, class Scalar = typename Derived::Scalar>
std::size_t write_embedding(const BoundCode& code, const Source& source,
                            const Eigen::MatrixBase<Derived>& weights, const EncodeOptions& options,
                            const RowBuffer<Scalar>& out, const Allocate* allocate = nullptr) {
  const StridedRows rows(weights);
  WeightRows<Scalar> view{rows.first_cell(0), rows.row_step(), rows.columns()};
  Matrix<Scalar> copy;
  if (!rows.contiguous()) {
    copy = new_matrix<Scalar>(rows.rows(), view.width);
    for (std::size_t i = 0; i < rows.rows(); ++i) rows.row(i, copy.data() + i * view.width);
    view = {copy.data(), copy.cols(), view.width};
  }
  return embed_rows(code, source, options,
                    {reinterpret_cast<std::byte*>(out.data), out.rows, view.width * sizeof(Scalar),
                     out.stride * sizeof(Scalar)},
                    allocate, [view](std::span<const Column> ones, std::byte* row) {
                      sum_rows(ones, view, reinterpret_cast<Scalar*>(row));
                    });
}

inline void check_weights(Column dimension, std::size_t rows, std::size_t columns) {
  if (rows == dimension && columns != 0) return;
  fail<SizeError>("the weights are {} x {}, but need a row for each of the code's {} columns", rows,
                  columns, dimension);
}

/// Checks that `weights` suit the codebook, and returns their number of columns.
template <class Derived>
std::size_t embedding_width(const BoundCode& code, const Eigen::MatrixBase<Derived>& weights) {
  check_weights(code.dimension(), weights.rows(), weights.cols());
  return static_cast<std::size_t>(weights.cols());
}

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/embedding/row_sums-inl.hpp"
#endif
