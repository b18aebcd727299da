// The cross-entropy loss of every head. A plain softmax is the case of a single block.
#pragma once

#include "runebook/simd/kernels.hpp"
#include "runebook/train/examples.hpp"

namespace runebook::detail {

/// Writes `weight` times the softmax of `x`, and returns the logarithm of its denominator.
template <class Set>
RUNEBOOK_INLINE inline double softmax_block(const float* x, std::size_t width, float weight,
                                            float* out) {
  using L = simd::Lanes<Set>;
  const simd::Normaliser normaliser = simd::softmax_weights<Set>(x, width, 1.0F, out);
  const L scale = L::all(weight / static_cast<float>(normaliser.sum));
  for (std::size_t at = 0; at < width; at += L::width) (L::load(out + at) * scale).store(out + at);
  return normaliser.log_sum_exp;
}

/// Writes `weight` times the sigmoid of `x`, and returns the sum of log(1 + e^x).
template <class Set>
RUNEBOOK_INLINE inline double sigmoid_block(const float* x, std::size_t width, float weight,
                                            float* out) {
  using L = simd::Lanes<Set>;
  const L none = L::all(simd::lowest<float> / 2);
  simd::for_each_register<Set>(
      x, width, simd::lowest<float>, [&](const L& logit, std::size_t at) RUNEBOOK_INLINE {
        logit.if_below(none, L::all(0), simd::sigmoid(logit)).store(out + at);
      });
  double sum = 0;
  double product = 1;  // Its factors lie from 1/2 to 1, so hundreds can share one logarithm.
  for (std::size_t i = 0; i < width; ++i) {
    sum += std::max(x[i], 0.0F);
    product *= std::max(out[i], 1 - out[i]);
    out[i] *= weight;
    if (i % 512 == 511 || i + 1 == width) sum -= std::log(std::exchange(product, 1));
  }
  return sum;
}

/// The loss is minus the targets' weighted `log_probabilities`, up to a constant in k-hot blocks.
class CrossEntropy {
 public:
  explicit CrossEntropy(const Symbols& symbols)
      : symbols_(symbols), ones_(symbols.blocks().size()) {
    for (std::uint32_t i = 0; i < ones_.size(); ++i) {
      block_of_.insert(block_of_.end(), symbols.blocks()[i].width, i);
    }
  }

  /// Returns the loss of a row of logits, and writes its gradient. That lies in a `Grid`, so up to
  /// a register past its end may be zeroed.
  template <class Set>
  RUNEBOOK_INLINE double row(const float* logits, std::span<const Target> targets,
                             float* gradients) {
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
      // A softmax block counts once for each of its ones, so an absent block adds no loss.
      const double weight = is_softmax || block.may_be_absent() ? ones_[i] : total;
      ones_[i] = 0;
      const float* x = logits + block.offset;
      float* out = gradients + block.offset;
      const auto scale = static_cast<float>(weight);
      loss += weight * (is_softmax ? softmax_block<Set>(x, block.width, scale, out)
                                   : sigmoid_block<Set>(x, block.width, scale, out));
    }
    for (const Target& target : targets) {
      for (const Column one : symbols_.targets()[target.symbol]) gradients[one] -= target.weight;
    }
    return loss;
  }

  /// Does the same for one step of a chain, whose softmax spans the columns that can follow
  /// `prefix`.
  template <class Set>
  RUNEBOOK_INLINE double step(std::size_t index, ChainTree::Node prefix, const float* logits,
                              std::span<const Target> targets, float* gradients) {
    const Block& block = symbols_.blocks()[index];
    const std::span<const Column> open = symbols_.tree().next(prefix);
    double loss = 0;
    float total = 0;
    for (const Target& target : targets) total += target.weight;
    if (open.size() == block.width) {
      loss = total * softmax_block<Set>(logits + block.offset, block.width, total,
                                        gradients + block.offset);
    } else {
      open_logits_.resize(open.size() + simd::cache_line);
      for (std::size_t i = 0; i < open.size(); ++i)
        open_logits_[i] = logits[block.offset + open[i]];
      loss =
          total * softmax_block<Set>(open_logits_.data(), open.size(), total, open_logits_.data());
      std::fill_n(gradients + block.offset, block.width, 0.0F);
      for (std::size_t i = 0; i < open.size(); ++i)
        gradients[block.offset + open[i]] = open_logits_[i];
    }
    for (const Target& target : targets) {
      const Column one = symbols_.targets()[target.symbol][index];
      loss -= double{target.weight} * logits[one];
      gradients[one] -= target.weight;
    }
    return loss;
  }

 private:
  const Symbols& symbols_;
  std::vector<double> ones_;  ///< The sum of the targets' weights in each block.
  std::vector<std::uint32_t> block_of_;
  std::vector<float> open_logits_;
};

}  // namespace runebook::detail
