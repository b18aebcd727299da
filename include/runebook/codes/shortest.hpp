// Finds the parameters of the shortest code in each family, for a number of symbols.
//
//     const runebook::Coprime shortest{runebook::shortest_moduli(2055, 3)};
#pragma once

#include "runebook/base/function_ref.hpp"
#include "runebook/codes/generator.hpp"

namespace runebook {

/// Returns the smallest N for which `choose:N,k` has `symbols` rows.
RUNEBOOK_API std::uint32_t shortest_choose(std::uint64_t symbols, unsigned k);

enum class Moduli { coprime, prime };

/// Returns `count` ascending, pairwise co-prime moduli whose product reaches `symbols`. They have
/// the least possible sum and, among such sets, the largest product.
RUNEBOOK_API std::vector<std::uint32_t> shortest_moduli(std::uint64_t symbols, unsigned count,
                                                        Moduli kind = Moduli::coprime);

namespace detail {
/// Shares out at most `width` columns among `count` pairwise co-prime moduli that `suits` accepts,
/// or returns none. The moduli lie an eighth of their mean apart: if they were nearly equal, two
/// scripts that overlap in one block would overlap in all.
RUNEBOOK_API std::vector<std::uint32_t> spread_moduli(Column width, unsigned count,
                                                      FunctionRef<bool(Column)> suits);
}  // namespace detail

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/codes/shortest-inl.hpp"
#endif
