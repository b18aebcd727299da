// What a chain asks of a model: the logits of the next step, after each of some prefixes.
//
//     const auto uniform = [&](const runebook::Prefixes& prefixes) {
//       return runebook::Matrix<float>::Zero(prefixes.size(), prefixes.width);
//     };
#pragma once

#include "runebook/base/matrix.hpp"
#include "runebook/codes/generator.hpp"

namespace runebook {

/// Prefixes of one length. The spans last only for the call that receives them.
struct Prefixes {
  std::size_t step;  ///< The step to predict, and so the length of each prefix.
  Column width;      ///< The number of logits in that step.
  /// Each prefix belongs to this row of the batch. A row may have several prefixes, or none.
  std::span<const std::size_t> rows;
  /// The prefixes lie back to back. A column counts from the start of its block.
  std::span<const Column> columns;

  [[nodiscard]] Eigen::Index size() const { return std::ssize(rows); }
  std::span<const Column> operator[](std::size_t i) const {
    return columns.subspan(i * step, step);
  }
};

/// A function that returns a dense Eigen matrix of `size()` x `width` logits.
template <class F>
concept ChainModel = requires(F& model, const Prefixes& prefixes) {
  { model(prefixes) } -> EigenDense;
};

}  // namespace runebook
