// Wrappers that say what a matrix holds, where it is not a vector for each character.
#pragma once

#include <Eigen/SparseCore>

#include <type_traits>

#include "runebook/output/row_buffer.hpp"

namespace runebook {

namespace detail {
template <class Derived>
void take_sparse(const Eigen::SparseMatrixBase<Derived>&);
}

template <class T>
concept EigenSparse = requires(const std::remove_cvref_t<T>& matrix) {
  detail::take_sparse(matrix);
};

/// How an output layer turns logits into probabilities.
enum class Head {
  /// A softmax over each block, from which a k-hot block draws k times. Blocks with any number of
  /// ones take a sigmoid.
  softmax,
  /// A sigmoid on each column.
  sigmoid
};

// Like Eigen's expressions, these refer to their matrix: write them in the call.

/// Rows as `bits()` gives them: `book.decode(Packed{bits})`.
template <EigenDense M>
struct Packed {
  const M& matrix;
};

/// Rows as `indices()` gives them: `book.decode(Indices{indices})`.
template <EigenDense M>
struct Indices {
  const M& matrix;
};

/// The raw output of a head: `book.decode(Logits{output})`.
template <EigenDense M>
struct Logits {
  const M& matrix;
  Head head = Head::softmax;
};

/// The output of a head after its softmax or sigmoid: `book.decode(Probabilities{output})`.
template <EigenDense M>
struct Probabilities {
  const M& matrix;
  Head head = Head::softmax;
};

template <class M>
Packed(const M&) -> Packed<M>;
template <class M>
Indices(const M&) -> Indices<M>;
template <class M, class... H>
Logits(const M&, H...) -> Logits<M>;
template <class M, class... H>
Probabilities(const M&, H...) -> Probabilities<M>;

}  // namespace runebook
