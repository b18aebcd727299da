// Input past one of these limits is refused before any work is done for it.
//
//     if (token.size() > runebook::limits::token_bytes) skip(token);
#pragma once

#include "runebook/base/common.hpp"

namespace runebook::limits {

inline constexpr std::uint32_t capacity = 1U << 21;     ///< Ids in an alphabet.
inline constexpr std::uint32_t block_width = 1U << 21;  ///< A modulus, or any other parameter.
inline constexpr std::uint32_t columns = 1U << 22;      ///< Columns in a code.
inline constexpr std::uint32_t weight = 1024;           ///< Ones in a row.
inline constexpr std::size_t parts = 64;                ///< Parts in a code.
inline constexpr std::size_t chain_steps = 32;          ///< Steps in a chain.
inline constexpr std::size_t beams = 4096;              ///< Beams of one prompt.
inline constexpr unsigned ngram = 8;                    ///< Ids in an n-gram.
inline constexpr std::uint32_t special_tokens = 4096;   ///< Special tokens in an alphabet.
inline constexpr std::size_t special_name_bytes = 256;  ///< The name of one, as UTF-8.
inline constexpr std::size_t line_bytes = 8U << 20;     ///< Fits all of Unicode in any order.
inline constexpr std::size_t npy_header_bytes = 65536;  ///< The dictionary that starts a .npy file.
inline constexpr std::size_t safetensors_header_bytes = 100'000'000;  ///< As the format says.
inline constexpr unsigned threads = 64;  ///< A request for more uses this many.

// These apply to word codes.
inline constexpr std::size_t token_bytes = 65536;     ///< One token, as UTF-8.
inline constexpr double token_count = 1e30;           ///< How often a token is said to occur.
inline constexpr std::size_t fields = 64;             ///< Fields in a token's code.
inline constexpr std::uint32_t word_columns = 65536;  ///< Columns in a token's code.
inline constexpr std::uint32_t field_share = 10000;   ///< A field's share, in percent.

}  // namespace runebook::limits
