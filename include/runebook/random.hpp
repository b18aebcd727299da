// Seeded random numbers that do not depend on the standard library's distributions.
//
//     runebook::Random random(7);
//     const double noise = 0.2 * random.normal();
#pragma once

#include <numbers>

#include "runebook/base/common.hpp"

namespace runebook {

/// SplitMix64. Its output is hashed, so the first draws of neighbouring seeds are unrelated.
class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) noexcept : state_(mix(seed)) {}

  /// Spreads every bit of `value` over the whole result.
  static constexpr std::uint64_t mix(std::uint64_t value) noexcept {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
    return value ^ (value >> 31);
  }

  constexpr std::uint64_t next() noexcept { return mix(state_ += 0x9E3779B97F4A7C15); }

  /// Draws uniformly from [0, 1).
  constexpr double uniform() noexcept { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// Draws uniformly from [0, bound), for a positive bound.
  constexpr std::size_t below(std::size_t bound) noexcept {
    return static_cast<std::size_t>(next() % bound);
  }

  /// Draws from the standard normal distribution, by the Box-Muller transform.
  double normal() noexcept {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Draws from the exponential distribution with a mean of 1. The result is never 0.
  double exponential() noexcept {
    return -std::log((static_cast<double>(next() >> 12) + 0.5) * 0x1p-52);
  }

  /// Draws an index in proportion to `weights`, which are non-negative and not all zero.
  std::size_t pick(std::span<const double> weights) noexcept {
    double total = 0;
    for (const double weight : weights) total += weight;
    return pick(weights, total);
  }

  /// Does the same, given the sum of the weights.
  std::size_t pick(std::span<const double> weights, double total) noexcept {
    double left = uniform() * total;
    std::size_t picked = 0;
    for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
      if (weights[i] > 0) picked = i;  // Rounding must never land on a zero weight.
      left -= weights[i];
    }
    return picked;
  }

  template <class T>
  void shuffle(std::span<T> items) noexcept {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace runebook
