// Computes the indices of a co-prime code in vector registers, which beats copying cached rows.
#pragma once

#include "runebook/codes/bound_code.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

inline constexpr std::size_t remainder_ids = 16;

/// Writes `Count` columns for each id of `groups` groups.
/// The loop has a fixed length and no branches, so the compiler vectorises it.
template <std::size_t Count>
RUNEBOOK_INLINE inline void write_remainder_groups(const BoundCode& code,
                                                   const Id* RUNEBOOK_RESTRICT ids,
                                                   std::size_t groups,
                                                   std::byte* RUNEBOOK_RESTRICT out) {
  std::array<Modulus, Count> moduli;
  std::copy_n(code.parts()[0].facts.moduli.data(), Count, moduli.data());
  const Column filler = code.dimension();
  for (; groups != 0;
       --groups, ids += remainder_ids, out += remainder_ids * Count * sizeof(Column)) {
    for (std::size_t i = 0; i < remainder_ids; ++i) {
      const Column is_pad = 0 - Column{ids[i] == marker::pad};
      RUNEBOOK_UNROLL
      for (std::size_t j = 0; j < Count; ++j) {
        const Column column = (moduli[j].column_of(ids[i]) & ~is_pad) | (filler & is_pad);
        std::memcpy(out + (i * Count + j) * sizeof column, &column, sizeof column);
      }
    }
  }
}

/// Writes 32-bit indices for as many of the first ids as suit this method, and returns how many.
inline std::size_t write_remainders(const BoundCode& code, std::span<const Id> ids, void* out) {
  const std::size_t count = code.parts().size() == 1 ? code.parts()[0].facts.moduli.size() : 0;
  if (count != 2 && count != 4) return 0;
  return simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
    const std::size_t groups = Set::has_window ? ids.size() / remainder_ids : 0;
    if constexpr (Set::has_window) {
      auto* const bytes = static_cast<std::byte*>(out);
      count == 2 ? write_remainder_groups<2>(code, ids.data(), groups, bytes)
                 : write_remainder_groups<4>(code, ids.data(), groups, bytes);
    }
    return remainder_ids * groups;
  });
}

}  // namespace runebook::detail
