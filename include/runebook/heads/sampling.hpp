// The options that shape a random draw from a distribution over ids.
//
//     const auto drawn = head.sample(states, random, {.temperature = 0.8, .top_p = 0.9});
#pragma once

#include "runebook/base/error.hpp"
#include "runebook/base/numeric.hpp"

namespace runebook {

/// The three apply in this order, and to whole ids, as they would to a softmax over the alphabet.
struct Sampling {
  /// Log-probabilities are divided by this.
  double temperature = 1;
  /// Keep only this many of the likeliest ids, or all for 0. Of equally likely ids, lower ones
  /// stay.
  std::size_t top_k = 0;
  /// Keep the fewest of the likeliest ids that have this share of the probability.
  double top_p = 1;

  void check() const {
    if (!detail::is_positive(temperature)) {
      detail::fail<ConfigError>("the temperature must be positive and finite, not {}", temperature);
    }
    if (!detail::is_positive(top_p) || top_p > 1) {
      detail::fail<ConfigError>("top-p must be above 0 and at most 1, not {}", top_p);
    }
  }
};

}  // namespace runebook
