// Floating-point helpers that stay correct under -ffast-math. That flag lets the compiler assume
// that no value is infinite or NaN, so these tests read the bits, and no search uses an infinity.
#pragma once

#include "runebook/base/common.hpp"

namespace runebook::detail {

/// Returns `value`, and keeps the compiler from merging its computation with the next operation.
template <class T>
T opaque(T value) {
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || __FINITE_MATH_ONLY__
  const volatile T stored = value;
  return stored;
#else
  return value;
#endif
}

inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7FF} << 52;
inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

inline std::uint64_t bits_of(double value) { return opaque(std::bit_cast<std::uint64_t>(value)); }
inline bool is_finite(double value) { return (bits_of(value) & ~sign_bit) < infinity_bits; }
inline bool is_nan(double value) { return (bits_of(value) & ~sign_bit) > infinity_bits; }
/// Tests for minus infinity, which as a logit rules a column out.
inline bool is_mask(double value) { return bits_of(value) == (sign_bit | infinity_bits); }
inline bool is_positive(double value) { return is_finite(value) && value > 0; }
inline bool is_within(double value, double least, double most) {
  return is_finite(value) && value >= least && value <= most;
}

template <class Float>
Float minus_infinity() {
  return static_cast<Float>(std::bit_cast<double>(opaque(sign_bit | infinity_bits)));
}

/// Scores are scaled down to this magnitude, so that no sum of them overflows.
inline constexpr double largest_score = 0x1p950;
/// The score that stands for a logit of minus infinity. A sum that includes it stays below
/// `least_possible`, and every other sum stays above.
inline constexpr double impossible = -0x1p1000;
inline constexpr double least_possible = impossible / 2;

/// Computes exp(difference / temperature) for a difference of scores that is at most 0.
inline double relative_weight(double difference, double temperature) {
  constexpr double underflow = -745;
  if (difference <= std::max(underflow * temperature, least_possible)) return 0;
  return std::exp(difference / temperature);
}

/// Brings a positive temperature into the range in which a softmax cannot overflow.
inline double bounded_temperature(double temperature) {
  return std::clamp(temperature, std::numeric_limits<double>::min(), largest_score);
}

}  // namespace runebook::detail
