// The operations of portable.hpp for AVX2.
#pragma once

#ifdef RUNEBOOK_X86

// With fmt 9 in a precompiled header, GCC defines __OPTIMIZE__ even at -O0, and then picks forms
// of the intrinsics that compile only when optimised.
#pragma push_macro("__OPTIMIZE__")
#ifdef __NO_INLINE__
#undef __OPTIMIZE__
#endif
#include <immintrin.h>
#pragma pop_macro("__OPTIMIZE__")

#include "runebook/simd/portable.hpp"

namespace runebook::detail::simd {

struct Avx2 : Portable {
  static constexpr bool has_window = true;

  /// A window holds 64 bytes of text, with zeros past its end. A mask has a bit for each byte.
  class Window {
   public:
    RUNEBOOK_AVX2 Window(const std::uint8_t* text, std::size_t available)
        : bytes_(text, available), low_(load(bytes_.data())), high_(load(bytes_.data() + 32)) {}

    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t non_ascii() const { return mask(low_, high_); }

    /// Marks the bytes from `least` up. `least` must be 0x80 or more.
    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t at_least(std::uint8_t least) const {
      const __m256i step = every_byte(least - 0x80U);
      return mask(_mm256_subs_epu8(low_, step), _mm256_subs_epu8(high_, step));
    }

    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t equal(std::uint8_t byte) const {
      const __m256i wanted = every_byte(byte);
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
        const __m128i eight = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes_.data() + i));
        store(out + i, _mm256_cvtepu8_epi32(eight));
      }
    }

    /// Writes the ordinals of the well-formed characters at `starts`, of which none has more than
    /// `longest` bytes. May write 64 values.
    RUNEBOOK_AVX2 void decode(std::uint64_t starts, unsigned longest, std::uint32_t* out) const {
      if (longest == 2) return decode_short<2>(starts, out);
      if (longest == 3) return decode_short<3>(starts, out);
      // Without ASCII, at most four characters start in eight bytes, so a register takes sixteen.
      if (non_ascii() == ~std::uint64_t{0}) {
        RUNEBOOK_UNROLL
        for (std::size_t i = 0; i < 64; i += 16) {
          const auto first = static_cast<std::uint8_t>(starts >> i);
          const auto second = static_cast<std::uint8_t>(starts >> (i + 8));
          const __m256i lanes =
              ordinals(_mm256_shuffle_epi8(halves(bytes_.data() + i, bytes_.data() + i + 8),
                                           halves(gathers[first].data(), gathers[second].data())));
          std::uint32_t* const middle = out + std::popcount(first);
          _mm256_storeu2_m128i(reinterpret_cast<__m128i*>(middle), reinterpret_cast<__m128i*>(out),
                               lanes);
          out = middle + std::popcount(second);
        }
        return;
      }
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < 64; i += 8) {
        const auto eight = static_cast<std::uint8_t>(starts >> i);
        store(out, ordinals(_mm256_shuffle_epi8(both_halves(bytes_.data() + i),
                                                load(gathers[eight].data()))));
        out += std::popcount(eight);
      }
    }

   private:
    /// Decodes lanes of four bytes, each with a character's first byte highest.
    RUNEBOOK_AVX2 static __m256i ordinals(__m256i lanes) {
      // The set top bits make the shuffles below write zero to a lane's other three bytes.
      const __m256i nibble = _mm256_or_si256(_mm256_srli_epi32(lanes, 28), all(0x80808000));
      const __m256i keep =
          _mm256_slli_epi32(_mm256_shuffle_epi8(both_halves(lead_payload.data()), nibble), 24);
      lanes = _mm256_and_si256(lanes, _mm256_or_si256(keep, all(0x003F3F3F)));
      lanes = _mm256_madd_epi16(_mm256_maddubs_epi16(lanes, all(0x40014001)), all(0x10000001));
      lanes =
          _mm256_srlv_epi32(lanes, _mm256_shuffle_epi8(both_halves(unused_bits.data()), nibble));
      return _mm256_sub_epi32(lanes, _mm256_cmpgt_epi32(lanes, all(0xD7FF)) & all(0x800));
    }

    /// Characters of up to three bytes fit 16 bits. This decodes one at every byte, 32 at a time,
    /// and then keeps those that start there.
    template <unsigned Longest>
    RUNEBOOK_AVX2 void decode_short(std::uint64_t starts, std::uint32_t* out) const {
      RUNEBOOK_UNROLL
      for (std::size_t at = 0; at < 64; at += 32, starts >>= 32) {
        const __m256i first = load(bytes_.data() + at);
        const __m256i second = load(bytes_.data() + at + 1);
        // These are the last byte of each character, and the two before it.
        __m256i last = _mm256_blendv_epi8(first, second, first) & every_byte(0x7F);
        __m256i middle =
            _mm256_cmpgt_epi8(_mm256_setzero_si256(), first) & first & every_byte(0x1F);
        __m256i top = _mm256_setzero_si256();
        if constexpr (Longest == 3) {
          const __m256i is_long = _mm256_cmpeq_epi8(first & every_byte(0xE0), every_byte(0xE0));
          last = _mm256_blendv_epi8(last, load(bytes_.data() + at + 2) & every_byte(0x3F), is_long);
          middle = _mm256_blendv_epi8(middle, second & every_byte(0x3F), is_long);
          top = _mm256_slli_epi16(first & is_long & every_byte(0x0F), 4);
          // From the first byte 0xEE on, ordinals lie 0x800 below code points.
          top = _mm256_sub_epi8(
              top, _mm256_cmpeq_epi8(top & every_byte(0xE0), every_byte(0xE0)) & every_byte(0x08));
        }
        const auto eight = [starts](std::size_t i) {
          return static_cast<std::uint8_t>(starts >> 8 * i);
        };
        // Unpacking works within halves, so the even groups of eight share a register, as do the
        // odd.
        const auto kept = [&](__m256i pairs, __m256i tops, std::size_t i) RUNEBOOK_AVX2 {
          const __m256i values =
              _mm256_add_epi16(_mm256_maddubs_epi16(pairs, all(0x40014001)), tops);
          return _mm256_shuffle_epi8(
              values, halves(short_gathers[eight(i)].data(), short_gathers[eight(i + 2)].data()));
        };
        const __m256i zero = _mm256_setzero_si256();
        const __m256i even = kept(_mm256_unpacklo_epi8(last, middle),
                                  Longest == 3 ? _mm256_unpacklo_epi8(zero, top) : zero, 0);
        const __m256i odd = kept(_mm256_unpackhi_epi8(last, middle),
                                 Longest == 3 ? _mm256_unpackhi_epi8(zero, top) : zero, 1);
        const __m128i groups[] = {_mm256_castsi256_si128(even), _mm256_castsi256_si128(odd),
                                  _mm256_extracti128_si256(even, 1),
                                  _mm256_extracti128_si256(odd, 1)};
        RUNEBOOK_UNROLL
        for (std::size_t i = 0; i < 4; ++i) {
          store(out, _mm256_cvtepu16_epi32(groups[i]));
          out += std::popcount(eight(i));
        }
      }
    }

    RUNEBOOK_AVX2 static std::uint64_t mask(__m256i low, __m256i high) {
      return static_cast<std::uint32_t>(_mm256_movemask_epi8(low)) |
             static_cast<std::uint64_t>(_mm256_movemask_epi8(high)) << 32;
    }
    /// GCC builds a constant anew for each use if registers are short. A load is cheaper, so this
    /// table is a variable, though nothing changes it.
    alignas(cache_line) static inline constinit auto repeated = [] {
      std::array<std::array<std::uint8_t, 32>, 256> table{};
      for (unsigned i = 0; i < table.size(); ++i) table[i].fill(static_cast<std::uint8_t>(i));
      return table;
    }();
    RUNEBOOK_AVX2 static __m256i every_byte(unsigned byte) { return load(repeated[byte].data()); }

    RUNEBOOK_AVX2 static __m256i both_halves(const std::uint8_t* sixteen) {
      return _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(sixteen)));
    }

    WindowBytes bytes_;
    __m256i low_;
    __m256i high_;
  };

  RUNEBOOK_AVX2 static void store_non_temporal(std::byte* to, const std::byte* from,
                                               std::size_t lines) {
    for (std::size_t i = 0; i < lines * cache_line; i += cache_line) {
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i), load(from + i));
      _mm256_stream_si256(reinterpret_cast<__m256i*>(to + i + 32), load(from + i + 32));
    }
  }

  RUNEBOOK_AVX2 static void zero(std::byte* to, std::size_t bytes) {
    if (bytes < cache_line) return Portable::zero(to, bytes);
    __m256i zeros = _mm256_setzero_si256();
    asm("" : "+x"(zeros));  // This keeps the compiler from calling memset.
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

  RUNEBOOK_AVX2 static void transpose(const std::uint32_t* from, std::size_t stride, std::byte* to,
                                      std::size_t row_bytes) {
    // Loading halves puts them in the right half of a register, which saves the slowest shuffles.
    RUNEBOOK_UNROLL
    for (std::size_t half = 0; half < 2; ++half, from += 4, to += 4 * row_bytes) {
      const __m256i rows[] = {halves(from, from + 4 * stride),
                              halves(from + stride, from + 5 * stride),
                              halves(from + 2 * stride, from + 6 * stride),
                              halves(from + 3 * stride, from + 7 * stride)};
      const __m256i low[] = {_mm256_unpacklo_epi32(rows[0], rows[1]),
                             _mm256_unpacklo_epi32(rows[2], rows[3])};
      const __m256i high[] = {_mm256_unpackhi_epi32(rows[0], rows[1]),
                              _mm256_unpackhi_epi32(rows[2], rows[3])};
      store(to, _mm256_unpacklo_epi64(low[0], low[1]));
      store(to + row_bytes, _mm256_unpackhi_epi64(low[0], low[1]));
      store(to + 2 * row_bytes, _mm256_unpacklo_epi64(high[0], high[1]));
      store(to + 3 * row_bytes, _mm256_unpackhi_epi64(high[0], high[1]));
    }
  }

  RUNEBOOK_AVX2 static std::uint32_t look_up(std::uint32_t* values, std::size_t count,
                                             const std::uint32_t* table, std::uint32_t last) {
    __m256i seen = _mm256_setzero_si256();
    const auto gather_eight = [&]() RUNEBOOK_AVX2 {
      const __m256i found = _mm256_i32gather_epi32(reinterpret_cast<const int*>(table),
                                                   _mm256_min_epu32(load(values), all(last)), 4);
      store(values, found);
      seen |= found;
      values += 8;
    };
    std::uint32_t* const end = values + count;
    if (count >= 128) {
      for (const AsciiTable ascii(table); end - values >= 32;) {
        if (ascii.look_up(values)) {
          values += 32;
          continue;
        }
        RUNEBOOK_UNROLL
        for (int i = 0; i < 4; ++i) gather_eight();
      }
    }
    while (end - values >= 8) gather_eight();
    count = static_cast<std::size_t>(end - values);
    std::array<std::uint32_t, 8> lanes;
    store(lanes.data(), seen);
    return std::accumulate(lanes.begin(), lanes.end(),
                           Portable::look_up(values, count, table, last), std::bit_or());
  }

  static void fence() { _mm_sfence(); }

  template <std::size_t N>
  RUNEBOOK_AVX2 static void byte_dots(const Quad* tile, const TermGroup<N>& queries,
                                      std::array<TileDots, N>& dots) {
    constexpr std::size_t registers = sizeof(Quad) / sizeof(__m256i);
    for (std::size_t query = 0; query < N; ++query) {
      __m256i sums[registers] = {};
      for (const Term& term : queries[query]) {
        const __m256i values = all(std::bit_cast<std::uint32_t>(term.values));
        RUNEBOOK_UNROLL
        for (std::size_t i = 0; i < registers; ++i) {
          const __m256i halves = _mm256_maddubs_epi16(load(&tile[term.quad].cells[32 * i]), values);
          sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(halves, _mm256_set1_epi16(1)));
        }
      }
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < registers; ++i) store(&dots[query][8 * i], sums[i]);
    }
  }

  RUNEBOOK_AVX2 static void rank(const std::uint32_t* values, std::size_t count,
                                 std::uint32_t* ranks) {
    for (std::size_t first = 0; first < count; first += 32) {
      __m256i own[4];
      __m256i smaller[4] = {};
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < 4; ++i) own[i] = load(values + first + 8 * i);
      for (std::size_t j = 0; j < count; ++j) {
        RUNEBOOK_UNROLL
        for (std::size_t i = 0; i < 4; ++i)
          smaller[i] = _mm256_sub_epi32(smaller[i], _mm256_cmpgt_epi32(own[i], all(values[j])));
      }
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < 4; ++i) store(ranks + first + 8 * i, smaller[i]);
    }
  }

  struct Bytes {
    static constexpr std::size_t width = 32;
    __m256i v;

    RUNEBOOK_AVX2 static Bytes all(std::uint8_t x) {
      return {_mm256_set1_epi8(static_cast<char>(x))};
    }
    RUNEBOOK_AVX2 static Bytes load(const std::uint8_t* from) { return {Avx2::load(from)}; }
    RUNEBOOK_AVX2 void store(std::uint8_t* to) const { Avx2::store(to, v); }
    [[nodiscard]] RUNEBOOK_AVX2 Bytes plus(const Bytes& b) const {
      return {_mm256_adds_epu8(v, b.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX2 Bytes min(const Bytes& b) const {
      return {_mm256_min_epu8(v, b.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t at_most(const Bytes& b) const {
      return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(min(b).v, v)));
    }
  };

  template <class T>
  struct Lanes {
    using Scalar = T;
    using Vector [[gnu::vector_size(32)]] = T;
    static constexpr bool is_float = sizeof(T) == 4;
    static constexpr std::size_t width = 32 / sizeof(T);
    static constexpr std::size_t product_rows = 4;
    Vector v;

    RUNEBOOK_AVX2 static Lanes all(T x) { return {x - Vector{}}; }
    RUNEBOOK_AVX2 static Lanes load(const T* from) { return of(Avx2::load(from)); }
    RUNEBOOK_AVX2 static Lanes load_first(const T* from, std::size_t count, T fill) {
      const __m256i used =
          _mm256_cmpgt_epi32(Avx2::all(static_cast<std::uint32_t>(count * sizeof(T))),
                             _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
      const __m256i loaded = _mm256_maskload_epi32(reinterpret_cast<const int*>(from), used);
      return of(_mm256_or_si256(loaded, _mm256_andnot_si256(used, all(fill).bits())));
    }
    RUNEBOOK_AVX2 void store(T* to) const { Avx2::store(to, bits()); }

    [[nodiscard]] RUNEBOOK_AVX2 Lanes times_plus(const Lanes& b, const Lanes& c) const {
      if constexpr (is_float)
        return {_mm256_fmadd_ps(v, b.v, c.v)};
      else
        return {_mm256_fmadd_pd(v, b.v, c.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX2 Lanes sqrt() const { return {_mm256_sqrt_ps(v)}; }
    [[nodiscard]] RUNEBOOK_AVX2 Lanes max(const Lanes& b) const {
      if constexpr (is_float)
        return {_mm256_max_ps(v, b.v)};
      else
        return {_mm256_max_pd(v, b.v)};
    }
    [[nodiscard]] RUNEBOOK_AVX2 Lanes larger_magnitude(const Lanes& b) const {
      const __m256i unsign = is_float ? Avx2::all(0x7FFFFFFF) : _mm256_set1_epi64x(INT64_MAX);
      return of(_mm256_max_epu32(bits(), b.bits() & unsign));
    }
    [[nodiscard]] RUNEBOOK_AVX2 Lanes if_below(const Lanes& limit, const Lanes& yes,
                                               const Lanes& no) const {
      return {v < limit.v ? yes.v : no.v};
    }
    template <Is How>
    [[nodiscard]] RUNEBOOK_AVX2 std::uint64_t where(const Lanes& b) const {
      const auto flags = reinterpret_cast<__m256>(How == Is::equal ? v == b.v : v >= b.v);
      return static_cast<unsigned>(is_float ? _mm256_movemask_ps(flags)
                                            : _mm256_movemask_pd(_mm256_castps_pd(flags)));
    }
    [[nodiscard]] RUNEBOOK_AVX2 Lanes round() const {
      if constexpr (is_float)
        return {_mm256_round_ps(v, 0)};
      else
        return {_mm256_round_pd(v, 0)};
    }
    [[nodiscard]] RUNEBOOK_AVX2 Lanes exp2() const {
      const Vector biased = v + T{exponent_bias<T>};
      if constexpr (is_float) {
        return of(_mm256_slli_epi32(_mm256_cvtps_epi32(biased), mantissa_bits<T>));
      } else {
        return of(
            _mm256_slli_epi64(_mm256_cvtepi32_epi64(_mm256_cvtpd_epi32(biased)), mantissa_bits<T>));
      }
    }
    template <std::size_t Bytes>
    [[nodiscard]] RUNEBOOK_AVX2 Lanes swapped() const {
      if constexpr (Bytes == 16) return of(_mm256_permute2x128_si256(bits(), bits(), 1));
      return of(_mm256_shuffle_epi32(bits(), Bytes == 8 ? 0x4E : 0xB1));
    }

    RUNEBOOK_AVX2 static Lanes of(__m256i bits) { return {reinterpret_cast<Vector>(bits)}; }
    [[nodiscard]] RUNEBOOK_AVX2 __m256i bits() const { return reinterpret_cast<__m256i>(v); }
  };

 private:
  /// Holds a table's first 128 entries as bytes, which shuffles read faster than gathers do.
  class AsciiTable {
   public:
    RUNEBOOK_AVX2 explicit AsciiTable(const std::uint32_t* table) {
      __m128i before = _mm_setzero_si128();
      for (__m256i& step : steps_) {
        const __m256i pairs =
            _mm256_packus_epi32(_mm256_min_epu32(halves(table, table + 8), all(255)),
                                _mm256_min_epu32(halves(table + 4, table + 12), all(255)));
        const __m128i row =
            _mm_packus_epi16(_mm256_castsi256_si128(pairs), _mm256_extracti128_si256(pairs, 1));
        step = _mm256_broadcastsi128_si256(row ^ before);
        before = row;
        table += 16;
      }
    }

    /// Replaces 32 values, unless one is not ASCII or has an entry of 255 or more.
    RUNEBOOK_AVX2 bool look_up(std::uint32_t* values) const {
      const __m256i given[] = {load(values), load(values + 8), load(values + 16),
                               load(values + 24)};
      if (_mm256_testz_si256(given[0] | given[1] | given[2] | given[3], all(~127U)) == 0)
        return false;
      __m256i index = _mm256_packus_epi16(_mm256_packus_epi32(given[0], given[1]),
                                          _mm256_packus_epi32(given[2], given[3]));
      const __m256i zero = _mm256_setzero_si256();
      __m256i found = zero;
      // A negative index gives zero, so a value takes the steps up to its own row of sixteen.
      RUNEBOOK_UNROLL
      for (const __m256i& step : steps_) {
        found ^= _mm256_shuffle_epi8(step, index);
        index = _mm256_sub_epi8(index, all(0x10101010));
      }
      if (_mm256_movemask_epi8(_mm256_cmpeq_epi8(found, all(~0U))) != 0) return false;
      const __m256i low = _mm256_unpacklo_epi8(found, zero);
      const __m256i high = _mm256_unpackhi_epi8(found, zero);
      store(values, _mm256_unpacklo_epi16(low, zero));
      store(values + 8, _mm256_unpackhi_epi16(low, zero));
      store(values + 16, _mm256_unpacklo_epi16(high, zero));
      store(values + 24, _mm256_unpackhi_epi16(high, zero));
      return true;
    }

   private:
    __m256i steps_[8];  ///< Each is a row of sixteen entries XOR the row before.
  };

  RUNEBOOK_AVX2 static __m256i load(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
  RUNEBOOK_AVX2 static __m256i halves(const void* low, const void* high) {
    return _mm256_loadu2_m128i(static_cast<const __m128i*>(high), static_cast<const __m128i*>(low));
  }
  RUNEBOOK_AVX2 static void store(void* to, __m256i lanes) {
    _mm256_storeu_si256(static_cast<__m256i*>(to), lanes);
  }
  RUNEBOOK_AVX2 static __m256i all(std::uint32_t value) {
    return _mm256_set1_epi32(static_cast<int>(value));
  }
};

}  // namespace runebook::detail::simd

#endif
