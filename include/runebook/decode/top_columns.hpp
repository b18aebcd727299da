// The largest values of a block, without sorting it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "runebook/codes/generator.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

struct ColumnValue {
  float value;
  Column column;
};

/// Writes the `count` largest of `width` finite values from `offset` on, the largest first, and
/// the lower column first among equals.
template <class Set>
RUNEBOOK_INLINE inline void top_columns(const float* vector, Column offset, Column width,
                                        std::size_t count, ColumnValue* out) {
  const float* values = vector + offset;
  const ColumnValue* const end = out + count;
  for (float level = std::numeric_limits<float>::infinity(); out != end;) {
    level = Set::largest_below(values, width, level);
    for (Column base = 0; base < width; base += 64) {
      std::uint64_t found = Set::equal(values + base, std::min(width - base, 64U), level);
      for (; found != 0; found &= found - 1) {
        *out++ = {level, offset + base + static_cast<Column>(std::countr_zero(found))};
        if (out == end) return;
      }
    }
  }
}

inline void top_columns(const float* vector, Column offset, Column width, std::size_t count,
                        ColumnValue* out) {
  simd::dispatch([=]<class Set>(Set)
                     RUNEBOOK_INLINE { top_columns<Set>(vector, offset, width, count, out); });
}

}  // namespace runebook::detail
