// Allocation of large results.
#pragma once

#include <Eigen/Core>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <vector>

#if defined(__linux__) && !defined(RUNEBOOK_PORTABLE)
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "runebook/base/error.hpp"

#if !EIGEN_VERSION_AT_LEAST(3, 4, 0)
#error "runebook needs Eigen 3.4 or later"
#endif

namespace runebook {

/// The dense matrices of this library: a row per character, rows back to back.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace detail {

/// Page faults cost more than encoding does, and a huge page takes one fault in place of 512.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__) && !defined(RUNEBOOK_PORTABLE) && defined(MADV_HUGEPAGE)
  if (bytes < (std::size_t{4} << 20)) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) & (page - 1);
  char* const first = static_cast<char*>(data) + skip;
  bytes -= skip;
  madvise(first, bytes, MADV_HUGEPAGE);  // Only hints, so failures do not matter.
#ifdef MADV_POPULATE_WRITE
  // The two ends fill no huge page. Asking for their small pages at once still saves the faults.
  unsigned char resident = 0;
  if (mincore(first + (bytes / page - 1) * page, page, &resident) != 0 || (resident & 1) != 0)
    return;
  constexpr std::size_t huge = std::size_t{2} << 20;
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(first) % huge;
  const std::size_t tail = (bytes - head) % huge;
  madvise(first, head, MADV_POPULATE_WRITE);
  madvise(first + bytes - tail, tail, MADV_POPULATE_WRITE);
#endif
#endif
}

inline double physical_memory() {
#if defined(__linux__) && !defined(RUNEBOOK_PORTABLE)
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
#else
  return static_cast<double>(std::numeric_limits<std::ptrdiff_t>::max());
#endif
}

/// Runs `allocate` for a result of this shape, or says that it cannot fit. The check comes first
/// because a system that overcommits grants the memory and kills the process later.
template <class Allocate>
void allocate_or_explain(std::size_t rows, std::size_t row_bytes, const Allocate& allocate) {
  const double bytes = static_cast<double>(rows) * static_cast<double>(row_bytes);
  try {
    if (bytes > 0x1p28 && bytes > physical_memory()) throw std::bad_alloc();
    allocate();
  } catch (const std::bad_alloc&) {
    fail<SizeError>(
        "a result of {} rows of {} bytes does not fit in memory; work in pieces, or "
        "use a smaller form such as ids or indices",
        rows, row_bytes);
  }
}

/// A matrix whose cells the caller goes on to write.
template <class Scalar>
Matrix<Scalar> new_matrix(std::size_t rows, std::size_t columns) {
  Matrix<Scalar> matrix;
  allocate_or_explain(rows, columns * sizeof(Scalar), [&] {
    matrix.resize(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
  });
  prefer_huge_pages(matrix.data(), rows * columns * sizeof(Scalar));
  return matrix;
}

/// Makes room for `rows` x `columns` items.
template <class T>
void reserve(std::vector<T>& items, std::size_t rows, std::size_t columns = 1) {
  allocate_or_explain(rows, columns * sizeof(T), [&] { items.reserve(rows * columns); });
  prefer_huge_pages(items.data(), rows * columns * sizeof(T));
}

}  // namespace detail
}  // namespace runebook
