// Turns the output of a head into a score for each column, such that an id's log-probability is
// a constant plus the scores of its ones.
#pragma once

#include <Eigen/Core>

#include <cmath>
#include <concepts>
#include <limits>
#include <span>

#include "runebook/codes/generator.hpp"
#include "runebook/decode/inputs.hpp"

namespace runebook::detail {

/// Logits are clamped to this, so that no sum of them overflows.
inline constexpr float largest_logit = 1e30F;

/// Replaces finite logits, or probabilities from 0 to 1, by scores. Returns the constant.
/// A template, so that only programs with heads pay for compiling these expressions.
template <std::same_as<float> Float>
double to_scores(std::span<const Block> blocks, Head head, bool are_logits, Float* row) {
  constexpr float least = std::numeric_limits<float>::min();  // Stands in for a probability of 0.
  double constant = 0;
  for (const Block& block : blocks) {
    Eigen::Map<Eigen::ArrayX<Float>> x(row + block.offset, block.width);
    if (head == Head::softmax && !block.is_free()) {
      if (are_logits) {
        x -= x.maxCoeff();
        x -= std::log(x.max(-80.0F).exp().sum());
      } else {
        x = x.max(least).log();
      }
      for (std::uint32_t draws = 2; draws <= block.max_ones; ++draws) constant += std::log(draws);
      continue;
    }
    float all_off = 0;
    if (are_logits) {
      all_off = -(x.max(0.0F) + (-x.abs()).max(-80.0F).exp().log1p()).sum();
    } else {
      // A float cannot say how close to 1 it is, so certainty counts as its nearest neighbour.
      const auto off = (1 - x).max(std::numeric_limits<float>::epsilon() / 4).log();
      all_off = off.sum();
      x = x.max(least).log() - off;
    }
    // An absent block is not predicted at all, so only rows that have it pay for its zeros.
    if (block.may_be_absent()) {
      x += all_off;
    } else {
      constant += all_off;
    }
  }
  return constant;
}

}  // namespace runebook::detail
