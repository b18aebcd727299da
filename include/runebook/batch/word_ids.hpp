// Splits the sequences of a batch into words at white space.
#pragma once

#include "runebook/batch/layout.hpp"

namespace runebook::detail {

/// Tests for Unicode's property White_Space.
constexpr bool is_white_space(char32_t c) {
  if (c < 0x80) return c == ' ' || c - '\t' < 5;
  return c == 0x85 || c == 0xA0 || c == 0x1680 || c - 0x2000 < 11 || c == 0x2028 || c == 0x2029 ||
         c == 0x202F || c == 0x205F || c == 0x3000;
}

/// Numbers the words of each sequence from 0. White space and the rows of the special mask are in
/// none.
inline void split_into_words(const Alphabet& alphabet, Batch& batch) {
  const std::vector<std::uint8_t> is_special = batch.special_mask();
  batch.word_ids.assign(batch.ids.size(), no_word);
  const std::size_t longest = batch.options.max_word_length;
  const Id* const ids = batch.ids.data();
  std::int32_t* const words = batch.word_ids.data();
  for (std::size_t i = 0; i < batch.size(); ++i) {
    std::int32_t word = no_word;
    std::size_t left = 0;  // The characters that the word may still take.
    // The loop has no branch on the ends of words, which a processor cannot predict.
    for (std::size_t row = batch.first_row(i), end = row + batch.lengths[i]; row < end; ++row) {
      const bool is_outside =
          (is_special[row] | int{is_white_space(alphabet.character(ids[row]))}) != 0;
      word += std::int32_t{left == 0 && !is_outside};
      left = ((left == 0 ? longest : left) - 1) & (std::size_t{is_outside} - 1);
      words[row] = word | -std::int32_t{is_outside};
    }
  }
}

}  // namespace runebook::detail
