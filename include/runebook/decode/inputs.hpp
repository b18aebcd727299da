// These wrappers tell a decoder what a matrix holds, if that is not dense rows.
//
//     const std::string text = book.decode(runebook::Logits{output, runebook::Head::sigmoid});
#pragma once

#include "runebook/base/names.hpp"
#include "runebook/base/strided.hpp"

namespace runebook {

/// How an output layer turns logits into probabilities.
enum class Head {
  /// A softmax over each block, from which a k-hot block draws k times. Blocks with any number of
  /// ones take a sigmoid.
  softmax,
  /// A sigmoid on each column.
  sigmoid
};

template <>
inline constexpr Names<2> names_of<Head> = {"softmax", "sigmoid"};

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

/// How a wrapper holds an argument of type `M&&`. It refers to a variable, takes over a temporary
/// matrix or view, and evaluates any other temporary expression, so it never outlives its matrix.
template <class M>
using Held = std::conditional_t<std::is_reference_v<M>, const std::remove_reference_t<M>&,
                                std::conditional_t<detail::is_strided<M>, std::remove_const_t<M>,
                                                   typename detail::DerivedOf<M>::PlainObject>>;

template <class M>
Packed(M&&) -> Packed<Held<M>>;
template <class M>
Indices(M&&) -> Indices<Held<M>>;
template <class M, class... H>
Logits(M&&, H...) -> Logits<Held<M>>;
template <class M, class... H>
Probabilities(M&&, H...) -> Probabilities<Held<M>>;

/// `Logits` or `Probabilities`.
template <class T>
concept HeadOutput = requires(const T& output) {
  output.head;
  output.matrix;
};

/// A dense or sparse Eigen expression, or a dense one in one of the wrappers above.
template <class T>
concept RowInput = EigenDense<T> || EigenSparse<T> || EigenDense<decltype(T::matrix)>;

/// Ids of 32 or 64 bits in a std::vector, a std::span or the like.
template <class T>
concept IdInput = !EigenDense<T> && std::ranges::sized_range<const T> &&
                  IndexNumber<std::ranges::range_value_t<T>>;

template <class T>
concept Decodable = RowInput<T> || IdInput<T>;

}  // namespace runebook
