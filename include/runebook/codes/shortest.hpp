// The shortest codes of each family for a number of symbols.
#pragma once

#include "runebook/error.hpp"

namespace runebook {

/// The smallest N for which `choose:N,k` has `symbols` rows.
RUNEBOOK_API std::uint32_t shortest_choose(std::uint64_t symbols, unsigned k);

enum class Moduli { coprime, prime };

/// `count` pairwise co-prime moduli with the least sum whose product reaches `symbols`, ascending.
/// Of several, those with the largest product.
RUNEBOOK_API std::vector<std::uint32_t> shortest_moduli(std::uint64_t symbols, unsigned count,
                                                        Moduli kind = Moduli::coprime);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/detail/codes/shortest-inl.hpp"
#endif
