// The matrices of the trainer, and their product.
#pragma once

#include "runebook/base/memory.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

/// Some neighbouring columns of a grid.
struct Slice {
  std::size_t first;
  std::size_t width;
};

/// A row-major matrix of floats, zero at first. Zeros fill each row up to whole cache lines and one
/// spare line follows the last, so that kernels need no code for a part of a register.
class Grid {
 public:
  using Map = Eigen::Map<Matrix<float>, 0, Eigen::OuterStride<>>;
  using ConstMap = Eigen::Map<const Matrix<float>, 0, Eigen::OuterStride<>>;

  Grid(std::size_t rows, std::size_t columns)
      : rows_(rows),
        columns_(columns),
        stride_((columns + line - 1) / line * line),
        lines_(rows * stride_ / line + 1) {}

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] Slice all() const { return {0, columns_}; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] std::size_t bytes() const { return lines_.size() * sizeof(CacheLine); }

  float* operator[](std::size_t row) {
    return reinterpret_cast<float*>(lines_.data()) + row * stride_;
  }
  const float* operator[](std::size_t row) const {
    return reinterpret_cast<const float*>(lines_.data()) + row * stride_;
  }

  /// Returns a slice of the first `rows` rows.
  [[nodiscard]] ConstMap top(std::size_t rows, Slice slice) const {
    return {(*this)[0] + slice.first, index(rows), index(slice.width), index(stride_)};
  }
  [[nodiscard]] ConstMap matrix() const { return top(rows_, all()); }
  [[nodiscard]] Map matrix() { return {(*this)[0], index(rows_), index(columns_), index(stride_)}; }

  /// Tests whether every cell is finite, and so small that no sum of them overflows.
  [[nodiscard]] bool is_bounded() const {
    return is_within(simd::magnitude((*this)[0], rows_ * stride_), 0, 1e25);
  }

  void clear_top(std::size_t rows) { std::fill_n((*this)[0], rows * stride_, 0.0F); }

 private:
  static constexpr std::size_t line = simd::cache_line / sizeof(float);
  struct alignas(simd::cache_line) CacheLine : std::array<float, line> {};

  static Eigen::Index index(std::size_t size) { return static_cast<Eigen::Index>(size); }

  std::size_t rows_;
  std::size_t columns_;
  std::size_t stride_;
  std::vector<CacheLine> lines_;
};

/// The left operand of a matrix product is `rows` x `depth` cells of a grid, perhaps transposed.
struct Factor {
  const float* cells;
  std::size_t rows;
  std::size_t depth;
  std::size_t row_step;
  std::size_t depth_step;
};

inline Factor plain(const Grid& grid, std::size_t rows, Slice slice) {
  return {grid[0] + slice.first, rows, slice.width, grid.stride(), 1};
}

inline Factor transposed(const Grid& grid, std::size_t rows) {
  return {grid[0], grid.columns(), rows, 1, grid.stride()};
}

template <class L, std::size_t Rows, std::size_t Wide>
RUNEBOOK_INLINE inline void add_tile(const Factor& a, const float* left, const float* right,
                                     float* out, std::size_t stride) {
  constexpr std::size_t count = Rows * Wide;
  std::array<L, count> sums;
  RUNEBOOK_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    sums[i] = L::load(out + i / Wide * stride + i % Wide * L::width);
  }
  for (std::size_t k = 0; k < a.depth; ++k, left += a.depth_step, right += stride) {
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      sums[i] = L::all(left[i / Wide * a.row_step])
                    .times_plus(L::load(right + i % Wide * L::width), sums[i]);
    }
  }
  RUNEBOOK_UNROLL
  for (std::size_t i = 0; i < count; ++i) {
    sums[i].store(out + i / Wide * stride + i % Wide * L::width);
  }
}

template <class L, std::size_t Wide>
RUNEBOOK_INLINE inline void add_panel(const Factor& a, const float* right, float* out,
                                      std::size_t stride) {
  std::size_t row = 0;
  for (; row + L::product_rows <= a.rows; row += L::product_rows) {
    add_tile<L, L::product_rows, Wide>(a, a.cells + row * a.row_step, right, out + row * stride,
                                       stride);
  }
  for (; row < a.rows; ++row) {
    add_tile<L, 1, Wide>(a, a.cells + row * a.row_step, right, out + row * stride, stride);
  }
}

/// Adds `a` times the rows of `b` from `first_row` on to the top rows of `out`, which is as wide as
/// `b`. It does so in the columns of `slice`, and in those that fill up its last register.
inline void add_product(const Factor& a, const Grid& b, Grid& out, Slice slice,
                        std::size_t first_row = 0) {
  simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    using L = simd::Lanes<Set>;
    const std::size_t end = slice.first + slice.width;
    std::size_t at = slice.first;
    for (; at + L::width < end; at += 2 * L::width) {
      add_panel<L, 2>(a, b[first_row] + at, out[0] + at, b.stride());
    }
    if (at < end) add_panel<L, 1>(a, b[first_row] + at, out[0] + at, b.stride());
  });
}

/// Applies a linear layer, whose last row is its bias, to the top rows of `in`.
inline void apply_layer(const Grid& in, std::size_t rows, const Grid& layer, Slice slice,
                        Grid& out) {
  for (std::size_t row = 0; row < rows; ++row)
    std::copy_n(layer[in.columns()] + slice.first, slice.width, out[row] + slice.first);
  add_product(plain(in, rows, in.all()), layer, out, slice);
}

template <class L>
RUNEBOOK_INLINE inline void add_row(const float* from, float* to, std::size_t columns) {
  for (std::size_t at = 0; at < columns; at += L::width) {
    (L::load(from + at) + L::load(to + at)).store(to + at);
  }
}

}  // namespace runebook::detail
