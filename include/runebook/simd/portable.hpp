// The vector operations in plain C++. This file defines them; the other sets only do them faster.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace runebook::simd {

inline constexpr std::size_t cache_line = 64;
inline constexpr float lowest = std::numeric_limits<float>::lowest();

inline std::byte* next_line(std::byte* byte) {
  return byte + cache_line - reinterpret_cast<std::uintptr_t>(byte) % cache_line;
}

struct Portable {
  /// Whether the set has a `Window`, 64 bytes of text that are classified and decoded at once.
  static constexpr bool has_window = false;

  /// Copies whole cache lines to an aligned place, past the cache where the processor can.
  static void stream_lines(std::byte* to, const std::byte* from, std::size_t lines) {
    std::memcpy(to, from, lines * cache_line);
  }

  /// Zeroes a few kilobytes. The C library's string instructions are slow to start, and wait for
  /// every streamed line to drain.
  static void zero(std::byte* to, std::size_t bytes) { std::memset(to, 0, bytes); }

  /// Copies 8 bytes or a multiple of 16, in the fewest moves.
  template <std::size_t Bytes>
  static void copy(void* to, const void* from) {
    std::memcpy(to, from, Bytes);
  }

  /// Whether the set has `expand`, which writes a cell for each bit of a packed row.
  static constexpr bool has_expand = false;

  /// Makes streamed lines visible to other threads.
  static void fence() {}

  /// Replaces each value v by table[min(v, last)], and returns the OR of the results. The table
  /// has at least 128 entries.
  static std::uint32_t look_up(std::uint32_t* values, std::size_t count, const std::uint32_t* table,
                               std::uint32_t last) {
    std::uint32_t seen = 0;
    for (std::size_t i = 0; i < count; ++i) seen |= values[i] = table[std::min(values[i], last)];
    return seen;
  }

  /// The largest absolute value. Compared as integers, so a NaN wins and is not lost.
  template <class Float>
  static Float magnitude(const Float* values, std::size_t count) {
    using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
    Bits largest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      largest = std::max(largest, std::bit_cast<Bits>(values[i]) & ~Bits{0} >> 1);
    }
    return std::bit_cast<Float>(largest);
  }

  /// The largest value under `limit`, or the lowest of the type if there is none.
  template <class Float>
  static Float largest_below(const Float* values, std::size_t count, Float limit) {
    constexpr Float none = std::numeric_limits<Float>::lowest();
    Float largest = none;
    for (std::size_t i = 0; i < count; ++i) {
      largest = std::max(largest, values[i] < limit ? values[i] : none);
    }
    return largest;
  }

  /// A bit for each of at most 64 values that equals `wanted`.
  template <class Float>
  static std::uint64_t equal(const Float* values, std::size_t count, Float wanted) {
    std::uint64_t mask = 0;
    for (std::size_t i = 0; i < count; ++i) mask |= std::uint64_t{values[i] == wanted} << i;
    return mask;
  }

  /// A register of running sums, which starts at zero.
  class Sums {
   public:
    static constexpr std::size_t lanes = 4;

    void add(const float* values) {
      for (std::size_t i = 0; i < lanes; ++i) sums_[i] += values[i];
    }
    void scale(float factor) {
      for (float& sum : sums_) sum *= factor;
    }
    /// A bit for each sum that exceeds its bar.
    [[nodiscard]] std::uint64_t above(const float* bars) const {
      std::uint64_t mask = 0;
      for (std::size_t i = 0; i < lanes; ++i) mask |= std::uint64_t{sums_[i] > bars[i]} << i;
      return mask;
    }
    void store(float* out) const { std::memcpy(out, sums_.data(), sizeof sums_); }

   private:
    std::array<float, lanes> sums_{};
  };
};

template <class Set, class Float>
using SetFor = std::conditional_t<std::is_same_v<Float, float>, Set, Portable>;

}  // namespace runebook::simd
