// Turns the output of a head into a score for each column, such that an id's log-probability is
// a constant plus the scores of its ones.
//
// In a softmax block with k ones, the probability is k! times the product of the k columns', so the
// scores are the logits. Under sigmoids, it is the probability of all zeros times the odds
// p / (1 - p) of each one, so the scores are the log-odds, which again are the logits.
#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/decode/inputs.hpp"
#include "runebook/output/row_buffer.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND struct HeadScorer {
  Head head;
  bool from_logits = true;
  double unit = 1;  ///< The factor by which the logits were scaled, and so the scores are.
  bool with_constant = true;  ///< The constant changes no ranking, so it can be left out.

  /// Replaces logits, or probabilities from 0 to 1, by scores. Returns the constant.
  double to_scores(std::span<const Block> blocks, double* row, std::vector<double>& scratch) const {
    double constant = 0;
    for (const Block& block : blocks) {
      const std::span<double> values(row + block.offset, block.width);
      const bool normalise = with_constant || block.may_be_absent();
      const double shared = head == Head::softmax && !block.is_free()
                                ? score_softmax(values, block.max_ones, normalise, scratch)
                                : score_sigmoids(values, normalise);
      // An absent block is not predicted at all, so only the rows that have it pay its share.
      if (block.may_be_absent()) {
        for (double& value : values) value += shared;
      } else {
        constant += shared;
      }
    }
    return constant;
  }

 private:
  /// A probability of 0 is often an underflow, so it does not rule an id out as a mask does. Its
  /// logarithm counts as less than that of any product of positive probabilities.
  static double log_probability(double p) { return p > 0 ? std::log(p) : -0x1p21; }

  /// These two return the term that all the ids with this block share, if `normalise` is set.
  [[nodiscard]] double score_softmax(std::span<double> values, std::uint32_t draws, bool normalise,
                                     std::vector<double>& scratch) const {
    double shared = 0;
    for (std::uint32_t n = 2; normalise && n <= draws; ++n) shared += unit * std::log(n);
    if (!from_logits) {
      for (double& value : values) value = log_probability(value);
      return shared;
    }
    const bool is_open = simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
      const double largest = simd::largest<Set>(values.data(), values.size());
      if (largest < least_possible) return false;
      fill_cells(values.data(), values.size(), [=](std::size_t i) { return values[i] - largest; });
      return true;
    });
    if (!is_open || !normalise) return 0;
    return shared - draws * simd::softmax_weights(values, unit, scratch).log_sum_exp;
  }

  [[nodiscard]] double score_sigmoids(std::span<double> values, bool normalise) const {
    double all_off = 0;
    for (double& value : values) {
      if (!from_logits) {
        const double off = log_probability(1 - value);
        value = log_probability(value) - off;
        all_off += off;
      } else if (normalise) {
        const double tail = relative_weight(-std::abs(value), unit);
        all_off -= std::max(value, 0.0) + unit * std::log1p(tail);
      }
    }
    return all_off;
  }
};

}  // namespace runebook::detail
