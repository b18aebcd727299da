// Every compiler-specific spelling, so that other compilers take the portable path.
#pragma once

#if defined(__GNUC__) && !defined(_MSC_VER) && !defined(RUNEBOOK_PORTABLE)
#define RUNEBOOK_INLINE __attribute__((always_inline))
#define RUNEBOOK_NOINLINE __attribute__((noinline))
#define RUNEBOOK_COLD __attribute__((noinline, cold))
#define RUNEBOOK_UNROLL _Pragma("GCC unroll 16")
#if defined(__x86_64__)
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
#endif
