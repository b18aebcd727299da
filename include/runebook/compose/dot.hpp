// The one dot product behind every length and score.
#pragma once

#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

/// Gives the same bits on every machine. A product of floats is exact as a double, so a fused
/// multiply-add changes nothing, and the order of the additions is fixed.
inline double exact_dot(std::span<const float> a, std::span<const float> b) {
  return simd::dispatch([=](auto) RUNEBOOK_INLINE {
    constexpr std::size_t lanes = 16;
    std::array<double, lanes> sums{};
    std::size_t at = 0;
    for (; at + lanes <= a.size(); at += lanes) {
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < lanes; ++i) sums[i] += double{a[at + i]} * double{b[at + i]};
    }
    double total = 0;
    for (; at < a.size(); ++at) total += double{a[at]} * double{b[at]};
    for (const double sum : sums) total += sum;
    return total;
  });
}

}  // namespace runebook::detail
