// Describes the caller's memory as rows, and checks that its shape suits the codebook.
#pragma once

#include "runebook/base/matrix.hpp"

namespace runebook::detail {

template <class T>
struct RowBuffer {
  T* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;  ///< The cells from the start of one row to the next.

  [[nodiscard]] T* row(std::size_t i) const { return data + i * stride; }

  void require(std::size_t needed) const {
    if (needed > rows) fail<SizeError>("the buffer has {} rows, but {} are needed", rows, needed);
  }

  void fill_from(std::size_t first, T value) const {
    if (stride == columns) return std::fill(row(first), row(rows), value);
    for (std::size_t i = first; i < rows; ++i) std::fill_n(row(i), columns, value);
  }

  void zero_from(std::size_t first) const {
    const std::size_t step = stride == columns ? rows - first : 1;
    for (std::size_t i = first; i < rows; i += step)
      std::memset(static_cast<void*>(row(i)), 0, step * columns * sizeof(T));
  }
};

template <Buffer B>
auto rows_of(B& buffer, std::size_t columns) {
  if constexpr (EigenDense<B>) {
    static_assert(B::IsRowMajor || B::IsVectorAtCompileTime,
                  "runebook writes a row per character: use a row-major matrix, such as "
                  "runebook::Matrix<float>");
    using Rows = RowBuffer<std::remove_pointer_t<decltype(buffer.data())>>;
    const auto size = [](Eigen::Index value) { return static_cast<std::size_t>(value); };
    if (B::IsVectorAtCompileTime && columns == 1 && buffer.innerStride() > 0) {
      return Rows{buffer.data(), size(buffer.size()), 1, size(buffer.innerStride())};
    }
    if (size(buffer.cols()) != columns) {
      fail<SizeError>("the buffer has {} columns, but a row has {}", buffer.cols(), columns);
    }
    if (buffer.innerStride() != 1 || (buffer.rows() > 1 && buffer.outerStride() < buffer.cols())) {
      fail<SizeError>("the cells of a row must be neighbours in the buffer, and rows not overlap");
    }
    return Rows{buffer.data(), size(buffer.rows()), columns,
                std::max(size(buffer.outerStride()), columns)};
  } else {
    using Rows = RowBuffer<std::remove_pointer_t<decltype(std::ranges::data(buffer))>>;
    return Rows{std::ranges::data(buffer), std::ranges::size(buffer) / columns, columns, columns};
  }
}

/// Sees flat memory as rows of `columns` cells.
template <class T>
RowBuffer<T> cells_in(std::span<std::byte> bytes, std::size_t columns = 1) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / (columns * sizeof(T)), columns,
          columns};
}

/// Stores `value(i)` in each cell. It works in groups of a fixed size, which compilers vectorise.
template <class T, class Value>
RUNEBOOK_INLINE inline void fill_cells(T* out, std::size_t count, Value value) {
  constexpr std::uint32_t group = 16;
  std::array<decltype(value(0)), group> values;
  static_assert(sizeof values == group * sizeof(T));
  std::uint32_t i = 0;
  for (; i + group <= count; i += group, out += group) {
    for (std::uint32_t j = 0; j < group; ++j) values[j] = value(i + j);
    std::memcpy(static_cast<void*>(out), values.data(), sizeof values);
  }
  for (; i < count; ++i) std::memcpy(static_cast<void*>(out++), &(values[0] = value(i)), sizeof(T));
}

}  // namespace runebook::detail
