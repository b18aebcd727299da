// Proposes codes for an alphabet.
//
//     const runebook::Codebook best = runebook::plan(runebook::Alphabet::utf8(4), 192)[0].codebook;
#pragma once

#include "runebook/analysis/summary.hpp"
#include "runebook/codes/shortest.hpp"

namespace runebook {

/// Returns the shortest codes of each family, for 2 to 7 ones a row, the narrowest first.
RUNEBOOK_API std::vector<Summary> plan(const Alphabet& alphabet);

/// Returns codes of exactly `width` columns, ordered by falling distance and then by rising weight.
RUNEBOOK_API std::vector<Summary> plan(const Alphabet& alphabet, Column width);

/// Returns codes for a network's input with at most `budget` columns, the recommended one first.
/// Each later one has fewer ones in a row. `wide-4` is the first for `utf8:4` and 2,048 columns.
RUNEBOOK_API std::vector<Summary> plan_input(const Alphabet& alphabet, Column budget);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/analysis/plan-inl.hpp"
#endif
