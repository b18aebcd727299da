// Wrappers that say what a matrix holds, where it is not a vector for each character.
#pragma once

#include <Eigen/SparseCore>

#include <type_traits>

#include "runebook/output/strided.hpp"
#include "runebook/text/names.hpp"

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

template <>
inline constexpr detail::Names<2> names_of<Head> = {"softmax", "sigmoid"};

namespace detail {

/// How a wrapper holds an argument of type `M&&`. It refers to a variable, takes over a temporary
/// matrix or view, and evaluates any other temporary expression, so it never outlives its matrix.
template <class M>
using Held = std::conditional_t<
    std::is_reference_v<M>, const std::remove_reference_t<M>&,
    std::conditional_t<is_strided<M>, std::remove_const_t<M>, typename DerivedOf<M>::PlainObject>>;

}  // namespace detail

/// Rows as `bits()` gives them: `book.decode(Packed{bits})`.
template <EigenDense M>
struct Packed {
  M matrix;
};

/// Rows as `indices()` gives them: `book.decode(Indices{indices})`.
template <EigenDense M>
struct Indices {
  M matrix;
};

/// The raw output of a head: `book.decode(Logits{output})`.
template <EigenDense M>
struct Logits {
  M matrix;
  Head head = Head::softmax;
};

/// The output of a head after its softmax or sigmoid: `book.decode(Probabilities{output})`.
template <EigenDense M>
struct Probabilities {
  M matrix;
  Head head = Head::softmax;
};

template <class M>
Packed(M&&) -> Packed<detail::Held<M>>;
template <class M>
Indices(M&&) -> Indices<detail::Held<M>>;
template <class M, class... H>
Logits(M&&, H...) -> Logits<detail::Held<M>>;
template <class M, class... H>
Probabilities(M&&, H...) -> Probabilities<detail::Held<M>>;

}  // namespace runebook
