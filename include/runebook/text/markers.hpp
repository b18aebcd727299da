// Ids, and the seven special ids, or markers, that stand for no character.
//
//     const bool ended = ids.back() == runebook::marker::etx;
#pragma once

#include "runebook/base/common.hpp"

namespace runebook {

using Id = std::uint32_t;

/// What a search returns when there is no such id.
inline constexpr Id no_id = 0xFFFFFFFF;

/// The target that PyTorch's cross-entropy skips.
inline constexpr std::int64_t ignore_index = -100;

/// The characters from `first` to `last`, both included. Surrogates between them are skipped.
struct CharRange {
  char32_t first;
  char32_t last;
};

namespace marker {

inline constexpr Id pad = 0x00;  ///< Padding. Its row is all zero.
inline constexpr Id soh = 0x01;  ///< A heading or task.
inline constexpr Id stx = 0x02;  ///< Start of text.
inline constexpr Id etx = 0x03;  ///< End of text.
inline constexpr Id eot = 0x04;  ///< End of document.
inline constexpr Id unk = 0x15;  ///< Unknown character.
inline constexpr Id msk = 0x1A;  ///< Mask.

}  // namespace marker

struct Marker {
  Id id;
  std::string_view name;
  char32_t glyph;  ///< It is for display only. In text, a glyph is an ordinary character.
};

inline constexpr std::array<Marker, 7> markers = {{{marker::pad, "PAD", 0x25CC},
                                                   {marker::soh, "SOH", 0x25C0},
                                                   {marker::stx, "STX", 0x25C2},
                                                   {marker::etx, "ETX", 0x25B8},
                                                   {marker::eot, "EOT", 0x25B6},
                                                   {marker::unk, "UNK", 0x25CD},
                                                   {marker::msk, "MSK", 0x2592}}};

/// A bit for each marker's id.
inline constexpr std::uint32_t marker_bits = 0x1FU | 1U << marker::unk | 1U << marker::msk;

/// Returns 1 for a marker and 0 for any other id, without a branch.
constexpr Id marker_flag(Id id) noexcept { return marker_bits >> id % 32 & Id{id / 32 == 0}; }

constexpr bool is_marker(Id id) noexcept { return id < 32 && marker_flag(id) != 0; }

/// Returns the index of a marker's id in `markers`.
constexpr Id marker_index(Id id) noexcept {
  if (id <= marker::eot) return id;
  return id == marker::unk ? 5 : 6;
}

}  // namespace runebook
