// What every header of the library builds on: the standard vocabulary types, fmt, and each
// compiler-specific spelling. Compilers other than GCC and Clang take the portable path.
#pragma once

#include <fmt/core.h>
#if FMT_VERSION < 90000
#error "runebook needs fmt 9 or later"
#elif FMT_VERSION >= 110000 || defined(FMT_HEADER_ONLY)
#include <fmt/format.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "runebook/version.hpp"

// A function with this mark is declared in one header and defined in a *-inl.hpp file. The header
// includes that file, unless runebook::compiled has built it into a library.
#ifdef RUNEBOOK_COMPILED
#define RUNEBOOK_API
#else
#define RUNEBOOK_API inline
#endif

// This makes a class or function a template without parameters. A compiler instantiates the
// containers and algorithms of an inline function even if nothing calls it, but not a template's.
#define RUNEBOOK_ON_DEMAND template <class...>

#if defined(__GNUC__) && !defined(_MSC_VER) && !defined(RUNEBOOK_PORTABLE)
#define RUNEBOOK_INLINE __attribute__((always_inline))
#define RUNEBOOK_NOINLINE __attribute__((noinline))
// GCC optimises whatever follows a call of a cold function for size. A user's code must therefore
// never reach one without a call in between, except on the way to an exception.
#define RUNEBOOK_COLD __attribute__((noinline, cold))
#define RUNEBOOK_UNROLL _Pragma("GCC unroll 16")
#define RUNEBOOK_RESTRICT __restrict
#if defined(__aarch64__) && defined(__ARM_NEON) && defined(__AARCH64EL__)
#define RUNEBOOK_NEON 1
#elif defined(__x86_64__)
#define RUNEBOOK_X86 1
#define RUNEBOOK_FLATTEN __attribute__((flatten))
#define RUNEBOOK_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define RUNEBOOK_AVX512                                                                \
  __attribute__((                                                                      \
      target("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi," \
             "avx512vbmi2,avx512vnni")))
// GCC 12 warns about the deliberately undefined operands inside its own intrinsics.
#ifdef __clang__
#define RUNEBOOK_BEGIN_INTRINSICS _Pragma("GCC diagnostic push")
#else
#define RUNEBOOK_BEGIN_INTRINSICS                                                      \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"") \
      _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#endif
#define RUNEBOOK_END_INTRINSICS _Pragma("GCC diagnostic pop")
#endif
#else
#define RUNEBOOK_INLINE
#define RUNEBOOK_NOINLINE
#define RUNEBOOK_COLD
#define RUNEBOOK_UNROLL
#define RUNEBOOK_RESTRICT
#endif

namespace runebook::detail {
/// The unsigned integer of 4 or 8 bytes.
template <std::size_t Size>
using Unsigned = std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>;
}  // namespace runebook::detail
