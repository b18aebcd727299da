// The loss of every head. A plain softmax is the case of a single block.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runebook/train/lanes.hpp"
#include "runebook/train/symbols.hpp"

namespace runebook::train {

/// A symbol to predict, and its share of the loss.
struct Target {
  Symbol symbol;
  float weight;
};

namespace kernel {

/// Writes `weight` times the softmax of `x`, and returns the logarithm of its denominator.
template <class L>
RUNEBOOK_INLINE inline double softmax_block(const float* x, std::size_t width, float weight,
                                            float* out) {
  L top = L::all(simd::lowest);
  for (std::size_t at = 0; at < width; at += L::width) {
    top = top.max(L::load(x + at).first(width - at, simd::lowest));
  }
  const float largest = top.largest();
  L sums = L::all(0);
  for (std::size_t at = 0; at < width; at += L::width) {
    const L power = exp(L::load(x + at) - L::all(largest)).first(width - at, 0);
    power.store(out + at);
    sums = sums + power;
  }
  const float sum = sums.sum();
  const L scale = L::all(weight / sum);
  for (std::size_t at = 0; at < width; at += L::width) (L::load(out + at) * scale).store(out + at);
  return double{largest} + std::log(sum);
}

/// Writes `weight` times the sigmoid of `x`, and returns the sum of log(1 + e^x).
template <class L>
RUNEBOOK_INLINE inline double sigmoid_block(const float* x, std::size_t width, float weight,
                                            float* out) {
  for (std::size_t at = 0; at < width; at += L::width) {
    sigmoid(L::load(x + at)).first(width - at, 0).store(out + at);
  }
  double sum = 0;
  double product = 1;  // Of factors from 1/2 to 1, so that hundreds share one logarithm.
  for (std::size_t i = 0; i < width; ++i) {
    sum += std::max(x[i], 0.0F);
    product *= std::max(out[i], 1 - out[i]);
    out[i] *= weight;
    if (i % 512 == 511 || i + 1 == width) sum -= std::log(std::exchange(product, 1));
  }
  return sum;
}

}  // namespace kernel

/// Minus the weighted `log_probabilities` of the targets, but for a constant in k-hot blocks.
class CrossEntropy {
 public:
  explicit CrossEntropy(const Symbols& symbols)
      : symbols_(symbols), ones_(symbols.blocks().size()) {
    for (std::uint32_t i = 0; i < ones_.size(); ++i) {
      block_of_.insert(block_of_.end(), symbols.blocks()[i].width, i);
    }
  }

  /// Returns the loss of a row of logits, and writes its derivatives. Both rows lie in grids: up to
  /// a register past their end is read, and zeroed.
  template <class L>
  RUNEBOOK_INLINE double row(const float* logits, std::span<const Target> targets, float* slopes) {
    double loss = 0;
    double total = 0;
    for (const Target& target : targets) {
      total += target.weight;
      for (const Column one : symbols_.targets()[target.symbol]) {
        ones_[block_of_[one]] += target.weight;
        loss -= double{target.weight} * logits[one];
      }
    }
    for (std::size_t i = 0; i < ones_.size(); ++i) {
      const Block& block = symbols_.blocks()[i];
      const bool is_softmax = symbols_.head() == Head::softmax && !block.is_free();
      // A softmax is drawn from once for each one, and an absent block is not predicted at all.
      const double weight = is_softmax || block.may_be_absent() ? ones_[i] : total;
      ones_[i] = 0;
      const float* x = logits + block.offset;
      float* out = slopes + block.offset;
      const auto scale = static_cast<float>(weight);
      loss += weight * (is_softmax ? kernel::softmax_block<L>(x, block.width, scale, out)
                                   : kernel::sigmoid_block<L>(x, block.width, scale, out));
    }
    for (const Target& target : targets) {
      for (const Column one : symbols_.targets()[target.symbol]) slopes[one] -= target.weight;
    }
    return loss;
  }

 private:
  const Symbols& symbols_;
  std::vector<double> ones_;  ///< The weight of the targets' ones in each block.
  std::vector<std::uint32_t> block_of_;
};

}  // namespace runebook::train
