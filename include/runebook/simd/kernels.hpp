// Loops and functions that are written once over the `Lanes` of any instruction set.
#pragma once

#include <numbers>

#include "runebook/base/numeric.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail::simd {

template <class Set, class T = float>
using Lanes = typename Set::template Lanes<T>;

/// The registers of every set but the portable one wrap a vector type with built-in arithmetic.
template <class L>
concept BuiltInVector = requires(const L& a) {
  a.v + a.v;
};

template <BuiltInVector L>
RUNEBOOK_INLINE inline L operator+(const L& a, const L& b) {
  return {a.v + b.v};
}
template <BuiltInVector L>
RUNEBOOK_INLINE inline L operator-(const L& a, const L& b) {
  return {a.v - b.v};
}
template <BuiltInVector L>
RUNEBOOK_INLINE inline L operator*(const L& a, const L& b) {
  return {a.v * b.v};
}
template <BuiltInVector L>
RUNEBOOK_INLINE inline L operator/(const L& a, const L& b) {
  return {a.v / b.v};
}

enum class Reduction { sum, largest, magnitude };

/// Combines all the lanes of a register.
template <Reduction How, class L, std::size_t Bytes = sizeof(L) / 2>
RUNEBOOK_INLINE inline typename L::Scalar reduce(const L& lanes) {
  if constexpr (Bytes < sizeof(typename L::Scalar)) {
    return lanes.v[0];
  } else if constexpr (How == Reduction::sum) {
    return reduce<How, L, Bytes / 2>(lanes + lanes.template swapped<Bytes>());
  } else if constexpr (How == Reduction::largest) {
    return reduce<How, L, Bytes / 2>(lanes.max(lanes.template swapped<Bytes>()));
  } else {
    return reduce<How, L, Bytes / 2>(lanes.larger_magnitude(lanes.template swapped<Bytes>()));
  }
}

/// Calls `visit(lanes, at)` for each register of `values`. The last one is filled up with `fill`.
template <class Set, class T, class Visit>
RUNEBOOK_INLINE inline void for_each_register(const T* values, std::size_t count, T fill,
                                              const Visit& visit) {
  using L = Lanes<Set, T>;
  std::size_t at = 0;
  for (; at + L::width <= count; at += L::width) visit(L::load(values + at), at);
  if (at < count) visit(L::load_first(values + at, count - at, fill), at);
}

/// Does the same for work that may see a value twice. The last register overlaps the one before it,
/// which is quicker than a masked load.
template <class Set, class T, class Visit>
RUNEBOOK_INLINE inline void for_each_overlapping(const T* values, std::size_t count, T fill,
                                                 const Visit& visit) {
  using L = Lanes<Set, T>;
  if (count < L::width) return visit(L::load_first(values, count, fill), 0);
  const std::size_t last = count - L::width;
  visit(L::load(values + last), last);
  for (std::size_t at = 0; at < last; at += L::width) visit(L::load(values + at), at);
}

/// Returns the largest absolute value, which is not finite if any value is not. For doubles it may
/// be up to a millionth too large.
template <class Set, class T>
RUNEBOOK_INLINE inline T magnitude(const T* values, std::size_t count) {
  using L = Lanes<Set, T>;
  L largest = L::all(0);
  for (; BuiltInVector<L> && count >= 5 * L::width; count -= 4 * L::width) {
    RUNEBOOK_UNROLL
    for (int i = 0; i < 4; ++i, values += L::width)
      largest = largest.larger_magnitude(L::load(values));
  }
  for_each_overlapping<Set>(values, count, T{0}, [&](const L& x, std::size_t) RUNEBOOK_INLINE {
    largest = largest.larger_magnitude(x);
  });
  return reduce<Reduction::magnitude>(largest);
}

template <class T>
T magnitude(const T* values, std::size_t count) {
  return dispatch([=]<class Set>(Set) RUNEBOOK_INLINE { return magnitude<Set>(values, count); });
}

template <class Set, class T>
RUNEBOOK_INLINE inline T largest(const T* values, std::size_t count) {
  using L = Lanes<Set, T>;
  L most = L::all(lowest<T>);
  for_each_overlapping<Set>(values, count, lowest<T>,
                            [&](const L& x, std::size_t) RUNEBOOK_INLINE { most = most.max(x); });
  return reduce<Reduction::largest>(most);
}

/// Computes e^x for x up to 40. Floats stop at e^-40, which keeps later products clear of the slow
/// subnormal numbers. Doubles become 0 below e^-708.
template <class L>
RUNEBOOK_INLINE inline L exp(const L& exponent) {
  using T = typename L::Scalar;
  constexpr bool is_float = sizeof(T) == 4;
  const L least = L::all(is_float ? -40 : -708);
  const L x = exponent.max(least);
  // e^x is 2^n e^r for a small r. The logarithm of 2 has two parts, so that r is precise.
  const L n = (x * L::all(std::numbers::log2e_v<T>)).round();
  L r = n.times_plus(L::all(is_float ? -std::numbers::ln2_v<T> : T{-0.693145751953125}), x);
  if constexpr (!is_float) r = n.times_plus(L::all(-1.4286068203094173e-6), r);
  constexpr auto taylor = [] {
    std::array<T, is_float ? 7 : 13> terms{1};
    for (std::size_t i = 1; i < terms.size(); ++i) terms[i] = terms[i - 1] / static_cast<T>(i);
    return terms;
  }();
  L series = L::all(taylor.back());
  RUNEBOOK_UNROLL
  for (std::size_t i = 2; i <= taylor.size(); ++i)
    series = series.times_plus(r, L::all(taylor[taylor.size() - i]));
  const L power = series * n.exp2();
  return is_float ? power : exponent.if_below(least, L::all(0), power);
}

template <class L>
RUNEBOOK_INLINE inline L sigmoid(const L& x) {
  return L::all(1) / (L::all(1) + exp(L::all(0) - x.max(L::all(-40))));
}

template <class L>
RUNEBOOK_INLINE inline L tanh(const L& x) {
  return sigmoid(x + x).times_plus(L::all(2), L::all(-1));
}

/// The denominator of a softmax.
struct Normaliser {
  double sum;          ///< Dividing the weights by this gives the probabilities.
  double log_sum_exp;  ///< It is on the scale of the scores.
};

/// The library's one softmax. It writes exp((score - largest) / temperature) for each score, and
/// zeros up to the end of the last register, for which `weights` must have room.
template <class Set, class T>
RUNEBOOK_INLINE inline Normaliser softmax_weights(const T* scores, std::size_t count, T temperature,
                                                  T* weights) {
  using L = Lanes<Set, T>;
  const T most = largest<Set>(scores, count);
  const L floor =
      L::all(most - 800 * temperature);  // Lower scores weigh nothing, and could overflow.
  const L inverse = L::all(1 / temperature);
  L sums = L::all(0);
  for_each_register<Set>(scores, count, lowest<T>, [&](const L& x, std::size_t at) RUNEBOOK_INLINE {
    const L weight = x.if_below(floor, L::all(0), exp((x.max(floor) - L::all(most)) * inverse));
    weight.store(weights + at);
    sums = sums + weight;
  });
  const T sum = reduce<Reduction::sum>(sums);
  return {sum, double{most} + temperature * std::log(sum)};
}

/// Does the same for any positive temperature, into a vector. If every score is `impossible`, so is
/// the log-sum-exp, and the weights are 0.
inline Normaliser softmax_weights(std::span<const double> scores, double temperature,
                                  std::vector<double>& weights) {
  weights.resize(scores.size() + cache_line / sizeof(double));
  const Normaliser result = dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    return softmax_weights<Set>(scores.data(), scores.size(), bounded_temperature(temperature),
                                weights.data());
  });
  weights.resize(scores.size());
  if (result.log_sum_exp > least_possible) return result;
  weights.assign(scores.size(), 0);
  return {1, impossible};
}

}  // namespace runebook::detail::simd
