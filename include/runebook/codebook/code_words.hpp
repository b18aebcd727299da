#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/decode/row_reader.hpp"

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

/// Checks rows of zeros and ones: dense, sparse, `Packed` or `Indices`.
template <RowInput Input>
std::vector<RowCheck> check_rows(const Codebook& book, const Input& input) {
  static_assert(!HeadOutput<Input>, "binarize the output of a head first");
  const auto cells = detail::cells_of(input, detail::code_of(book));
  detail::RowReader reader(detail::code_of(book), cells);
  std::uint32_t least_weight = 0;
  for (const Block& block : book.blocks()) least_weight += block.min_ones;
  const std::vector<Id> ids = detail::decode_cells(detail::code_of(book), cells, {});

  std::vector<RowCheck> checks;
  book.for_each_row(ids, [&](std::span<const Column> nearest) {
    const std::size_t row = checks.size();
    const detail::Scores values = reader.read(row).scores;
    if (values.empty()) return checks.push_back({Verdict::code_word, marker::pad, 0});
    std::uint32_t weight = 0;
    for (Column c = 0; c < book.dimension(); ++c) {
      if (values[c] != 0 && values[c] != 1) detail::refuse_cell(row, c, "neither 0 nor 1");
      weight += values[c] != 0 ? 1 : 0;
    }

    const auto shared = static_cast<std::uint32_t>(detail::dot(nearest, values));
    const std::uint32_t corrected =
        static_cast<std::uint32_t>(weight + nearest.size()) - 2 * shared;
    Verdict verdict = corrected == 0 ? Verdict::code_word : Verdict::not_a_member;
    if (weight < least_weight || weight > book.max_weight()) verdict = Verdict::wrong_weight;
    checks.push_back({verdict, ids[row], corrected});
  });
  return checks;
}

}  // namespace runebook
