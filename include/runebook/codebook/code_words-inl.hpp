#pragma once

#include "runebook/codebook/code_words.hpp"
#include "runebook/decode/row_reader.hpp"

namespace runebook::detail {

RUNEBOOK_API std::vector<RowCheck> check_input(const Codebook& book, const InputRows& input) {
  RowReader reader(code_of(book), input);
  std::uint32_t least_weight = 0;
  for (const Block& block : book.blocks()) least_weight += block.min_ones;
  const std::vector<Id> ids = best_ids(code_of(book), input, {});

  std::vector<RowCheck> checks;
  book.for_each_row(ids, [&](std::span<const Column> nearest) {
    const std::size_t row = checks.size();
    const Scores values = reader.read(row).scores;
    if (values.empty()) return checks.push_back({Verdict::code_word, marker::pad, 0});
    std::uint32_t weight = 0;
    for (Column c = 0; c < book.dimension(); ++c) {
      if (values[c] != 0 && values[c] != 1) refuse_cell(row, c, "neither 0 nor 1");
      weight += values[c] != 0 ? 1 : 0;
    }

    const auto shared = static_cast<std::uint32_t>(dot(nearest, values));
    const std::uint32_t corrected =
        static_cast<std::uint32_t>(weight + nearest.size()) - 2 * shared;
    Verdict verdict = corrected == 0 ? Verdict::code_word : Verdict::not_a_member;
    if (weight < least_weight || weight > book.max_weight()) verdict = Verdict::wrong_weight;
    checks.push_back({verdict, ids[row], corrected});
  });
  return checks;
}

}  // namespace runebook::detail
