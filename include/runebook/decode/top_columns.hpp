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
  double value;
  Column column;
};

/// Writes the `count` largest of `width` values from `offset` on, the largest first, and the lower
/// column first among equals. Every value must be less than the largest of its type.
template <class Set, class Float>
RUNEBOOK_INLINE inline void top_columns(const Float* vector, Column offset, Column width,
                                        std::size_t count, ColumnValue* out) {
  using Operations = simd::SetFor<Set, Float>;
  const Float* values = vector + offset;
  const ColumnValue* const end = out + count;
  for (Float level = std::numeric_limits<Float>::max(); out != end;) {
    level = Operations::largest_below(values, width, level);
    for (Column base = 0; base < width; base += 64) {
      std::uint64_t found = Operations::equal(values + base, std::min(width - base, 64U), level);
      for (; found != 0; found &= found - 1) {
        *out++ = {level, offset + base + static_cast<Column>(std::countr_zero(found))};
        if (out == end) return;
      }
    }
  }
}

template <class Float>
void top_columns(const Float* vector, Column offset, Column width, std::size_t count,
                 ColumnValue* out) {
  simd::dispatch([=]<class Set>(Set)
                     RUNEBOOK_INLINE { top_columns<Set>(vector, offset, width, count, out); });
}

}  // namespace runebook::detail
