// The operations of portable.hpp and the window of avx2.hpp, for AVX-512 with VBMI2.
#pragma once

#ifdef RUNEBOOK_X86

#include <immintrin.h>

#include "runebook/simd/avx2.hpp"

RUNEBOOK_BEGIN_INTRINSICS

namespace runebook::detail::simd {

struct Avx512 : Avx2 {
  /// The set whose registers are half as wide.
  using Half = Avx2;

  class Window {
   public:
    RUNEBOOK_AVX512 Window(const std::uint8_t* text, std::size_t available)
        : bytes_(available >= 64 ? _mm512_loadu_si512(text)
                                 : _mm512_maskz_loadu_epi8((1ULL << available) - 1, text)) {}

    [[nodiscard]] RUNEBOOK_AVX512 std::uint64_t non_ascii() const {
      return _mm512_movepi8_mask(bytes_);
    }
    [[nodiscard]] RUNEBOOK_AVX512 std::uint64_t at_least(std::uint8_t least) const {
      return _mm512_cmpge_epu8_mask(bytes_, every_byte(least));
    }
    [[nodiscard]] RUNEBOOK_AVX512 std::uint64_t equal(std::uint8_t byte) const {
      return _mm512_cmpeq_epi8_mask(bytes_, every_byte(byte));
    }
    [[nodiscard]] RUNEBOOK_AVX512 std::uint64_t displaced_controls() const {
      const __m512i table = _mm512_broadcast_i32x4(sixteen(displaced_by_nibble));
      return _mm512_cmpeq_epi8_mask(_mm512_shuffle_epi8(table, bytes_), bytes_);
    }

    RUNEBOOK_AVX512 void widen(std::uint32_t* out) const {
      _mm512_storeu_si512(out, _mm512_cvtepu8_epi32(_mm512_castsi512_si128(bytes_)));
      _mm512_storeu_si512(out + 16, _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(bytes_, 1)));
      _mm512_storeu_si512(out + 32, _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(bytes_, 2)));
      _mm512_storeu_si512(out + 48, _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(bytes_, 3)));
    }

    RUNEBOOK_AVX512 void decode(std::uint64_t starts, unsigned longest, std::uint32_t* out) const {
      if (longest < 4) return decode_short(starts, longest, out);
      const __m512i offsets = _mm512_maskz_compress_epi8(starts, _mm512_loadu_si512(ramp.data()));
      decode_sixteen(offsets, 0, out);
      if (std::popcount(starts) <= 16) return;
      decode_sixteen(offsets, 16, out);
      if (std::popcount(starts) <= 32) return;
      decode_sixteen(offsets, 32, out);
      decode_sixteen(offsets, 48, out);
    }

   private:
    static constexpr auto ramp = [] {
      std::array<std::uint8_t, 64> table{};
      for (std::size_t i = 0; i < table.size(); ++i) table[i] = static_cast<std::uint8_t>(i);
      return table;
    }();

    /// Each number from 0 to 63, four times over.
    static constexpr auto fourfold = [] {
      std::array<std::uint32_t, 64> table{};
      for (std::uint32_t i = 0; i < table.size(); ++i) table[i] = i * 0x01010101U;
      return table;
    }();

    static constexpr auto lane_payload = [] {
      std::array<std::uint32_t, 16> table{};
      for (std::size_t i = 0; i < table.size(); ++i) {
        table[i] = std::uint32_t{lead_payload[i]} << 24 | 0x3F3F3FU;
      }
      return table;
    }();

    RUNEBOOK_AVX512 static __m128i sixteen(const std::array<std::uint8_t, 16>& table) {
      return _mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data()));
    }

    /// Characters of up to three bytes fit 16 bits. This packs their first, second and third bytes
    /// into a register each, and computes the low and the high bytes of all the ordinals at once.
    RUNEBOOK_AVX512 void decode_short(std::uint64_t starts, unsigned longest,
                                      std::uint32_t* out) const {
      const __m512i first = _mm512_maskz_compress_epi8(starts, bytes_);
      const __m512i second = _mm512_maskz_compress_epi8(starts << 1, bytes_);
      const __mmask64 is_wide = _mm512_movepi8_mask(first);
      __m512i low =
          _mm512_mask_mov_epi8(first, is_wide, join(0x3F, second, _mm512_slli_epi16(first, 6)));
      __m512i high = _mm512_maskz_mov_epi8(is_wide, _mm512_srli_epi16(first, 2) & every_byte(0x07));
      if (longest == 3) {
        const __m512i third = _mm512_maskz_compress_epi8(starts << 2, bytes_);
        const __mmask64 is_long = _mm512_cmpge_epu8_mask(first, every_byte(0xE0));
        low = _mm512_mask_mov_epi8(low, is_long, join(0x3F, third, _mm512_slli_epi16(second, 6)));
        high = _mm512_mask_mov_epi8(
            high, is_long, join(0x0F, _mm512_srli_epi16(second, 2), _mm512_slli_epi16(first, 4)));
        // From the first byte 0xEE on, ordinals lie 0x800 below code points.
        high = _mm512_mask_sub_epi8(high, _mm512_cmpge_epu8_mask(first, every_byte(0xEE)), high,
                                    every_byte(0x08));
      }
      const auto store = [&](std::size_t at) RUNEBOOK_AVX512 {
        _mm512_storeu_si512(out + at,
                            _mm512_maskz_permutex2var_epi8(0x3333333333333333, low,
                                                           _mm512_loadu_si512(&pairs[at]), high));
      };
      store(0);
      store(16);
      store(32);
      store(48);
    }

    /// Takes the bits of `mask` from one register and the others from another. That drops the bits
    /// which a shift has moved in from a neighbouring byte.
    RUNEBOOK_AVX512 static __m512i join(std::uint8_t mask, __m512i inside, __m512i outside) {
      return _mm512_ternarylogic_epi32(inside, every_byte(mask), outside, 0xE2);
    }

    /// Each lane takes the same byte of two registers.
    static constexpr auto pairs = [] {
      std::array<std::uint32_t, 64> table{};
      for (std::uint32_t i = 0; i < table.size(); ++i) table[i] = i | (64 + i) << 8;
      return table;
    }();

    RUNEBOOK_AVX512 static __m512i every_byte(std::uint8_t byte) {
      return _mm512_set1_epi8(static_cast<char>(byte));
    }

    RUNEBOOK_AVX512 void decode_sixteen(__m512i offsets, std::size_t first,
                                        std::uint32_t* out) const {
      const __m512i start = _mm512_permutexvar_epi8(_mm512_loadu_si512(&fourfold[first]), offsets);
      __m512i lanes = _mm512_permutexvar_epi8(_mm512_add_epi8(start, all(0x00010203)), bytes_);
      const __m512i nibble = _mm512_srli_epi32(lanes, 28);
      const __m512i payloads = _mm512_loadu_si512(lane_payload.data());
      lanes = _mm512_and_si512(lanes, _mm512_permutexvar_epi32(nibble, payloads));
      lanes = _mm512_madd_epi16(_mm512_maddubs_epi16(lanes, all(0x40014001)), all(0x10000001));
      const __m512i shifts = _mm512_cvtepu8_epi32(sixteen(unused_bits));
      lanes = _mm512_srlv_epi32(lanes, _mm512_permutexvar_epi32(nibble, shifts));
      const __mmask16 past_gap = _mm512_cmpgt_epi32_mask(lanes, all(0xD7FF));
      _mm512_storeu_si512(out + first, _mm512_mask_sub_epi32(lanes, past_gap, lanes, all(0x800)));
    }

    __m512i bytes_;
  };

  RUNEBOOK_AVX512 static void store_non_temporal(std::byte* to, const std::byte* from,
                                                 std::size_t lines) {
    for (std::size_t i = 0; i < lines * cache_line; i += cache_line) {
      _mm512_stream_si512(reinterpret_cast<__m512i*>(to + i), _mm512_loadu_si512(from + i));
    }
  }

  RUNEBOOK_AVX512 static void zero(std::byte* to, std::size_t bytes) {
    if (bytes < cache_line) return Portable::zero(to, bytes);
    __m512i zeros = _mm512_setzero_si512();
    asm("" : "+v"(zeros));  // This keeps the compiler from calling memset.
    std::byte* const last = to + bytes - cache_line;
    _mm512_storeu_si512(to, zeros);
    RUNEBOOK_UNROLL
    for (to = next_line(to); to < last; to += cache_line) _mm512_store_si512(to, zeros);
    _mm512_storeu_si512(last, zeros);
  }

  template <std::size_t Bytes>
  RUNEBOOK_AVX512 static void copy(void* to, const void* from) {
    if constexpr (Bytes == 64) {
      _mm512_storeu_si512(to, _mm512_loadu_si512(from));
    } else {
      Avx2::copy<Bytes>(to, from);
    }
  }

  static constexpr bool has_expand(std::size_t cell_bytes) {
    return cell_bytes == 1 || cell_bytes == 4;
  }

  /// Writes `count` cells of one or four bytes: `one` for each set bit. Reads past the last bit by
  /// up to 7 bytes.
  template <class T>
  RUNEBOOK_AVX512 static void expand(const std::uint8_t* bits, std::size_t count,
                                     [[maybe_unused]] T one, T* out) {
    constexpr std::size_t lanes = 64 / sizeof(T);
    const auto next = [&]() RUNEBOOK_AVX512 {
      std::conditional_t<lanes == 64, std::uint64_t, std::uint16_t> mask = 0;
      std::memcpy(&mask, bits, sizeof mask);
      bits += sizeof mask;
      if constexpr (lanes == 64) {
        return _mm512_maskz_mov_epi8(mask, _mm512_set1_epi8(1));
      } else {
        return _mm512_maskz_mov_epi32(mask, all(std::bit_cast<std::uint32_t>(one)));
      }
    };
    for (; count > lanes; count -= lanes, out += lanes) _mm512_storeu_si512(out, next());
    _mm512_mask_storeu_epi8(out, ~std::uint64_t{0} >> (64 - count * sizeof(T)), next());
  }

  /// Loads take longer than the arithmetic here, so the queries share them.
  template <std::size_t N>
  RUNEBOOK_AVX512 static void byte_dots(const Quad* tile, const TermGroup<N>& queries,
                                        std::array<TileDots, N>& dots) {
    constexpr std::size_t registers = sizeof(Quad) / sizeof(__m512i);
    __m512i sums[N * registers] = {};
    for (std::size_t term = 0; term < queries[0].size(); ++term) {
      const auto* cells = reinterpret_cast<const __m512i*>(&tile[queries[0][term].quad]);
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < N * registers; ++i) {
        const auto values = std::bit_cast<std::uint32_t>(queries[i / registers][term].values);
        sums[i] =
            _mm512_dpbusd_epi32(sums[i], _mm512_load_si512(cells + i % registers), all(values));
      }
    }
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < N * registers; ++i)
      _mm512_storeu_si512(&dots[i / registers][16 * (i % registers)], sums[i]);
  }

  struct Bytes {
    static constexpr std::size_t width = 64;
    __m512i v;

    RUNEBOOK_AVX512 static Bytes all(std::uint8_t x) {
      return {_mm512_set1_epi8(static_cast<char>(x))};
    }
    RUNEBOOK_AVX512 static Bytes load(const std::uint8_t* from) {
      return {_mm512_loadu_si512(from)};
    }
    RUNEBOOK_AVX512 void store(std::uint8_t* to) const { _mm512_storeu_si512(to, v); }
    [[nodiscard]] RUNEBOOK_AVX512 Bytes plus(const Bytes& b) const {
      return {_mm512_adds_epu8(v, b.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX512 Bytes min(const Bytes& b) const {
      return {_mm512_min_epu8(v, b.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX512 std::uint64_t at_most(const Bytes& b) const {
      return _mm512_cmpge_epu8_mask(b.v, v);
    }
  };

  struct Floats {
    using Scalar = float;
    static constexpr std::size_t width = 16;
    static constexpr std::size_t product_rows = 8;
    __m512 v;

    RUNEBOOK_AVX512 static Floats all(float x) { return {_mm512_set1_ps(x)}; }
    RUNEBOOK_AVX512 static Floats load(const float* from) { return {_mm512_loadu_ps(from)}; }
    RUNEBOOK_AVX512 static Floats load_first(const float* from, std::size_t count, float fill) {
      return {_mm512_mask_loadu_ps(all(fill).v, first_lanes(count), from)};
    }
    RUNEBOOK_AVX512 void store(float* to) const { _mm512_storeu_ps(to, v); }

    [[nodiscard]] RUNEBOOK_AVX512 Floats times_plus(const Floats& b, const Floats& c) const {
      return {_mm512_fmadd_ps(v, b.v, c.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX512 Floats sqrt() const { return {_mm512_sqrt_ps(v)}; }
    [[nodiscard]] RUNEBOOK_AVX512 Floats max(const Floats& b) const {
      return {_mm512_max_ps(v, b.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX512 Floats larger_magnitude(const Floats& b) const {
      const __m512i unsign = Avx512::all(0x7FFFFFFF);
      return {_mm512_castsi512_ps(
          _mm512_max_epi32(_mm512_castps_si512(v), _mm512_castps_si512(b.v) & unsign))};
    }
    [[nodiscard]] RUNEBOOK_AVX512 Floats if_below(const Floats& limit, const Floats& yes,
                                                  const Floats& no) const {
      return {_mm512_mask_blend_ps(_mm512_cmp_ps_mask(v, limit.v, _CMP_LT_OQ), no.v, yes.v)};
    }
    template <Is How>
    [[nodiscard]] RUNEBOOK_AVX512 std::uint64_t where(const Floats& b) const {
      return _mm512_cmp_ps_mask(v, b.v, How == Is::equal ? _CMP_EQ_OQ : _CMP_GE_OQ);
    }
    [[nodiscard]] RUNEBOOK_AVX512 Floats round() const { return {_mm512_roundscale_ps(v, 0)}; }
    [[nodiscard]] RUNEBOOK_AVX512 Floats exp2() const { return {_mm512_scalef_ps(all(1).v, v)}; }
    template <std::size_t Bytes>
    [[nodiscard]] RUNEBOOK_AVX512 Floats swapped() const {
      if constexpr (Bytes >= 16) return {_mm512_shuffle_f32x4(v, v, Bytes == 32 ? 0x4E : 0xB1)};
      return {_mm512_shuffle_ps(v, v, Bytes == 8 ? 0x4E : 0xB1)};
    }
  };

  template <class T>
  using Lanes = std::conditional_t<std::is_same_v<T, float>, Floats, Avx2::Lanes<T>>;

 private:
  RUNEBOOK_AVX512 static __m512i all(std::uint32_t value) {
    return _mm512_set1_epi32(static_cast<int>(value));
  }
  RUNEBOOK_AVX512 static __mmask16 first_lanes(std::size_t count) {
    return static_cast<__mmask16>(
        _bzhi_u32(0xFFFF, static_cast<unsigned>(std::min<std::size_t>(count, 16))));
  }
};

}  // namespace runebook::detail::simd

RUNEBOOK_END_INTRINSICS

#endif
