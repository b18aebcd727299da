// The caller's memory, seen as rows.
#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <ranges>
#include <type_traits>

#include "runebook/base/error.hpp"

namespace runebook {

/// What a matrix may hold: any type whose zero is all zero bytes.
template <class T>
concept Number =
    std::is_arithmetic_v<T> || std::same_as<T, Eigen::half> || std::same_as<T, Eigen::bfloat16>;

/// What may hold ids and column indices.
template <class T>
concept IndexNumber = std::integral<T> &&(sizeof(T) == 4 || sizeof(T) == 8) &&
                      !std::same_as<T, char32_t> && !std::same_as<T, wchar_t>;

namespace detail {
template <class Derived>
void take_dense(const Eigen::DenseBase<Derived>&);
}

template <class T>
concept EigenDense = requires(const std::remove_cvref_t<T>& matrix) {
  detail::take_dense(matrix);
};

/// A row-major Eigen matrix, map or block, or flat memory such as a std::vector or std::span.
template <class T>
concept Buffer = EigenDense<T> || std::ranges::contiguous_range<T>;

namespace detail {

template <class T>
struct RowBuffer {
  T* data;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;

  [[nodiscard]] T* row(std::size_t i) const { return data + i * stride; }

  void require(std::size_t needed) const {
    if (needed > rows) fail<SizeError>("the buffer has {} rows, but {} are needed", rows, needed);
  }

  void fill_from(std::size_t first, T value) const {
    if (stride == columns) return std::fill(row(first), row(rows), value);
    for (std::size_t i = first; i < rows; ++i) std::fill_n(row(i), columns, value);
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

}  // namespace detail
}  // namespace runebook
