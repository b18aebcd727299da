// The operations of portable.hpp and the window of avx2.hpp, for the NEON of every 64-bit Arm.
// It has no non-temporal stores here, because Arm cores detect a run of writes by themselves.
#pragma once

#include "runebook/simd/portable.hpp"

#ifdef RUNEBOOK_NEON
#include <arm_neon.h>

namespace runebook::detail::simd {

struct Neon : Portable {
  static constexpr bool has_window = true;
  static constexpr bool has_expand(std::size_t cell_bytes) { return cell_bytes == 1; }

  class Window {
   public:
    Window(const std::uint8_t* text, std::size_t available) : bytes_(text, available) {
      for (std::size_t i = 0; i < 4; ++i) quarters_[i] = vld1q_u8(bytes_.data() + 16 * i);
    }

    [[nodiscard]] std::uint64_t non_ascii() const { return at_least(0x80); }
    [[nodiscard]] std::uint64_t at_least(std::uint8_t least) const {
      return mask([=](uint8x16_t bytes) { return vcgeq_u8(bytes, vdupq_n_u8(least)); });
    }
    [[nodiscard]] std::uint64_t equal(std::uint8_t byte) const {
      return mask([=](uint8x16_t bytes) { return vceqq_u8(bytes, vdupq_n_u8(byte)); });
    }
    [[nodiscard]] std::uint64_t displaced_controls() const {
      return mask([](uint8x16_t bytes) {
        return vceqq_u8(pick(displaced_by_nibble, vandq_u8(bytes, vdupq_n_u8(0x0F))), bytes);
      });
    }

    void widen(std::uint32_t* out) const {
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < 64; i += 8) {
        const uint16x8_t halves = vmovl_u8(vld1_u8(bytes_.data() + i));
        vst1q_u32(out + i, vmovl_u16(vget_low_u16(halves)));
        vst1q_u32(out + i + 4, vmovl_high_u16(halves));
      }
    }

    void decode(std::uint64_t starts, unsigned /*longest*/, std::uint32_t* out) const {
      for (std::size_t i = 0; i < 64; i += 8) {
        const auto eight = static_cast<std::uint8_t>(starts >> i);
        const uint8x16_t bytes = vld1q_u8(bytes_.data() + i);
        const int count = std::popcount(eight);
        vst1q_u32(out, decode_four(bytes, gathers[eight].data()));
        if (count > 4) vst1q_u32(out + 4, decode_four(bytes, gathers[eight].data() + 4));
        out += count;
      }
    }

   private:
    static uint8x16_t pick(const std::array<std::uint8_t, 16>& table, uint8x16_t indices) {
      return vqtbl1q_u8(vld1q_u8(table.data()), indices);
    }

    /// NEON has no instruction that gathers a bit from each byte, so each byte keeps its own bit of
    /// the mask, and three rounds of pairwise additions join them.
    template <class Test>
    [[nodiscard]] std::uint64_t mask(const Test& test) const {
      const auto bits = [&](std::size_t i) { return vandq_u8(test(quarters_[i]), own_bits()); };
      const uint8x16_t fours = vpaddq_u8(vpaddq_u8(bits(0), bits(1)), vpaddq_u8(bits(2), bits(3)));
      return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
    }

    static uint32x4_t decode_four(uint8x16_t bytes, const std::uint32_t* gather) {
      uint32x4_t lanes =
          vreinterpretq_u32_u8(vqtbl1q_u8(bytes, vreinterpretq_u8_u32(vld1q_u32(gather))));
      // An index past the table gives zero, which clears a lane's other three bytes.
      const uint8x16_t nibble =
          vreinterpretq_u8_u32(vorrq_u32(vshrq_n_u32(lanes, 28), vdupq_n_u32(0xFFFFFF00)));
      const uint32x4_t payload = vreinterpretq_u32_u8(pick(lead_payload, nibble));
      lanes = vandq_u32(lanes, vsliq_n_u32(vdupq_n_u32(0x3F3F3F), payload, 24));
      const uint16x8_t pairs = vreinterpretq_u16_u32(lanes);
      lanes = vreinterpretq_u32_u16(vsliq_n_u16(pairs, vshrq_n_u16(pairs, 8), 6));
      lanes = vsliq_n_u32(lanes, vshrq_n_u32(lanes, 16), 12);
      lanes = vshlq_u32(lanes, vnegq_s32(vreinterpretq_s32_u8(pick(unused_bits, nibble))));
      return vsubq_u32(lanes, vandq_u32(vcgtq_u32(lanes, vdupq_n_u32(0xD7FF)), vdupq_n_u32(0x800)));
    }

    WindowBytes bytes_;
    uint8x16_t quarters_[4];
  };

  /// Writes `count` bytes, which are 1 for each set bit and otherwise 0.
  template <class Cell>
  static void expand(const std::uint8_t* bits, std::size_t count, Cell /*one*/, Cell* cells) {
    auto* out = reinterpret_cast<std::uint8_t*>(cells);
    std::size_t at = 0;
    for (; at + 16 <= count; at += 16) {
      const uint8x16_t spread =
          vcombine_u8(vld1_dup_u8(bits + at / 8), vld1_dup_u8(bits + at / 8 + 1));
      vst1q_u8(out + at, vshrq_n_u8(vtstq_u8(spread, own_bits()), 7));
    }
    for (; at < count; ++at) out[at] = bits[at / 8] >> at % 8 & 1U;
  }

  /// NEON multiplies only bytes of one signedness, so the rows are shifted down by 128 first.
  template <std::size_t N>
  static void byte_dots(const Quad* tile, const TermGroup<N>& queries,
                        std::array<TileDots, N>& dots) {
    constexpr std::size_t registers = sizeof(Quad) / 16;
    for (std::size_t query = 0; query < N; ++query) {
      int32x4_t sums[registers] = {};
      std::int32_t shift = 0;
      for (const Term& term : queries[query]) {
        const int8x16_t values =
            vreinterpretq_s8_s32(vdupq_n_s32(std::bit_cast<std::int32_t>(term.values)));
        shift += 128 * (term.values[0] + term.values[1] + term.values[2] + term.values[3]);
        RUNEBOOK_UNROLL
        for (std::size_t i = 0; i < registers; ++i) {
          const uint8x16_t raw = vld1q_u8(&tile[term.quad].cells[16 * i]);
          const int8x16_t cells = vreinterpretq_s8_u8(veorq_u8(raw, vdupq_n_u8(0x80)));
          sums[i] =
              vpadalq_s16(sums[i], vpaddq_s16(vmull_s8(vget_low_s8(cells), vget_low_s8(values)),
                                              vmull_high_s8(cells, values)));
        }
      }
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < registers; ++i)
        vst1q_s32(&dots[query][4 * i], vaddq_s32(sums[i], vdupq_n_s32(shift)));
    }
  }

  struct Bytes {
    static constexpr std::size_t width = 16;
    uint8x16_t v;

    static Bytes all(std::uint8_t x) { return {vdupq_n_u8(x)}; }
    static Bytes load(const std::uint8_t* from) { return {vld1q_u8(from)}; }
    void store(std::uint8_t* to) const { vst1q_u8(to, v); }
    [[nodiscard]] Bytes plus(const Bytes& b) const { return {vqaddq_u8(v, b.v)}; }
    [[nodiscard]] Bytes min(const Bytes& b) const { return {vminq_u8(v, b.v)}; }
    [[nodiscard]] std::uint64_t at_most(const Bytes& b) const {
      const uint8x16_t bits = vandq_u8(vcleq_u8(v, b.v), own_bits());
      return vaddv_u8(vget_low_u8(bits)) | std::uint64_t{vaddv_u8(vget_high_u8(bits))} << 8;
    }
  };

  template <class T>
  struct Lanes {
    using Scalar = T;
    static constexpr bool is_float = sizeof(T) == 4;
    using Vector = std::conditional_t<is_float, float32x4_t, float64x2_t>;
    using Bits = std::conditional_t<is_float, uint32x4_t, uint64x2_t>;
    static constexpr std::size_t width = 16 / sizeof(T);
    static constexpr std::size_t product_rows = 8;
    Vector v;

    static Lanes all(T x) { return {x - Vector{}}; }
    static Lanes load(const T* from) {
      Lanes lanes;
      std::memcpy(&lanes.v, from, sizeof v);
      return lanes;
    }
    static Lanes load_first(const T* from, std::size_t count, T fill) {
      return load(Portable::Lanes<T>::load_first(from, count, fill).v.data());
    }
    void store(T* to) const { std::memcpy(to, &v, sizeof v); }

    [[nodiscard]] Lanes times_plus(const Lanes& b, const Lanes& c) const { return {v * b.v + c.v}; }
    [[nodiscard]] Lanes sqrt() const { return {vsqrtq_f32(v)}; }
    [[nodiscard]] Lanes max(const Lanes& b) const {
      if constexpr (is_float)
        return {vmaxq_f32(v, b.v)};
      else
        return {vmaxq_f64(v, b.v)};
    }
    [[nodiscard]] Lanes larger_magnitude(const Lanes& b) const {
      const auto magnitudes = reinterpret_cast<uint32x4_t>(reinterpret_cast<Bits>(b.v) << 1 >> 1);
      return {reinterpret_cast<Vector>(vmaxq_u32(reinterpret_cast<uint32x4_t>(v), magnitudes))};
    }
    [[nodiscard]] Lanes if_below(const Lanes& limit, const Lanes& yes, const Lanes& no) const {
      return {v < limit.v ? yes.v : no.v};
    }
    template <Is How>
    [[nodiscard]] std::uint64_t where(const Lanes& b) const {
      const uint32x4_t bits = is_float ? uint32x4_t{1, 2, 4, 8} : uint32x4_t{1, 0, 2, 0};
      return vaddvq_u32(reinterpret_cast<uint32x4_t>(How == Is::equal ? v == b.v : v >= b.v) &
                        bits);
    }
    [[nodiscard]] Lanes round() const {
      if constexpr (is_float)
        return {vrndnq_f32(v)};
      else
        return {vrndnq_f64(v)};
    }
    [[nodiscard]] Lanes exp2() const {
      return {reinterpret_cast<Vector>(__builtin_convertvector(v + T{exponent_bias<T>}, Bits)
                                       << mantissa_bits<T>)};
    }
    template <std::size_t Bytes>
    [[nodiscard]] Lanes swapped() const {
      const auto words = reinterpret_cast<uint32x4_t>(v);
      return {
          reinterpret_cast<Vector>(Bytes == 8 ? vextq_u32(words, words, 2) : vrev64q_u32(words))};
    }
  };

 private:
  /// Each byte has the bit that stands for its place among eight.
  static uint8x16_t own_bits() { return vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)); }
};

}  // namespace runebook::detail::simd
#endif
