// The matrix types that the library returns, and the kinds of memory that it writes into.
//
//     runebook::Matrix<float> x(512, book.dimension());
//     book.dense_into(text, x, {.pad = true});
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include "runebook/base/error.hpp"

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#error "runebook needs Eigen 3.4 or later"
#endif

namespace runebook {

/// Both kinds of matrix are row-major, and have one row for each character.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class Scalar, class Index = int>
using SparseMatrix = Eigen::SparseMatrix<Scalar, Eigen::RowMajor, Index>;

/// A matrix may hold any type whose zero is all zero bytes.
template <class T>
concept Number =
    std::is_arithmetic_v<T> || std::same_as<T, Eigen::half> || std::same_as<T, Eigen::bfloat16>;

/// Ids and column indices are integers of 32 or 64 bits.
template <class T>
concept IndexNumber = std::integral<T> &&(sizeof(T) == 4 || sizeof(T) == 8) &&
                      !std::same_as<T, char32_t> && !std::same_as<T, wchar_t>;

namespace detail {
template <class Derived>
void take_dense(const Eigen::DenseBase<Derived>&);
template <class Derived>
void take_sparse(const Eigen::SparseMatrixBase<Derived>&);
}  // namespace detail

template <class T>
concept EigenDense = requires(const std::remove_cvref_t<T>& matrix) {
  detail::take_dense(matrix);
};
template <class T>
concept EigenSparse = requires(const std::remove_cvref_t<T>& matrix) {
  detail::take_sparse(matrix);
};

/// A row-major Eigen matrix, map or block, or flat memory such as a std::vector or std::span.
template <class T>
concept Buffer = EigenDense<T> || std::ranges::contiguous_range<T>;

/// Views flat memory, as an inference runtime returns it, as rows of `width` values. Any decoder or
/// head takes the result: `book.decode(Logits{as_rows(output, book.dimension())})`.
template <Number Scalar>
Eigen::Map<const Matrix<Scalar>> as_rows(const Scalar* values, std::size_t count,
                                         std::size_t width) {
  if (width == 0 || count % width != 0) {
    detail::fail<SizeError>("{} values do not divide into rows of {}", count, width);
  }
  return {values, static_cast<Eigen::Index>(count / width), static_cast<Eigen::Index>(width)};
}

/// Takes a span, or a variable such as a std::vector. A temporary vector would leave it dangling.
template <std::ranges::contiguous_range Values>
requires std::ranges::borrowed_range<Values>
auto as_rows(Values&& values, std::size_t width) {
  return as_rows(std::ranges::data(values), std::ranges::size(values), width);
}

/// The caller's CSR arrays. Row i has the entries from `offsets[i]` to `offsets[i + 1] - 1`.
template <Number Scalar, IndexNumber Index = std::int32_t, IndexNumber Offset = Index>
struct CsrArrays {
  std::span<Scalar> values;
  std::span<Index> indices;
  std::span<Offset> offsets;
};

}  // namespace runebook
