// Runs a kernel with the vector operations of the instruction set in use.
#pragma once

#include "runebook/simd/avx2.hpp"
#include "runebook/simd/avx512.hpp"
#include "runebook/simd/isa.hpp"
#include "runebook/simd/neon.hpp"
#include "runebook/simd/portable.hpp"

namespace runebook::detail::simd {

#ifdef RUNEBOOK_X86
template <class Kernel>
RUNEBOOK_AVX2 RUNEBOOK_FLATTEN auto run_avx2(const Kernel& kernel) {
  return kernel(Avx2{});
}

template <class Kernel>
RUNEBOOK_AVX512 RUNEBOOK_FLATTEN auto run_avx512(const Kernel& kernel) {
  return kernel(Avx512{});
}
#endif

/// Calls `kernel(set)` with the operations of the active set. Mark the kernel and the templates
/// that it calls RUNEBOOK_INLINE: they are written once and compiled into each set's entry point.
template <class Kernel>
auto dispatch(const Kernel& kernel) {
#ifdef RUNEBOOK_X86
  const Isa isa = active_isa();
  if (isa == Isa::avx512) return run_avx512(kernel);
  if (isa == Isa::avx2) return run_avx2(kernel);
#elif defined(RUNEBOOK_NEON)
  if (active_isa() == Isa::neon) return kernel(Neon{});
#endif
  return kernel(Portable{});
}

}  // namespace runebook::detail::simd
