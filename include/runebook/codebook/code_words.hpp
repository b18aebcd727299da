#pragma once

#include "runebook/codebook/codebook.hpp"

namespace runebook {

enum class Verdict {
  code_word,     ///< It is the row of an id. A row of zeros is that of PAD.
  wrong_weight,  ///< No id has a row with this number of ones.
  not_a_member   ///< The weight is possible, but no id has these ones.
};

struct RowCheck {
  Verdict verdict;
  Id id;                    ///< The row decodes to this id.
  std::uint32_t corrected;  ///< The row differs from that id's in so many bits.
};

namespace detail {
RUNEBOOK_API std::vector<RowCheck> check_input(const Codebook& book, const InputRows& input);
}

/// Checks rows of zeros and ones: dense, sparse, `Packed` or `Indices`.
template <RowInput Input>
std::vector<RowCheck> check_rows(const Codebook& book, const Input& input) {
  static_assert(!HeadOutput<Input>, "binarize the output of a head first");
  return detail::check_input(book, detail::input_rows(input, detail::code_of(book)));
}

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/codebook/code_words-inl.hpp"
#endif
