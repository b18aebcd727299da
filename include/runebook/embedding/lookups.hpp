// What an embedding layer looks up. A vector is a row of slices, and each slice is the sum of a
// few rows of one table. With a single slice, that is the product of a code's row and the table.
#pragma once

#include "runebook/base/memory.hpp"
#include "runebook/codes/structure.hpp"

namespace runebook::detail {

/// A position's key is a number that decides all its lookups.
struct LookupKeys {
  /// `read(first, keys)` writes the keys of the positions from `first` on. It may fill up the last
  /// plane of them.
  FunctionRef<void(std::size_t, std::span<std::uint64_t>)> read;
  /// Works as `Lookups::write` does, for `plane_ids` keys.
  FunctionRef<void(const std::uint64_t*, Plane*)> write;
};

/// Says which rows of the table make up the vector at each position.
struct Lookups {
  std::size_t positions;
  std::size_t slices;
  /// Each slice sums up to one row for each term, times this power of two.
  std::span<const float> terms;
  /// `write(first, count, planes)` is called for up to `plane_ids` positions. It puts the row for
  /// position `first + i` at `planes[slice * terms.size() + term][i]`. A row past the table adds
  /// nothing. No row of the table serves two slices.
  FunctionRef<void(std::size_t, std::size_t, Plane*)> write;
  const LookupKeys* keys = nullptr;  ///< With these, the vector of a repeated key is copied.

  [[nodiscard]] std::size_t planes() const { return slices * terms.size(); }
};

/// Each row of a pooled result is the sum of some positions, over the root of their number.
struct Pooling {
  std::vector<std::int32_t> rows;  ///< The row that each position adds to, or -1.
  std::vector<double> scales;      ///< For each row, 1 / sqrt(its positions).
  std::vector<std::size_t> cuts;   ///< No row has positions on both sides of these. They ascend.
};

/// A row-major table without gaps.
template <class Scalar>
struct SliceTable {
  Scalar* data;
  std::size_t rows;
  std::size_t width;
};

/// Returns uninitialised numbers that start at a cache line, so that a slice spans as few lines as
/// it can.
template <class Scalar>
std::shared_ptr<Scalar> aligned_cells(std::size_t rows, std::size_t columns) {
  constexpr std::size_t line = 64;
  std::shared_ptr<Scalar[]> cells;
  allocate_or_explain(rows, columns * sizeof(Scalar),
                      [&] { cells.reset(new Scalar[rows * columns + line]); });
  return {cells,
          cells.get() + -reinterpret_cast<std::uintptr_t>(cells.get()) % line / sizeof(Scalar)};
}

}  // namespace runebook::detail
