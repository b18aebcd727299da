// Constants that the vector sets share for decoding UTF-8.
//
// A 32-bit lane takes the four bytes from a character's first, that one highest. The high nibble
// of the first byte then selects the payload bits to keep and how far to shift the joined payloads.
#pragma once

#include <array>
#include <cstdint>

namespace runebook::simd {

inline constexpr std::array<std::uint8_t, 16> lead_payload = {
    0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0x7F, 0, 0, 0, 0, 0x1F, 0x1F, 0x0F, 0x07};

inline constexpr std::array<std::uint8_t, 16> unused_bits = {18, 18, 18, 18, 18, 18, 18, 18,
                                                             0,  0,  0,  0,  12, 12, 6,  0};

/// The control characters whose ids went to markers, each at the index of its low nibble.
inline constexpr std::array<std::uint8_t, 16> displaced_by_nibble = {0, 1, 2,    3, 4, 0x15, 0, 0,
                                                                     0, 0, 0x1A, 0, 0, 0,    0, 0};

}  // namespace runebook::simd
