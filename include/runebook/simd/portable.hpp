// The vector operations in plain C++. This file defines what they do. The file of each instruction
// set derives from it, and replaces the operations that the set can do faster.
#pragma once

#include "runebook/simd/layouts.hpp"

namespace runebook::detail::simd {

struct Portable {
  /// Whether the set has a `Window`, which classifies and decodes 64 bytes of UTF-8 at once.
  static constexpr bool has_window = false;
  /// Whether the set has `expand`, which writes a cell of this size for each bit of a packed row.
  static constexpr bool has_expand(std::size_t /*cell_bytes*/) { return false; }

  /// Copies whole cache lines to an aligned place, with non-temporal stores if the set has them.
  static void store_non_temporal(std::byte* to, const std::byte* from, std::size_t lines) {
    std::memcpy(to, from, lines * cache_line);
  }
  /// Makes non-temporal stores visible to other threads.
  static void fence() {}

  /// Zeroes a few kilobytes. On x86, memset is slow to start and waits for non-temporal stores.
  static void zero(std::byte* to, std::size_t bytes) { std::memset(to, 0, bytes); }

  /// Copies 8 bytes or a multiple of 16, in the fewest moves.
  template <std::size_t Bytes>
  static void copy(void* to, const void* from) {
    std::memcpy(to, from, Bytes);
  }

  /// Writes the columns of an 8 x 8 matrix as rows that lie `row_bytes` apart, from the first to
  /// the last.
  static void transpose(const std::uint32_t* from, std::size_t stride, std::byte* to,
                        std::size_t row_bytes) {
    for (std::size_t row = 0; row < 8; ++row, to += row_bytes) {
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < 8; ++i) std::memcpy(to + 4 * i, from + i * stride + row, 4);
    }
  }

  /// Replaces each value v by table[min(v, last)], and returns the OR of the results. The table
  /// has at least 128 entries.
  static std::uint32_t look_up(std::uint32_t* values, std::size_t count, const std::uint32_t* table,
                               std::uint32_t last) {
    std::uint32_t seen = 0;
    for (std::size_t i = 0; i < count; ++i) seen |= values[i] = table[std::min(values[i], last)];
    return seen;
  }

  /// Writes for each value how many of them are smaller. The values are below 2^31, and both arrays
  /// have room up to the next multiple of 32.
  static void rank(const std::uint32_t* values, std::size_t count,
                   std::uint32_t* RUNEBOOK_RESTRICT ranks) {
    constexpr std::size_t run = 16;
    for (std::size_t first = 0; first < count; first += run) {
      std::fill_n(ranks + first, run, 0);
      for (std::size_t j = 0; j < count; ++j) {
        for (std::size_t i = 0; i < run; ++i)
          ranks[first + i] += values[j] < values[first + i] ? 1 : 0;
      }
    }
  }

  /// Computes the dot product of each query with each row of a tile. The result is exact.
  template <std::size_t N>
  static void byte_dots(const Quad* tile, const TermGroup<N>& queries,
                        std::array<TileDots, N>& dots) {
    // Compilers vectorise this at -O2 because it has a sum for each cell and runs of fixed length.
    constexpr std::size_t run = 16;
    for (std::size_t query = 0; query < N; ++query) {
      std::array<std::int32_t, tile_rows * quad_columns> sums{};
      for (const Term& term : queries[query]) {
        std::array<std::int16_t, run> values;
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): these are numbers.
        for (std::size_t i = 0; i < run; ++i) values[i] = term.values[i % quad_columns];
        const auto& cells = tile[term.quad].cells;
        for (std::size_t at = 0; at < cells.size(); at += run) {
          for (std::size_t i = 0; i < run; ++i)
            sums[at + i] += static_cast<std::int16_t>(cells[at + i] * values[i]);
        }
      }
      for (std::size_t row = 0; row < tile_rows; ++row) {
        dots[query][row] =
            sums[4 * row] + sums[4 * row + 1] + sums[4 * row + 2] + sums[4 * row + 3];
      }
    }
  }

  /// A register of unsigned bytes.
  struct Bytes {
    static constexpr std::size_t width = 16;
    std::array<std::uint8_t, width> v;

    static Bytes all(std::uint8_t x) {
      Bytes bytes;
      bytes.v.fill(x);
      return bytes;
    }
    static Bytes load(const std::uint8_t* from) {
      Bytes bytes;
      std::memcpy(bytes.v.data(), from, width);
      return bytes;
    }
    void store(std::uint8_t* to) const { std::memcpy(to, v.data(), width); }

    /// Adds with saturation at 255.
    [[nodiscard]] Bytes plus(Bytes b) const {
      for (std::size_t i = 0; i < width; ++i) {
        const auto room = static_cast<std::uint8_t>(~v[i]);
        b.v[i] = static_cast<std::uint8_t>(v[i] + (b.v[i] < room ? b.v[i] : room));
      }
      return b;
    }
    [[nodiscard]] Bytes min(Bytes b) const {
      for (std::size_t i = 0; i < width; ++i) b.v[i] = v[i] < b.v[i] ? v[i] : b.v[i];
      return b;
    }
    /// Returns a bit for each byte that is at most that of `b`.
    [[nodiscard]] std::uint64_t at_most(const Bytes& b) const {
      std::uint64_t mask = 0;
      for (std::size_t i = 0; i < width; ++i) mask |= std::uint64_t{v[i] <= b.v[i]} << i;
      return mask;
    }
  };

  /// A register of floats or doubles. kernels.hpp builds the longer operations on it.
  template <class T>
  struct Lanes {
    using Scalar = T;
    using Bits = Unsigned<sizeof(T)>;
    static constexpr std::size_t width = 16 / sizeof(T);
    /// The number of rows of a matrix product whose sums fit in registers, at two registers a row.
    static constexpr std::size_t product_rows = 4;
    std::array<T, width> v;

    /// Builds a register from a function of the lane's index.
    template <class Function>
    RUNEBOOK_INLINE static Lanes each(const Function& function) {
      Lanes lanes;
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < width; ++i) lanes.v[i] = function(i);
      return lanes;
    }

    static Lanes all(T x) {
      return each([=](std::size_t) { return x; });
    }
    static Lanes load(const T* from) {
      return each([=](std::size_t i) { return from[i]; });
    }
    /// Reads only `count` values, which are fewer than `width`, and puts `fill` in the other lanes.
    static Lanes load_first(const T* from, std::size_t count, T fill) {
      return each([=](std::size_t i) { return i < count ? from[i] : fill; });
    }
    void store(T* to) const { std::memcpy(to, v.data(), sizeof v); }

    Lanes operator+(const Lanes& b) const {
      return each([&](std::size_t i) { return v[i] + b.v[i]; });
    }
    Lanes operator-(const Lanes& b) const {
      return each([&](std::size_t i) { return v[i] - b.v[i]; });
    }
    Lanes operator*(const Lanes& b) const {
      return each([&](std::size_t i) { return v[i] * b.v[i]; });
    }
    Lanes operator/(const Lanes& b) const {
      return each([&](std::size_t i) { return v[i] / b.v[i]; });
    }
    [[nodiscard]] Lanes times_plus(const Lanes& b, const Lanes& c) const { return *this * b + c; }
    [[nodiscard]] Lanes sqrt() const {
      return each([&](std::size_t i) { return std::sqrt(v[i]); });
    }
    [[nodiscard]] Lanes max(const Lanes& b) const {
      return each([&](std::size_t i) { return std::max(v[i], b.v[i]); });
    }
    /// Returns the larger of these lanes, which are not negative, and the absolute values of `b`.
    /// It compares bits, so a NaN wins. For doubles, a set may get the lower 32 bits wrong.
    [[nodiscard]] Lanes larger_magnitude(const Lanes& b) const {
      constexpr Bits unsign = ~Bits{0} >> 1;
      return each([&](std::size_t i) {
        return std::bit_cast<T>(
            std::max(std::bit_cast<Bits>(v[i]), std::bit_cast<Bits>(b.v[i]) & unsign));
      });
    }
    /// Takes `yes` in the lanes that are less than `limit`, and `no` in the others.
    [[nodiscard]] Lanes if_below(const Lanes& limit, const Lanes& yes, const Lanes& no) const {
      return each([&](std::size_t i) { return v[i] < limit.v[i] ? yes.v[i] : no.v[i]; });
    }
    /// Returns a bit for each lane that is equal to, or at least as large as, that lane of `b`.
    template <Is How>
    [[nodiscard]] std::uint64_t where(const Lanes& b) const {
      std::uint64_t mask = 0;
      for (std::size_t i = 0; i < width; ++i)
        mask |= std::uint64_t{How == Is::equal ? v[i] == b.v[i] : v[i] >= b.v[i]} << i;
      return mask;
    }
    /// Rounds values from -1024 to 1024 to the nearest whole number.
    [[nodiscard]] Lanes round() const {
      return each(
          [&](std::size_t i) { return static_cast<T>(static_cast<int>(v[i] + T{1024.5}) - 1024); });
    }
    /// Computes two to the power of whole numbers, which must give normal numbers.
    [[nodiscard]] Lanes exp2() const {
      return each([&](std::size_t i) {
        return std::bit_cast<T>(static_cast<Bits>(static_cast<int>(v[i]) + exponent_bias<T>)
                                << mantissa_bits<T>);
      });
    }
    /// Exchanges the lanes that lie `Bytes` apart, which is the step of a reduction.
    template <std::size_t Bytes>
    [[nodiscard]] Lanes swapped() const {
      return each([&](std::size_t i) { return v[i ^ Bytes / sizeof(T)]; });
    }
  };
};

}  // namespace runebook::detail::simd
