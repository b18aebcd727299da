// Finds the few largest values of a block in vector registers, without sorting the block.
#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

struct ColumnValue {
  double value;
  Column column;
};

/// A run of columns, and room for its largest values.
struct RankedRange {
  Column offset;
  Column width;
  std::uint32_t count;        ///< The number of values to find.
  bool only_largest = false;  ///< Whether the largest value is enough, without its column.
  std::vector<ColumnValue> top = std::vector<ColumnValue>(count);
};

/// Takes one pass over the range for each distinct value that it finds, from the largest down.
template <class Set, class T>
RUNEBOOK_INLINE inline void rank_range(const T* vector, RankedRange& range) {
  using L = simd::Lanes<Set, T>;
  const Column offset = range.offset;
  const Column width = range.width;
  const T* values = vector + offset;
  ColumnValue* out = range.top.data();
  const ColumnValue* const end = out + range.count;
  T level = simd::largest<Set>(values, width);
  out->value = level;
  if (range.only_largest) return;
  const L none = L::all(simd::lowest<T>);
  // Each pass takes the columns at one level and, unless it is sure to be the last, finds the next.
  while (true) {
    const L levels = L::all(level);
    const bool is_last = simd::BuiltInVector<L> && out + 1 == end;
    L next = none;
    for (Column base = 0; base < width; base += 64) {
      const Column size = std::min(width - base, 64U);
      std::uint64_t found = 0;
      const auto match = [&](const L& x, std::size_t at) RUNEBOOK_INLINE {
        found |= x.template where<simd::Is::equal>(levels) << at;
      };
      if (is_last) {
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

/// Finds the top of each range: the largest value first, and the lower column first among equals.
/// Every value must be finite, and above the lowest of its type.
template <class T>
void top_columns(const T* vector, std::span<RankedRange> ranges) {
  simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
    for (RankedRange& range : ranges) rank_range<Set>(vector, range);
  });
}

}  // namespace runebook::detail
