// The operations of portable.hpp for AVX2.
#pragma once

#include "runebook/base/compiler.hpp"

#ifdef RUNEBOOK_X86

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runebook/simd/portable.hpp"
#include "runebook/simd/utf8_lanes.hpp"

namespace runebook::simd {

struct Avx2 : Portable {
  static constexpr bool has_window = true;

  /// 64 bytes of text, zero past its end. Masks have a bit for each byte.
  class Window {
   public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the copy serves only the last window.
    RUNEBOOK_AVX2 Window(const std::uint8_t* text, std::size_t available) : bytes_(text) {
      if (available < copy_.size()) {
        copy_.fill(0);
        std::memcpy(copy_.data(), text, available);
        bytes_ = copy_.data();
      }
      low_ = load(bytes_);
      high_ = load(bytes_ + 32);
    }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t non_ascii() const { return mask(low_, high_); }

    /// Bytes from `least` up, for `least` of 0x80 or more.
    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t at_least(std::uint8_t least) const {
      const __m256i step = _mm256_set1_epi8(static_cast<char>(least - 0x80));
      return mask(_mm256_subs_epu8(low_, step), _mm256_subs_epu8(high_, step));
    }

    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t equal(std::uint8_t byte) const {
      const __m256i wanted = _mm256_set1_epi8(static_cast<char>(byte));
      return mask(_mm256_cmpeq_epi8(low_, wanted), _mm256_cmpeq_epi8(high_, wanted));
    }

    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t displaced_controls() const {
      const __m256i table = both_halves(displaced_by_nibble.data());
      return mask(_mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, low_), low_),
                  _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table, high_), high_));
    }

    /// Writes every byte as a 32-bit value.
    RUNEBOOK_AVX2 void widen(std::uint32_t* out) const {
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < 64; i += 8) {
        const __m128i eight = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes_ + i));
        store(out + i, _mm256_cvtepu8_epi32(eight));
      }
    }

    /// Writes the ordinals of the well-formed characters at `starts`. May write 64 values.
    RUNEBOOK_AVX2 void decode(std::uint64_t starts, std::uint32_t* out) const {
      const __m256i payloads = both_halves(lead_payload.data());
      const __m256i shifts = both_halves(unused_bits.data());
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < 64; i += 8) {
        const auto eight = static_cast<std::uint8_t>(starts >> i);
        __m256i lanes = _mm256_shuffle_epi8(both_halves(bytes_ + i), load(gathers[eight].data()));
        // The set top bits make the shuffles below write zero to a lane's other three bytes.
        const __m256i nibble = _mm256_or_si256(_mm256_srli_epi32(lanes, 28), all(0x80808000));
        const __m256i keep = _mm256_slli_epi32(_mm256_shuffle_epi8(payloads, nibble), 24);
        lanes = _mm256_and_si256(lanes, _mm256_or_si256(keep, all(0x003F3F3F)));
        lanes = _mm256_madd_epi16(_mm256_maddubs_epi16(lanes, all(0x40014001)), all(0x10000001));
        lanes = _mm256_srlv_epi32(lanes, _mm256_shuffle_epi8(shifts, nibble));
        const __m256i gap = _mm256_and_si256(_mm256_cmpgt_epi32(lanes, all(0xD7FF)), all(0x800));
        store(out, _mm256_sub_epi32(lanes, gap));
        out += std::popcount(eight);
      }
    }

   private:
    /// For each pattern of starts in eight bytes, the shuffle that gives every character a lane.
    static constexpr auto gathers = [] {
      std::array<std::array<std::uint32_t, 8>, 256> table{};
      for (unsigned pattern = 0; pattern < table.size(); ++pattern) {
        std::uint32_t* lane = table[pattern].data();
        for (unsigned left = pattern; left != 0; left &= left - 1) {
          *lane++ = 0x00010203U + 0x01010101U * static_cast<unsigned>(std::countr_zero(left));
        }
      }
      return table;
    }();

    RUNEBOOK_AVX2 static std::uint64_t mask(__m256i low, __m256i high) {
      return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
             static_cast<std::uint64_t>(_mm256_movemask_epi8(high)) << 32;
    }
    RUNEBOOK_AVX2 static __m256i both_halves(const std::uint8_t* sixteen) {
      return _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(sixteen)));
    }

    __m256i low_;
    __m256i high_;
    const std::uint8_t* bytes_;
    std::array<std::uint8_t, 72> copy_;  // `decode` loads 16 bytes from offset 56.
  };

  RUNEBOOK_AVX2 static void stream_lines(std::byte* to, const std::byte* from, std::size_t lines) {
    for (std::size_t i = 0; i < lines * cache_line; i += cache_line) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i), load(from + i));
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i + 32), load(from + i + 32));
    }
  }

  RUNEBOOK_AVX2 static void zero(std::byte* to, std::size_t bytes) {
    if (bytes < cache_line) return Portable::zero(to, bytes);
    __m256i zeros = _mm256_setzero_si256();
    asm("" : "+x"(zeros));  // Or the compiler turns the loop back into memset.
    std::byte* const last = to + bytes - cache_line;
    const auto zero_line = [zeros](std::byte* line) RUNEBOOK_AVX2 {
      store(line, zeros);
      store(line + 32, zeros);
    };
    zero_line(to);
    for (to = next_line(to); to < last; to += cache_line) zero_line(to);
    zero_line(last);
  }

  template <std::size_t Bytes>
  RUNEBOOK_AVX2 static void copy(void* to, const void* from) {
    if constexpr (Bytes < 32) {
      std::memcpy(to, from, Bytes);
    } else {
      store(to, load(from));
      copy<Bytes - 32>(static_cast<std::byte*>(to) + 32, static_cast<const std::byte*>(from) + 32);
    }
  }

  static void fence() { _mm_sfence(); }

  RUNEBOOK_AVX2 static float magnitude(const float* values, std::size_t count) {
    if (count < 8) return Portable::magnitude(values, count);
    const __m256i unsign = all(0x7FFFFFFF);
    __m256i largest = _mm256_and_si256(load(values + count - 8), unsign);
    for (std::size_t i = 0; i + 8 < count; i += 8) {
      largest = _mm256_max_epi32(largest, _mm256_and_si256(load(values + i), unsign));
    }
    __m128i half =
        _mm_max_epi32(_mm256_castsi256_si128(largest), _mm256_extracti128_si256(largest, 1));
    half = _mm_max_epi32(half, _mm_shuffle_epi32(half, 0x4E));
    half = _mm_max_epi32(half, _mm_shuffle_epi32(half, 0xB1));
    return std::bit_cast<float>(_mm_cvtsi128_si32(half));
  }

  RUNEBOOK_AVX2 static float largest_below(const float* values, std::size_t count, float limit) {
    if (count < 8) return Portable::largest_below(values, count, limit);
    __m256 largest = below(values + count - 8, limit);
    for (std::size_t i = 0; i + 8 < count; i += 8) {
      largest = _mm256_max_ps(largest, below(values + i, limit));
    }
    return largest_lane(largest);
  }

  RUNEBOOK_AVX2 static std::uint64_t equal(const float* values, std::size_t count, float wanted) {
    if (count < 8) return Portable::equal(values, count, wanted);
    std::uint64_t mask = equal_eight(values + count - 8, wanted) << (count - 8);
    for (std::size_t i = 0; i + 8 < count; i += 8) mask |= equal_eight(values + i, wanted) << i;
    return mask;
  }

  class Sums {
   public:
    static constexpr std::size_t lanes = 8;

    RUNEBOOK_AVX2 Sums() : sums_(_mm256_setzero_ps()) {}
    RUNEBOOK_AVX2 void add(const float* values) {
      sums_ = _mm256_add_ps(sums_, _mm256_loadu_ps(values));
    }
    RUNEBOOK_AVX2 void scale(float factor) { sums_ = _mm256_mul_ps(sums_, _mm256_set1_ps(factor)); }
    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t above(const float* bars) const {
      return lane_mask(_mm256_cmp_ps(sums_, _mm256_loadu_ps(bars), _CMP_GT_OQ));
    }
    RUNEBOOK_AVX2 void store(float* out) const { _mm256_storeu_ps(out, sums_); }

   private:
    __m256 sums_;
  };

 protected:
  RUNEBOOK_AVX2 static float largest_lane(__m256 lanes) {
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(lanes), _mm256_extractf128_ps(lanes, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
  }

 private:
  RUNEBOOK_AVX2 static __m256i load(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
  RUNEBOOK_AVX2 static void store(void* to, __m256i lanes) {
    _mm256_storeu_si256(static_cast<__m256i*>(to), lanes);
  }
  RUNEBOOK_AVX2 static __m256i all(std::uint32_t value) {
    return _mm256_set1_epi32(static_cast<int>(value));
  }
  RUNEBOOK_AVX2 static std::uint64_t lane_mask(__m256 flags) {
    return static_cast<unsigned>(_mm256_movemask_ps(flags));
  }
  RUNEBOOK_AVX2 static __m256 below(const float* eight, float limit) {
    const __m256 values = _mm256_loadu_ps(eight);
    return _mm256_blendv_ps(_mm256_set1_ps(lowest), values,
                            _mm256_cmp_ps(values, _mm256_set1_ps(limit), _CMP_LT_OQ));
  }
  RUNEBOOK_AVX2 static std::uint64_t equal_eight(const float* eight, float wanted) {
    return lane_mask(_mm256_cmp_ps(_mm256_loadu_ps(eight), _mm256_set1_ps(wanted), _CMP_EQ_OQ));
  }
};

}  // namespace runebook::simd

#endif
