// The constants and data layouts that the instruction sets share.
#pragma once

#include "runebook/base/common.hpp"

namespace runebook::detail::simd {

inline constexpr std::size_t cache_line = 64;

inline std::byte* next_line(std::byte* byte) {
  return byte + cache_line - reinterpret_cast<std::uintptr_t>(byte) % cache_line;
}

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr int exponent_bias = std::numeric_limits<T>::max_exponent - 1;
template <class T>
inline constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;

/// Points at 72 readable bytes of text, and copies them if fewer are left, with zeros past the end.
/// A window has 64, but decoding loads 16 from offset 56.
class WindowBytes {
 public:
  static constexpr std::size_t readable = 72;

  RUNEBOOK_INLINE WindowBytes(const std::uint8_t* text, std::size_t available) : data_(text) {
    if (available >= copy_.size()) return;
    copy_.fill(0);
    std::memcpy(copy_.data(), text, available);
    data_ = copy_.data();
  }
  WindowBytes(const WindowBytes&) = delete;
  WindowBytes& operator=(const WindowBytes&) = delete;

  [[nodiscard]] const std::uint8_t* data() const { return data_; }

 private:
  const std::uint8_t* data_;
  std::array<std::uint8_t, readable> copy_;
};

/// To decode UTF-8, a 32-bit lane takes four bytes, with the character's first byte highest. That
/// byte's high nibble then selects the payload bits to keep, and how far to shift the result.
inline constexpr std::array<std::uint8_t, 16> lead_payload = {
    0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0, 0, 0, 0, 0x1F, 0x1F, 0x0F, 0x07};

inline constexpr std::array<std::uint8_t, 16> unused_bits = {18, 18, 18, 18, 18, 18, 18, 18,
                                                             0,  0,  0,  0,  12, 12, 6,  0};

/// The control characters whose ids went to markers, each at the index of its low nibble.
inline constexpr std::array<std::uint8_t, 16> displaced_by_nibble = {0, 1, 2,    3, 4, 0x15, 0, 0,
                                                                     0, 0, 0x1A, 0, 0, 0,    0, 0};

/// For each pattern of starts in eight bytes, the shuffle that gives every character a lane.
inline constexpr auto gathers = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (unsigned pattern = 0; pattern < table.size(); ++pattern) {
    std::uint32_t* lane = table[pattern].data();
    for (unsigned left = pattern; left != 0; left &= left - 1) {
      *lane++ = 0x00010203U + 0x01010101U * static_cast<unsigned>(std::countr_zero(left));
    }
  }
  return table;
}();

/// The same for lanes of 16 bits that hold a value for each of the eight bytes.
inline constexpr auto short_gathers = [] {
  std::array<std::array<std::uint16_t, 8>, 256> table{};
  for (unsigned pattern = 0; pattern < table.size(); ++pattern) {
    std::uint16_t* lane = table[pattern].data();
    for (unsigned left = pattern; left != 0; left &= left - 1)
      *lane++ = static_cast<std::uint16_t>(0x0100 + 0x0202 * std::countr_zero(left));
  }
  return table;
}();

// Word search multiplies sparse queries with tiles of rows that have a byte for each cell.
inline constexpr std::size_t tile_rows = 64;
inline constexpr std::size_t quad_columns = 4;

/// A quad holds four neighbouring columns of a tile, row after row.
struct alignas(simd::cache_line) Quad {
  std::array<std::uint8_t, tile_rows * quad_columns> cells;
};

/// A term holds four neighbouring values of a query.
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

enum class Is { equal, at_least };

/// The compiler's own vector of integers, for the sets other than the portable one. It splits a
/// vector that is wider than `vector_bytes` into slow pieces.
template <class T, std::size_t Count>
struct Vector {
#if defined(RUNEBOOK_X86) || defined(RUNEBOOK_NEON)
  using Type [[gnu::vector_size(Count * sizeof(T))]] = T;
#endif
};

#ifdef RUNEBOOK_X86
inline constexpr std::size_t vector_bytes = 32;
#else
inline constexpr std::size_t vector_bytes = 16;
#endif

}  // namespace runebook::detail::simd
