// Sums the rows of a table for one plane of positions, and adds to them, in vector registers.
#pragma once

#include "runebook/embedding/lookups.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

/// One number, with the operations of a register that the kernels below use.
template <class T>
struct OneLane {
  static constexpr std::size_t width = 1;
  T v;

  static OneLane all(T x) { return {x}; }
  static OneLane load(const T* from) { return {*from}; }
  void store(T* to) const { *to = v; }
  OneLane operator+(OneLane b) const { return {v + b.v}; }
  OneLane operator*(OneLane b) const { return {v * b.v}; }
};

template <class L, std::size_t N>
using Registers = std::array<L, N>*;

/// Covers `width` cells by calls of `task(registers, first)`, whose first argument only has the
/// type of an array of registers. A slice is often narrower than the widest register.
template <class Set, class T, class Task>
RUNEBOOK_INLINE inline void cover_with_registers(std::size_t width, const Task& task) {
  using Widest = simd::Lanes<Set, T>;
  std::size_t first = 0;
  const auto cover = [&]<class L, std::size_t N>(Registers<L, N> registers) RUNEBOOK_INLINE {
    for (; first + N * L::width <= width; first += N * L::width) task(registers, first);
  };
  cover(Registers<Widest, 4>());
  if (first == width) return;
  cover(Registers<Widest, 2>());
  cover(Registers<Widest, 1>());
  if constexpr (sizeof(Widest) > 32) cover(Registers<simd::Lanes<typename Set::Half, T>, 1>());
  if constexpr (sizeof(Widest) > 16) cover(Registers<simd::Lanes<simd::Portable, T>, 1>());
  cover(Registers<OneLane<T>, 1>());
}

/// Writes a run of registers for each of `count` positions, `stride` apart. It sums for several
/// positions at once, so that their cache misses overlap.
template <class L, std::size_t N, class Scalar>
RUNEBOOK_INLINE inline void gather_run(const Plane* const planes,
                                       const std::span<const float> terms, const std::size_t count,
                                       const SliceTable<const Scalar> table, Scalar* const out,
                                       const std::size_t stride) {
  constexpr std::size_t together = N == 4 ? 2 : 4;
  for (std::size_t i = 0; i < count; i += together) {
    std::array<L, together * N> sums{};
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const L factor = L::all(terms[term]);
      RUNEBOOK_UNROLL
      for (std::size_t j = 0; j < sums.size(); ++j) {
        if (const Column row = planes[term][i + j / N]; row < table.rows) [[likely]]
          sums[j] = sums[j] + L::load(table.data + row * table.width + j % N * L::width) * factor;
      }
    }
    RUNEBOOK_UNROLL
    for (std::size_t j = 0; j < sums.size(); ++j) {
      if (i + j / N < count) [[likely]]
        sums[j].store(out + (i + j / N) * stride + j % N * L::width);
    }
  }
}

/// Writes the vectors of the first `count` positions of the planes.
template <class Scalar>
void gather_planes(const Lookups& lookups, const Plane* planes, std::size_t count,
                   SliceTable<const Scalar> table, Scalar* out) {
  simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    cover_with_registers<Set, Scalar>(
        table.width,
        [&]<class L, std::size_t N>(Registers<L, N>, std::size_t first) RUNEBOOK_INLINE {
          for (std::size_t slice = 0; slice < lookups.slices; ++slice) {
            gather_run<L, N>(planes + slice * lookups.terms.size(), lookups.terms, count,
                             SliceTable<const Scalar>{table.data + first, table.rows, table.width},
                             out + slice * table.width + first, lookups.slices * table.width);
          }
        });
  });
}

/// Copies `from(i)` to `to(i)` for each i below `count`, or adds it there. Both have `width` cells.
template <bool Adds, class Scalar, class From, class To>
void move_vectors(std::size_t count, std::size_t width, const From from, const To to) {
  simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
    for (std::size_t i = 0; i < count; ++i) {
      const Scalar* const source = from(i);
      Scalar* const target = to(i);
      cover_with_registers<Set, Scalar>(
          width, [=]<class L, std::size_t N>(Registers<L, N>, std::size_t first) RUNEBOOK_INLINE {
            RUNEBOOK_UNROLL
            for (std::size_t j = 0; j < N; ++j) {
              const std::size_t at = first + j * L::width;
              (Adds ? L::load(source + at) + L::load(target + at) : L::load(source + at))
                  .store(target + at);
            }
          });
    }
  });
}

/// Adds `count` vectors to `sums`. Unless `out` is null, it then moves the scaled sums onto that.
template <class Scalar>
void pool_vectors(const Scalar* vectors, std::size_t count, std::span<double> sums, double scale,
                  Scalar* out) {
  simd::dispatch([=](auto) RUNEBOOK_INLINE {
    // Compilers vectorise loops of a fixed length at -O2.
    const auto pool = [=](auto group, double* RUNEBOOK_RESTRICT own, const Scalar* from,
                          Scalar* RUNEBOOK_RESTRICT to) RUNEBOOK_INLINE {
      for (std::size_t i = 0; i < count; ++i, from += sums.size()) {
        for (std::size_t c = 0; c < group; ++c) own[c] += from[c];
      }
      if (out == nullptr) return;
      for (std::size_t c = 0; c < group; ++c) to[c] += static_cast<Scalar>(own[c] * scale);
      std::fill_n(own, std::size_t{group}, 0);
    };
    std::size_t c = 0;
    const auto cover = [&](auto group) RUNEBOOK_INLINE {
      for (; c + group <= sums.size(); c += group)
        pool(group, &sums[c], vectors + c, out != nullptr ? out + c : nullptr);
    };
    cover(std::integral_constant<std::size_t, 32>());
    cover(std::integral_constant<std::size_t, 1>());
  });
}

/// Adds a run of registers from each of `count` vectors, which lie `stride` apart, to the table.
template <class L, std::size_t N, class Scalar>
RUNEBOOK_INLINE inline void scatter_run(const Plane* const planes,
                                        const std::span<const float> terms, const std::size_t count,
                                        const Scalar* from, const std::size_t stride,
                                        const SliceTable<Scalar> table) {
  for (std::size_t i = 0; i < count; ++i) {
    std::array<L, N> run;
    RUNEBOOK_UNROLL
    for (std::size_t j = 0; j < N; ++j) run[j] = L::load(from + i * stride + j * L::width);
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const L factor = L::all(terms[term]);
      if (planes[term][i] >= table.rows) continue;
      Scalar* const row = table.data + planes[term][i] * table.width;
      RUNEBOOK_UNROLL
      for (std::size_t j = 0; j < N; ++j)
        (L::load(row + j * L::width) + run[j] * factor).store(row + j * L::width);
    }
  }
}

struct SliceRange {
  std::size_t first;
  std::size_t end;
};

/// Adds some slices of `count` vectors to the rows that they use.
template <class Scalar>
void scatter_planes(const Lookups& lookups, const Plane* planes, std::size_t count,
                    const Scalar* vectors, SliceRange own, SliceTable<Scalar> table) {
  simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    cover_with_registers<Set, Scalar>(
        table.width,
        [&]<class L, std::size_t N>(Registers<L, N>, std::size_t first) RUNEBOOK_INLINE {
          for (std::size_t slice = own.first; slice < own.end; ++slice) {
            scatter_run<L, N>(planes + slice * lookups.terms.size(), lookups.terms, count,
                              vectors + slice * table.width + first, lookups.slices * table.width,
                              SliceTable<Scalar>{table.data + first, table.rows, table.width});
          }
        });
  });
}

}  // namespace runebook::detail
