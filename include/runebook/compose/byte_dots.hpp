// Dot products of sparse queries with a tile of rows, in bytes. Exact on every instruction set.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

inline constexpr std::size_t tile_rows = 64;
inline constexpr std::size_t quad_columns = 4;

/// Four neighbouring columns of a tile, row after row.
struct alignas(simd::cache_line) Quad {
  std::array<std::uint8_t, tile_rows * quad_columns> cells;
};

/// Four neighbouring values of a query.
struct Term {
  /// AVX2 adds two products in 16 bits, and 2 * 255 * 63 just fits.
  static constexpr int most = 63;

  std::uint32_t quad;
  std::array<std::int8_t, quad_columns> values;
};

/// Queries whose terms are on the same quads.
template <std::size_t N>
using TermGroup = std::array<std::span<const Term>, N>;

using TileDots = std::array<std::int32_t, tile_rows>;

inline void byte_dots(simd::Portable, const Quad* tile, std::span<const Term> terms,
                      TileDots& dots) {
  // A sum for each cell and runs of fixed length are what compilers vectorise at -O2.
  constexpr std::size_t run = 16;
  std::array<std::int32_t, tile_rows * quad_columns> sums{};
  for (const Term& term : terms) {
    std::array<std::int16_t, run> values;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers.
    for (std::size_t i = 0; i < run; ++i) values[i] = term.values[i % quad_columns];
    const auto& cells = tile[term.quad].cells;
    for (std::size_t at = 0; at < cells.size(); at += run) {
      for (std::size_t i = 0; i < run; ++i) {
        sums[at + i] += static_cast<std::int16_t>(cells[at + i] * values[i]);
      }
    }
  }
  for (std::size_t row = 0; row < tile_rows; ++row) {
    dots[row] = sums[4 * row] + sums[4 * row + 1] + sums[4 * row + 2] + sums[4 * row + 3];
  }
}

#ifdef RUNEBOOK_X86

RUNEBOOK_AVX2 inline void byte_dots(simd::Avx2, const Quad* tile, std::span<const Term> terms,
                                    TileDots& dots) {
  constexpr std::size_t registers = sizeof(Quad) / sizeof(__m256i);
  __m256i sums[registers] = {};
  for (const Term& term : terms) {
    const __m256i values = _mm256_set1_epi32(std::bit_cast<int>(term.values));
    const auto* cells = reinterpret_cast<const __m256i*>(&tile[term.quad]);
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < registers; ++i) {
      const __m256i halves = _mm256_maddubs_epi16(_mm256_load_si256(cells + i), values);
      sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(halves, _mm256_set1_epi16(1)));
    }
  }
  RUNEBOOK_UNROLL
  for (std::size_t i = 0; i < registers; ++i) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(dots.data()) + i, sums[i]);
  }
}

/// Loads take longer than the arithmetic here, so the queries share them.
template <std::size_t N>
RUNEBOOK_AVX512 void group_dots(simd::Avx512, const Quad* tile, const TermGroup<N>& group,
                                std::array<TileDots, N>& dots) {
  constexpr std::size_t registers = sizeof(Quad) / sizeof(__m512i);
  __m512i sums[N * registers] = {};
  for (std::size_t term = 0; term < group[0].size(); ++term) {
    const auto* cells = reinterpret_cast<const __m512i*>(&tile[group[0][term].quad]);
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < N * registers; ++i) {
      const int values = std::bit_cast<int>(group[i / registers][term].values);
      sums[i] = _mm512_dpbusd_epi32(sums[i], _mm512_load_si512(cells + i % registers),
                                    _mm512_set1_epi32(values));
    }
  }
  RUNEBOOK_UNROLL
  for (std::size_t i = 0; i < N * registers; ++i) {
    auto* out = reinterpret_cast<__m512i*>(dots[i / registers].data());
    _mm512_storeu_si512(out + i % registers, sums[i]);
  }
}

#endif

template <class Set, std::size_t N>
RUNEBOOK_INLINE inline void group_dots(Set set, const Quad* tile, const TermGroup<N>& group,
                                       std::array<TileDots, N>& dots) {
  for (std::size_t i = 0; i < N; ++i) byte_dots(set, tile, group[i], dots[i]);
}

}  // namespace runebook::detail
