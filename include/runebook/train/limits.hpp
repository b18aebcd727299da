// Training past one of these limits is refused before any work is done for it.
//
//     const std::size_t hidden = std::min(wanted, train::limits::hidden);
#pragma once

#include "runebook/base/common.hpp"

namespace runebook::train::limits {

inline constexpr std::size_t characters = 1U << 16;  ///< Distinct characters in a corpus.
inline constexpr std::size_t ones = 1U << 22;  ///< Distinct characters times the ones in a row.
inline constexpr std::size_t hidden = 4096;    ///< Hidden units.
inline constexpr std::size_t head_columns = 1U << 16;  ///< Columns of a code-sized head.
inline constexpr std::size_t parameters = 1U << 26;    ///< Stored weights: 1 GiB while training.
inline constexpr std::size_t table_cells = 1U << 28;   ///< Cells of a learned table: 1 GiB.

}  // namespace runebook::train::limits
