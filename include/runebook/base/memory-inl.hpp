#pragma once

#include <new>

#if defined(__linux__) && !defined(RUNEBOOK_PORTABLE)
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "runebook/base/memory.hpp"

namespace runebook::detail {

RUNEBOOK_API void prefer_huge_pages([[maybe_unused]] void* data,
                                    [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__) && !defined(RUNEBOOK_PORTABLE) && defined(MADV_HUGEPAGE)
  if (bytes < (std::size_t{4} << 20)) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) & (page - 1);
  char* const first = static_cast<char*>(data) + skip;
  bytes -= skip;
  madvise(first, bytes, MADV_HUGEPAGE);  // These are only hints, so failures do not matter.
#ifdef MADV_POPULATE_WRITE
  // The two ends fill no huge page. Mapping their small pages in one call saves page faults.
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

RUNEBOOK_API void allocate_or_explain(std::size_t rows, std::size_t row_bytes,
                                      FunctionRef<void()> allocate) {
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

}  // namespace runebook::detail
