// Activations and draws for any matrix, behind `InputRows`.
#pragma once

#include "runebook/decode/row_reader.hpp"
#include "runebook/decode/searcher.hpp"
#include "runebook/heads/heads.hpp"
#include "runebook/heads/id_sampler.hpp"

namespace runebook::detail {

RUNEBOOK_API void write_probabilities(const Codebook& book, const InputRows& input, float* out) {
  RowReader reader(code_of(book), input);
  std::vector<double> weights;
  for (std::size_t row = 0; row < input.rows; ++row) {
    const double unit = reader.read_output(row);
    for (const Block& block : book.blocks()) {
      const std::span<double> values(reader.doubles() + block.offset, block.width);
      if (input.head == Head::softmax && !block.is_free()) {
        const double sum = simd::softmax_weights(values, unit, weights).sum;
        for (const double weight : weights) *out++ = static_cast<float>(weight / sum);
        continue;
      }
      for (const double value : values) {
        const double tail = relative_weight(-std::abs(value), unit);
        *out++ = static_cast<float>((value > 0 ? 1 : tail) / (1 + tail));
      }
    }
  }
}

RUNEBOOK_API void write_binary(const Codebook& book, const InputRows& input, std::uint8_t* rows) {
  RowReader reader(code_of(book), input);
  RankedRange range{0, 0, book.max_weight() + 1};
  for (std::size_t row = 0; row < input.rows; ++row) {
    const double* scores = reader.read(row).scores.doubles;
    std::uint8_t* out = rows + row * book.dimension();
    for (const Block& block : book.blocks()) {
      const std::span<std::uint8_t> cells(out + block.offset, block.width);
      if (block.may_be_absent() && std::count(cells.begin(), cells.end(), 1) == 0) continue;
      for (Column c = 0; c < block.width; ++c) {
        cells[c] = block.is_free() && scores[block.offset + c] > 0 ? 1 : 0;
      }
      if (block.is_free()) continue;
      range.offset = block.offset;
      range.width = block.width;
      range.count = block.max_ones;
      top_columns(scores, {&range, 1});
      for (std::uint32_t i = 0; i < range.count; ++i) out[range.top[i].column] = 1;
    }
  }
}

RUNEBOOK_API std::vector<double> score_ids(const Codebook& book, const InputRows& input,
                                           std::span<const Id> ids) {
  RowReader reader(code_of(book), input);
  if (ids.size() != input.rows) {
    fail<SizeError>("there are {} ids for {} rows", ids.size(), input.rows);
  }

  std::vector<double> result;
  book.for_each_row(ids, [&](std::span<const Column> ones) {
    const std::size_t row = result.size();
    if (ids[row] == marker::pad) return result.push_back(0);
    const RowView view = reader.read(row, true);
    result.push_back(log_probability(dot(ones, view.scores), view));
  });
  return result;
}

RUNEBOOK_API std::vector<Id> draw_ids(const BoundCode& code, const InputRows& input, Random& random,
                                      const SampleOptions& options) {
  Sampling sampling{options.temperature, options.top_k, options.top_p};
  sampling.check();
  RowReader reader(code, input);
  const Candidates candidates(code, options.allowed);
  std::vector<Id> ids(input.rows);
  if (options.top_k != 0 && options.top_k <= most_ranked_for_a_draw) {
    std::vector<double> units;
    const auto draw = [&](std::size_t row, std::span<const RankedId> best) {
      if (best.empty()) refuse_masked(row);
      sampling.temperature = options.temperature * units[row];
      ids[row] = best[random.pick(nucleus_of(best, sampling))].id;
    };
    const Similarity similarity(code, Metric::sum);
    Searcher searcher(code, candidates, similarity, std::min(options.top_k, candidates.size()),
                      draw);
    for (std::size_t row = 0; row < ids.size(); ++row) {
      const RowView view = reader.read(row);
      units.push_back(view.unit);
      searcher.add(row, view.scores);
    }
    searcher.finish();
    return ids;
  }
  IdSampler sampler(code, candidates);
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const RowView view = reader.read(row);
    sampling.temperature = options.temperature * view.unit;
    ids[row] = options.top_p < 1 || options.top_k != 0
                   ? sampler.draw_with_cuts(view.scores.doubles, sampling, random)
                   : sampler.draw(view.scores.doubles, sampling.temperature, random);
    if (ids[row] == no_id) refuse_masked(row);
  }
  return ids;
}

}  // namespace runebook::detail
