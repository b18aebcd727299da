// Input past one of these limits is refused before any work is done for it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace runebook::limits {

inline constexpr std::uint32_t capacity = 1U << 21;     ///< Ids in an alphabet.
inline constexpr std::uint32_t block_width = 1U << 21;  ///< A modulus, or any other parameter.
inline constexpr std::uint32_t columns = 1U << 22;      ///< Columns in a code.
inline constexpr std::uint32_t weight = 1024;           ///< Ones in a row.
inline constexpr std::size_t parts = 64;                ///< Parts in a code.
inline constexpr std::size_t line_bytes = 8U << 20;     ///< Fits all of Unicode in any order.
inline constexpr std::size_t npy_header_bytes = 65536;  ///< The dictionary that starts a .npy file.
inline constexpr unsigned threads = 64;                 ///< A request for more uses this many.

}  // namespace runebook::limits
