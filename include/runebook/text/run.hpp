// What the kernels of all the encodings have in common.
#pragma once

#include "runebook/base/common.hpp"

namespace runebook::detail {

/// A kernel reads up to this many code units at once, and may write as many ids past its end.
inline constexpr std::size_t window_units = 64;

/// What a kernel does with a text.
enum class Pass { count, decode };

/// A run is the well-formed start of a text.
struct Run {
  std::size_t units = 0;
  std::size_t characters = 0;
  unsigned longest = 1;    ///< No character of the run has more bytes in UTF-8.
  bool displaced = false;  ///< A written ordinal may collide with a marker's id.
  bool replaced = false;   ///< The run goes on past ill-formed text, which became U+FFFD.
};

/// Counts the characters of a text in any encoding but UTF-8 and, unless `out` is null, writes
/// their ordinals. It stops at a lone surrogate, or at a value past U+10FFFF. Only UTF-16 has
/// pairs.
template <std::size_t UnitBytes, bool HasPairs>
Run read_wide(const char* data, std::size_t units, std::uint32_t* out);

/// Readers reach the kernel through this, so a program without wide text never compiles it.
struct WideEncoding {
  std::size_t unit_bytes;
  bool has_pairs;
  decltype(&read_wide<2, true>) read;
};

template <std::size_t UnitBytes, bool HasPairs>
inline constexpr WideEncoding wide_encoding = {UnitBytes, HasPairs, read_wide<UnitBytes, HasPairs>};

}  // namespace runebook::detail
