// Chooses the instruction set at run time, so that users need no -march flag. Unlike dispatch.hpp,
// it includes no intrinsics, which take long to compile.
#pragma once

#include <atomic>
#include <cstdlib>

#include "runebook/base/error.hpp"

namespace runebook::detail::simd {

enum class Isa { portable, neon, avx2, avx512 };
inline constexpr std::array<std::string_view, 4> isa_names = {"portable", "neon", "avx2", "avx512"};

/// Returns the widest instruction set that this processor and compiler have.
inline Isa supported_isa() {
#ifdef RUNEBOOK_X86
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))) {
    return Isa::portable;
  }
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                 __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
                 __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni")
             ? Isa::avx512
             : Isa::avx2;
#elif defined(RUNEBOOK_NEON)
  return Isa::neon;
#else
  return Isa::portable;
#endif
}

inline std::atomic<int> chosen_isa{-1};

RUNEBOOK_COLD inline Isa isa_from_environment() {
  const char* name = std::getenv("RUNEBOOK_ISA");
  if (name == nullptr || *name == '\0') return Isa::avx512;
  for (std::size_t i = 0; i < isa_names.size(); ++i) {
    if (isa_names[i] == name) return static_cast<Isa>(i);
  }
  fail<ConfigError>("RUNEBOOK_ISA must be portable, neon, avx2 or avx512");
}

/// Uses no set wider than `widest` from now on, in every thread. Returns the set in use.
inline Isa limit_isa(Isa widest) {
  const Isa supported = supported_isa();
  const Isa isa =
      widest == Isa::neon && supported != Isa::neon ? Isa::portable : std::min(widest, supported);
  chosen_isa.store(static_cast<int>(isa), std::memory_order_relaxed);
  return isa;
}

/// Returns the set in use, which is the widest unless `limit_isa` or RUNEBOOK_ISA narrows it.
inline Isa active_isa() {
  const int chosen = chosen_isa.load(std::memory_order_relaxed);
  return chosen >= 0 ? static_cast<Isa>(chosen) : limit_isa(isa_from_environment());
}

#ifdef RUNEBOOK_X86
template <class Loops>
RUNEBOOK_AVX2 RUNEBOOK_FLATTEN void run_wide(const Loops& loops) {
  loops();
}
#endif

/// Runs plain loops that the compiler vectorises, with AVX2 if it is in use.
template <class Loops>
void vectorised(const Loops& loops) {
#ifdef RUNEBOOK_X86
  if (active_isa() >= Isa::avx2) return run_wide(loops);
#endif
  loops();
}

}  // namespace runebook::detail::simd
