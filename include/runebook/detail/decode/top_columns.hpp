// Finds the few largest values of a block in vector registers, without sorting the block.
#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/detail/simd/kernels.hpp"

namespace runebook::detail {

struct ColumnValue {
  double value;
  Column column;
};

/// Writes the `count` largest of `width` finite values from `offset` on, the largest first, and
/// the lower column first among equals. Every value must be above the lowest of its type.
template <class Set, class T>
RUNEBOOK_INLINE inline void top_columns(const T* vector, Column offset, Column width,
                                        std::size_t count, ColumnValue* out) {
  using L = simd::Lanes<Set, T>;
  const T* values = vector + offset;
  const ColumnValue* const end = out + count;
  if (count == 0) return;
  const L none = L::all(simd::lowest<T>);
  // Each pass takes the columns at one level and, unless it is sure to be the last, finds the next.
  for (T level = simd::largest<Set>(values, width);;) {
    const L levels = L::all(level);
    L next = none;
    for (Column base = 0; base < width; base += 64) {
      const Column size = std::min(width - base, 64U);
      std::uint64_t found = 0;
      const auto match = [&](const L& x, std::size_t at) RUNEBOOK_INLINE {
        found |= x.template where<simd::Is::equal>(levels) << at;
      };
      if (out + 1 == end) {
        simd::for_each_overlapping<Set>(values + base, size, simd::lowest<T>, match);
      } else {
        simd::for_each_overlapping<Set>(values + base, size, simd::lowest<T>,
                                        [&](const L& x, std::size_t at) RUNEBOOK_INLINE {
                                          match(x, at);
                                          next = next.max(x.if_below(levels, x, none));
                                        });
      }
      for (; found != 0; found &= found - 1) {
        *out++ = {level, offset + base + static_cast<Column>(std::countr_zero(found))};
        if (out == end) return;
      }
    }
    level = simd::reduce<simd::Reduction::largest>(next);
  }
}

template <class T>
void top_columns(const T* vector, Column offset, Column width, std::size_t count,
                 ColumnValue* out) {
  simd::dispatch([=]<class Set>(Set)
                     RUNEBOOK_INLINE { top_columns<Set>(vector, offset, width, count, out); });
}

}  // namespace runebook::detail
