// A register of floats for each instruction set. Eigen fixes its own set at compile time, which at
// plain -O2 is SSE2, so the trainer's inner loops are written over these instead.
#pragma once

#include <Eigen/Core>

#include <cstddef>
#include <initializer_list>

#include "runebook/base/compiler.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::train::kernel {

/// The portable set defines the operations; the others only do them faster.
template <class Set>
struct Lanes {
  static constexpr std::size_t width = 4;
  /// The rows of a matrix product whose sums fit in registers, two registers a row.
  static constexpr std::size_t tile_rows = 4;
  Eigen::Array4f v;

  static Lanes all(float x) { return {Eigen::Array4f::Constant(x)}; }
  static Lanes load(const float* from) { return {Eigen::Array4f::Map(from)}; }
  void store(float* to) const { Eigen::Array4f::Map(to) = v; }
  [[nodiscard]] Lanes times_plus(const Lanes& b, const Lanes& c) const { return {v * b.v + c.v}; }
  [[nodiscard]] Lanes max(const Lanes& b) const { return {v.max(b.v)}; }
  [[nodiscard]] Lanes min(const Lanes& b) const { return {v.min(b.v)}; }
  [[nodiscard]] Lanes sqrt() const { return {v.sqrt()}; }
  /// The first `count` lanes, and `fill` in any others.
  [[nodiscard]] Lanes first(std::size_t count, float fill) const {
    Lanes kept = *this;
    for (std::size_t i = count; i < width; ++i) kept.v[static_cast<Eigen::Index>(i)] = fill;
    return kept;
  }
  [[nodiscard]] float sum() const { return v.sum(); }
  [[nodiscard]] float largest() const { return v.maxCoeff(); }
};

#ifdef RUNEBOOK_X86

RUNEBOOK_BEGIN_INTRINSICS

template <>
struct Lanes<simd::Avx2> {
  static constexpr std::size_t width = 8;
  static constexpr std::size_t tile_rows = 4;
  __m256 v;

  RUNEBOOK_AVX2 static Lanes all(float x) { return {_mm256_set1_ps(x)}; }
  RUNEBOOK_AVX2 static Lanes load(const float* from) { return {_mm256_loadu_ps(from)}; }
  RUNEBOOK_AVX2 void store(float* to) const { _mm256_storeu_ps(to, v); }
  [[nodiscard]] RUNEBOOK_AVX2 Lanes times_plus(const Lanes& b, const Lanes& c) const {
    return {_mm256_fmadd_ps(v, b.v, c.v)};
  }
  [[nodiscard]] RUNEBOOK_AVX2 Lanes max(const Lanes& b) const { return {_mm256_max_ps(v, b.v)}; }
  [[nodiscard]] RUNEBOOK_AVX2 Lanes min(const Lanes& b) const { return {_mm256_min_ps(v, b.v)}; }
  [[nodiscard]] RUNEBOOK_AVX2 Lanes sqrt() const { return {_mm256_sqrt_ps(v)}; }
  [[nodiscard]] RUNEBOOK_AVX2 Lanes first(std::size_t count, float fill) const {
    const __m256i kept = _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    return {_mm256_blendv_ps(_mm256_set1_ps(fill), v, _mm256_castsi256_ps(kept))};
  }
  [[nodiscard]] RUNEBOOK_AVX2 float sum() const {
    const __m256 halves = v + _mm256_permute2f128_ps(v, v, 1);
    const __m256 pairs = halves + _mm256_permute_ps(halves, 0x4E);
    return _mm256_cvtss_f32(pairs + _mm256_permute_ps(pairs, 0xB1));
  }
  [[nodiscard]] RUNEBOOK_AVX2 float largest() const {
    const Lanes halves = max({_mm256_permute2f128_ps(v, v, 1)});
    const Lanes pairs = halves.max({_mm256_permute_ps(halves.v, 0x4E)});
    return _mm256_cvtss_f32(pairs.max({_mm256_permute_ps(pairs.v, 0xB1)}).v);
  }
  /// Two to the power of whole numbers.
  [[nodiscard]] RUNEBOOK_AVX2 Lanes exp2() const {
    return {_mm256_castsi256_ps(_mm256_slli_epi32(_mm256_cvtps_epi32(v + 127.0F), 23))};
  }
  [[nodiscard]] RUNEBOOK_AVX2 Lanes round() const { return {_mm256_round_ps(v, 0)}; }
};

template <>
struct Lanes<simd::Avx512> {
  static constexpr std::size_t width = 16;
  static constexpr std::size_t tile_rows = 8;
  __m512 v;

  RUNEBOOK_AVX512 static Lanes all(float x) { return {_mm512_set1_ps(x)}; }
  RUNEBOOK_AVX512 static Lanes load(const float* from) { return {_mm512_loadu_ps(from)}; }
  RUNEBOOK_AVX512 void store(float* to) const { _mm512_storeu_ps(to, v); }
  [[nodiscard]] RUNEBOOK_AVX512 Lanes times_plus(const Lanes& b, const Lanes& c) const {
    return {_mm512_fmadd_ps(v, b.v, c.v)};
  }
  [[nodiscard]] RUNEBOOK_AVX512 Lanes max(const Lanes& b) const { return {_mm512_max_ps(v, b.v)}; }
  [[nodiscard]] RUNEBOOK_AVX512 Lanes min(const Lanes& b) const { return {_mm512_min_ps(v, b.v)}; }
  [[nodiscard]] RUNEBOOK_AVX512 Lanes sqrt() const { return {_mm512_sqrt_ps(v)}; }
  [[nodiscard]] RUNEBOOK_AVX512 Lanes first(std::size_t count, float fill) const {
    const auto kept = static_cast<__mmask16>(count >= width ? 0xFFFFU : (1U << count) - 1);
    return {_mm512_mask_blend_ps(kept, _mm512_set1_ps(fill), v)};
  }
  [[nodiscard]] RUNEBOOK_AVX512 float sum() const { return _mm512_reduce_add_ps(v); }
  [[nodiscard]] RUNEBOOK_AVX512 float largest() const { return _mm512_reduce_max_ps(v); }
  [[nodiscard]] RUNEBOOK_AVX512 Lanes exp2() const { return {_mm512_scalef_ps(all(1).v, v)}; }
  [[nodiscard]] RUNEBOOK_AVX512 Lanes round() const { return {_mm512_roundscale_ps(v, 0)}; }
};

RUNEBOOK_END_INTRINSICS
#endif

template <class Set>
RUNEBOOK_INLINE inline Lanes<Set> operator+(const Lanes<Set>& a, const Lanes<Set>& b) {
  return {a.v + b.v};
}
template <class Set>
RUNEBOOK_INLINE inline Lanes<Set> operator-(const Lanes<Set>& a, const Lanes<Set>& b) {
  return {a.v - b.v};
}
template <class Set>
RUNEBOOK_INLINE inline Lanes<Set> operator*(const Lanes<Set>& a, const Lanes<Set>& b) {
  return {a.v * b.v};
}
template <class Set>
RUNEBOOK_INLINE inline Lanes<Set> operator/(const Lanes<Set>& a, const Lanes<Set>& b) {
  return {a.v / b.v};
}

/// e^x for x clamped to [-40, 40], which keeps later products clear of the slow subnormal floats.
template <class L>
RUNEBOOK_INLINE inline L exp(const L& unclamped) {
  const L x = unclamped.max(L::all(-40)).min(L::all(40));
  if constexpr (L::width == 4) {
    return {x.v.exp()};
  } else {
    const L twos = (x * L::all(1.44269504F)).round();
    const L rest = twos.times_plus(L::all(-0.693147181F), x);
    L series = L::all(1.0F / 720);
    RUNEBOOK_UNROLL
    for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
      series = series.times_plus(rest, L::all(term));
    }
    return series * twos.exp2();
  }
}

template <class L>
RUNEBOOK_INLINE inline L sigmoid(const L& x) {
  return L::all(1) / (L::all(1) + exp(L::all(0) - x));
}

template <class L>
RUNEBOOK_INLINE inline L tanh(const L& x) {
  return sigmoid(x + x).times_plus(L::all(2), L::all(-1));
}

}  // namespace runebook::train::kernel
