// Writes a run of ids as dense rows, as column indices or as packed bits.
#pragma once

#include "runebook/output/job.hpp"
#include "runebook/output/remainders.hpp"
#include "runebook/output/row_cache.hpp"
#include "runebook/output/row_sink.hpp"

namespace runebook::detail {

/// For each row, this calls `write(out, row)` and then moves `out` on by `advance(row)` cells.
template <class T, class Write, class Advance>
struct RowCursor {
  T* out;
  Write write;
  Advance advance;

  template <class Cell>
  RUNEBOOK_INLINE void operator()(const Cell* row) {
    const std::size_t step = advance(row);
    write(out, row);
    out += step;
  }
};

template <class T, class Write, class Advance>
RowCursor(T*, Write, Advance) -> RowCursor<T, Write, Advance>;

/// The `advance` of rows that all have the same number of cells.
struct Every {
  std::size_t cells;
  std::size_t operator()(const void*) const { return cells; }
};

template <class Set, std::size_t Bytes>
struct ShortCopy {
  RUNEBOOK_INLINE void operator()(void* to, const void* from) const {
    Set::template copy<Bytes>(to, from);
  }
};

/// Calls `task` with a function that copies at least `bytes`, in whole moves. Rows are so
/// short that a loop or a call for each would cost more than the copy.
template <class Task>
void with_short_copy(std::size_t bytes, const Task& task) {
  static_assert(RowCache::overread >= 16 && RowSink::spill_bytes >= 16);
  if (bytes > 64)
    return task([bytes](void* to, const void* from) { std::memcpy(to, from, bytes); });
  simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    if (bytes <= 8) return task(ShortCopy<Set, 8>{});
    if (bytes <= 16) return task(ShortCopy<Set, 16>{});
    if (bytes <= 32) return task(ShortCopy<Set, 32>{});
    if (bytes <= 48) return task(ShortCopy<Set, 48>{});
    return task(ShortCopy<Set, 64>{});
  });
}

/// `one` is the bytes of a 1 in the caller's type.
template <class T>
void write_dense(const BoundCode& code, std::span<const Id> ids, bool fill_cache, T one, T* out) {
  const std::size_t width = code.dimension();
  RowScratch<std::uint8_t> scratch;
  const bool done = simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    // If most cache lines hold a one, expanding the bits is quicker than zeroing and then setting.
    if constexpr (Set::has_expand(sizeof(T))) {
      const bool crowded = sizeof(T) == 1 || 24 * std::size_t{code.max_weight()} >= width;
      if (crowded && fill_cache && cache_of(code).keeps_packed()) {
        const auto expand = [width, one](T* to, const std::uint8_t* bits)
                                RUNEBOOK_INLINE { Set::expand(bits, width, one, to); };
        cache_of(code).for_each<std::uint8_t>(ids, fill_cache, scratch,
                                              RowCursor{out, expand, Every{width}});
        return true;
      }
    }
    Set::zero(reinterpret_cast<std::byte*>(out), ids.size() * width * sizeof(T));
    return false;
  });
  if (done) return;
  cache_of(code).for_each<Column>(
      ids, fill_cache, scratch, [out, width, one](const Column* cells) mutable {
        const IndexRow index_row(cells);
        const Column* next = index_row.begin();
        const Column* const end = index_row.end();
        for (; end - next >= 4; next += 4) {
          const std::array<Column, 4> four = {next[0], next[1], next[2], next[3]};
          RUNEBOOK_UNROLL
          for (const Column column : four) out[column] = one;
        }
        for (; next != end; ++next) out[*next] = one;
        out += width;
      });
}

/// Writes each row's indices `advance(cells)` cells after those of the row before.
template <class T, class Advance>
RUNEBOOK_NOINLINE void write_indices(const BoundCode& code, std::span<const Id> ids,
                                     bool fill_cache, T* out, Advance advance) {
  if constexpr (sizeof(T) == sizeof(Column) && std::is_same_v<Advance, Every>) {
    const std::size_t done = write_remainders(code, ids, out);
    if (done == ids.size()) return;
    ids = ids.subspan(done);
    out += done * advance.cells;
  }
  RowScratch<Column> scratch;
  const auto copy_rows = [&](auto copy) RUNEBOOK_INLINE {
    const auto copy_ones = [copy](T* to, const Column* cells)
                               RUNEBOOK_INLINE { copy(to, IndexRow(cells).begin()); };
    cache_of(code).for_each<Column>(ids, fill_cache, scratch, RowCursor{out, copy_ones, advance});
  };
  const std::size_t width = code.max_weight();
  if constexpr (sizeof(T) == sizeof(Column)) {
    with_short_copy(width * sizeof(T), copy_rows);
  } else {
    copy_rows([width](T* to, const Column* from) {
      for (std::size_t i = 0; i < width; ++i) to[i] = T::of(std::uint64_t{from[i]});
    });
  }
}

inline void write_bits(const BoundCode& code, std::span<const Id> ids, bool fill_cache,
                       std::uint8_t* out) {
  const std::size_t width = code.packed_bytes();
  RowScratch<std::uint8_t> scratch;
  if (!cache_of(code).keeps_packed()) {
    std::memset(out, 0, ids.size() * width);
    cache_of(code).for_each<Column>(ids, fill_cache, scratch,
                                    [out, width](const Column* cells) mutable {
                                      set_bits(IndexRow(cells), out);
                                      out += width;
                                    });
    return;
  }
  with_short_copy(width, [&](auto copy) RUNEBOOK_INLINE {
    cache_of(code).for_each<std::uint8_t>(ids, fill_cache, scratch,
                                          RowCursor{out, copy, Every{width}});
  });
}

}  // namespace runebook::detail
