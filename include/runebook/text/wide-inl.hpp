// Validates and decodes the encodings other than UTF-8. One kernel serves every instruction set.
#pragma once

#include "runebook/simd/dispatch.hpp"
#include "runebook/text/markers.hpp"
#include "runebook/text/run.hpp"
#include "runebook/text/utf8.hpp"

namespace runebook::detail {

template <class Unit, bool HasPairs>
class WideKernel {
 public:
  WideKernel(const char* data, std::size_t units, std::uint32_t* out)
      : data_(data), units_(units), out_(out) {}

  template <class Set>
  RUNEBOOK_INLINE Run read() {
    while (run_.units < units_) {
      // A fault or a surrogate pair sends one stretch to the slow loop, so UTF-16 takes short ones.
      const std::size_t left = units_ - run_.units;
      const std::size_t count = left < stretch + lanes ? left : stretch;
      if constexpr (Set::has_window) {
        if (count >= lanes && read_single_units<typename simd::Vector<Unit, lanes>::Type>(count))
          continue;
      }
      if (!read_pairs(count)) break;
    }
    run_.longest = utf8::length(all_bits_);
    return run_;
  }

 private:
  static constexpr std::size_t lanes = std::min<std::size_t>(simd::vector_bytes / sizeof(Unit), 16);
  static constexpr std::size_t stretch = HasPairs ? 256 : 4096;

  static Unit load(const char* units, std::size_t offset) {
    Unit value = 0;
    std::memcpy(&value, units + offset * sizeof value, sizeof value);
    return value;
  }

  RUNEBOOK_INLINE static void write(const void* RUNEBOOK_RESTRICT units,
                                    std::uint32_t* RUNEBOOK_RESTRICT out) {
    for (std::size_t i = 0; i < lanes; ++i) out[i] = load(static_cast<const char*>(units), i);
  }

  /// Takes `count` units, unless one of them is not a character by itself.
  template <class Units>
  RUNEBOOK_INLINE bool read_single_units(std::size_t count) {
    Units bits{};
    Units faults{};
    Units displaced{};
    const char* const data = data_ + run_.units * sizeof(Unit);
    std::uint32_t* const out = out_ == nullptr ? nullptr : out_ + run_.characters;
    for (std::size_t next = 0; next < count; next += lanes) {
      const std::size_t first = std::min(next, count - lanes);  // The last group overlaps.
      Units units;
      std::memcpy(&units, data + first * sizeof(Unit), sizeof units);
      bits |= units;
      displaced |= Units((units <= Unit{marker::eot}) | (units == Unit{marker::unk}) |
                         (units == Unit{marker::msk}));
      if constexpr (sizeof(Unit) == 4) faults |= Units(units > Unit{utf8::last_character});
      if constexpr (sizeof(Unit) > 1) {
        faults |= Units(units >> 11 == 0xD800 >> 11);
        units -= Units(units >= 0xD800) & 0x800;
      }
      if (out != nullptr) write(&units, out + first);
    }
    if (any_bits(faults) != 0) return false;
    all_bits_ |= any_bits(bits);
    run_.displaced |= any_bits(displaced) != 0;
    run_.units += count;
    run_.characters += count;
    return true;
  }

  /// Returns the OR of all the lanes.
  template <class Units>
  RUNEBOOK_INLINE static Unit any_bits(const Units& units) {
    std::array<std::uint64_t, sizeof units / 8> words;
    std::memcpy(words.data(), &units, sizeof units);
    std::uint64_t all = 0;
    RUNEBOOK_UNROLL
    for (const std::uint64_t word : words) all |= word;
    RUNEBOOK_UNROLL
    for (unsigned shift = 32; shift >= 8 * sizeof(Unit); shift /= 2) all |= all >> shift;
    return static_cast<Unit>(all);
  }

  /// Takes at least `count` units, one character at a time. Returns false at a fault.
  bool read_pairs(std::size_t count) {
    Run run = run_;
    char32_t bits = 0;
    const std::size_t end = run.units + count;
    for (; run.units < end; ++run.units, ++run.characters) {
      char32_t c = load(data_, run.units);
      if (!utf8::is_character(c)) {
        const char32_t low = HasPairs && run.units + 1 < units_ ? load(data_, run.units + 1) : 0;
        if (c >= 0xDC00 || (low & 0xFC00) != 0xDC00) break;
        c = utf8::from_surrogates(c, low);
        ++run.units;
      }
      bits |= c;
      run.displaced |= is_marker(c);
      if (out_ != nullptr) out_[run.characters] = utf8::ordinal(c);
    }
    all_bits_ |= bits;
    run_ = run;
    return run.units >= end;
  }

  const char* data_;
  std::size_t units_;
  std::uint32_t* out_;
  Run run_;
  char32_t all_bits_ = 0;  ///< The OR of the characters is as long in UTF-8 as the longest.
};

template <std::size_t UnitBytes, bool HasPairs>
Run read_wide(const char* data, std::size_t units, std::uint32_t* out) {
  using Unit = std::conditional_t<UnitBytes == 1, std::uint8_t,
                                  std::conditional_t<UnitBytes == 2, std::uint16_t, std::uint32_t>>;
  return simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
    return WideKernel<Unit, HasPairs>(data, units, out).template read<Set>();
  });
}

}  // namespace runebook::detail
