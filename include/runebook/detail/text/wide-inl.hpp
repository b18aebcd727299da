// Validates and decodes the encodings other than UTF-8. The loops have a fixed length and no
// branches, so the compiler vectorises them for each instruction set.
#pragma once

#include "runebook/detail/simd/dispatch.hpp"
#include "runebook/detail/text/run.hpp"
#include "runebook/markers.hpp"
#include "runebook/utf8.hpp"

namespace runebook::detail {

template <class Unit, bool HasPairs>
class WideKernel {
 public:
  WideKernel(const char* data, std::size_t units, std::uint32_t* out)
      : data_(data), units_(units), out_(out) {}

  RUNEBOOK_INLINE Run read() {
    std::array<Unit, step> padded;
    while (run_.units < units_) {
      const std::size_t count = std::min(step, units_ - run_.units);
      const char* units = data_ + run_.units * sizeof(Unit);
      if (count < step) {
        padded.fill(' ');
        units = static_cast<const char*>(std::memcpy(padded.data(), units, count * sizeof(Unit)));
      }
      if (!read_single_units(units, count) && !read_pairs(count)) break;
    }
    run_.longest = utf8::length(all_bits_);
    return run_;
  }

 private:
  static constexpr std::size_t step = window_units;

  static Unit load(const char* units, std::size_t offset) {
    Unit value = 0;
    std::memcpy(&value, units + offset * sizeof value, sizeof value);
    return value;
  }

  RUNEBOOK_INLINE static void write(const char* RUNEBOOK_RESTRICT units,
                                    std::uint32_t* RUNEBOOK_RESTRICT out) {
    for (std::size_t i = 0; i < step; ++i) out[i] = utf8::ordinal(load(units, i));
  }

  /// Takes `count` of the `step` units, unless one of them is not a character by itself.
  RUNEBOOK_INLINE bool read_single_units(const char* units, std::size_t count) {
    // Minima and maxima vectorise where a branch or a bool would not.
    Unit highest = 0;
    Unit lowest = ' ';  // This ends at 4 or less if a marker has one of these values as its id.
    for (std::size_t i = 0; i < step; ++i) {
      const Unit unit = load(units, i);
      const auto near_marker =
          std::min(static_cast<Unit>(unit ^ marker::unk), static_cast<Unit>(unit ^ marker::msk));
      highest = std::max(highest, unit);
      lowest = std::min(lowest, std::min(unit, near_marker));
    }
    if (char32_t{highest} >= 0xD800) {
      Unit past_first_surrogate = std::numeric_limits<Unit>::max();
      for (std::size_t i = 0; i < step; ++i)
        past_first_surrogate =
            std::min(past_first_surrogate, static_cast<Unit>(load(units, i) - 0xD800));
      if (char32_t{past_first_surrogate} < 0x800 || char32_t{highest} > utf8::last_character)
        return false;
    }
    if (out_ != nullptr) write(units, out_ + run_.characters);
    all_bits_ |= highest;
    run_.displaced |= lowest <= marker::eot;
    run_.units += count;
    run_.characters += count;
    return true;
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
                                  std::conditional_t<UnitBytes == 2, char16_t, char32_t>>;
  return simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
    return WideKernel<Unit, HasPairs>(data, units, out).read();
  });
}

}  // namespace runebook::detail
