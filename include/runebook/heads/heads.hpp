#pragma once

#include <Eigen/Core>

#include "runebook/codebook/codebook.hpp"
#include "runebook/decode/row_reader.hpp"
#include "runebook/decode/searcher.hpp"
#include "runebook/heads/id_sampler.hpp"
#include "runebook/random.hpp"

namespace runebook {

/// Returns the probabilities that a head gives its columns.
template <class M>
Matrix<float> probabilities(const Codebook& book, const Logits<M>& logits) {
  const auto cells = detail::cells_of(logits, detail::code_of(book));
  detail::RowReader reader(detail::code_of(book), cells);
  Matrix<float> result = detail::new_matrix<float>(cells.rows, book.dimension());
  float* out = result.data();
  std::vector<double> weights;
  for (std::size_t row = 0; row < cells.rows; ++row) {
    const double unit = reader.read_output(row);
    for (const Block& block : book.blocks()) {
      const std::span<double> values(reader.doubles() + block.offset, block.width);
      if (logits.head == Head::softmax && !block.is_free()) {
        const double sum = detail::simd::softmax_weights(values, unit, weights).sum;
        for (const double weight : weights) *out++ = static_cast<float>(weight / sum);
        continue;
      }
      for (const double value : values) {
        const double tail = detail::relative_weight(-std::abs(value), unit);
        *out++ = static_cast<float>((value > 0 ? 1 : tail) / (1 + tail));
      }
    }
  }
  return result;
}

/// Applies a softmax to each block, and a sigmoid to blocks with any number of ones.
template <EigenDense M>
Matrix<float> softmax(const Codebook& book, const M& logits) {
  return probabilities(book, Logits{logits, Head::softmax});
}

template <EigenDense M>
Matrix<float> sigmoid(const Codebook& book, const M& logits) {
  return probabilities(book, Logits{logits, Head::sigmoid});
}

/// Returns the number of columns that a block has in `targets`.
constexpr std::uint32_t target_count(const Block& block) {
  return block.is_free() ? block.width : block.max_ones;
}

/// Returns training targets, block after block. A one-hot block has one, its column within the
/// block. A k-hot block has k, and a block with any number of ones has a 0 or 1 for each column.
/// Absent blocks, and all blocks of PAD, have `ignore_index`.
inline Matrix<std::int64_t> targets(const Codebook& book, const Source& source,
                                    const EncodeOptions& options = {}) {
  const std::vector<Id> ids = book.ids(source, options);
  std::size_t width = 0;
  for (const Block& block : book.blocks()) width += target_count(block);
  Matrix<std::int64_t> result = detail::new_matrix<std::int64_t>(ids.size(), width);
  std::int64_t* out = result.setConstant(ignore_index).data();
  const Id* id = ids.data();
  book.for_each_row(ids, [&](std::span<const Column> ones) {
    auto one = ones.begin();
    const bool is_pad = *id++ == marker::pad;
    for (const Block& block : book.blocks()) {
      if (block.is_free() && !is_pad) std::fill_n(out, block.width, 0);
      for (std::size_t i = 0; one != ones.end() && *one - block.offset < block.width; ++i, ++one) {
        const Column column = *one - block.offset;
        out[block.is_free() ? column : i] = block.is_free() ? 1 : column;
      }
      out += target_count(block);
    }
  });
  return result;
}

/// Sets each block's best column, its best k, or its columns above one half. A block is left empty
/// if the most probable id lacks it. The result need not be a code word.
template <HeadOutput Output>
Matrix<std::uint8_t> binarize(const Codebook& book, const Output& output) {
  const auto input = detail::cells_of(output, detail::code_of(book));
  detail::RowReader reader(detail::code_of(book), input);
  const bool has_absences = std::any_of(book.blocks().begin(), book.blocks().end(),
                                        [](const Block& block) { return block.may_be_absent(); });
  Matrix<std::uint8_t> rows = book.dense<std::uint8_t>(has_absences ? book.decode_ids(output)
                                                                    : std::vector<Id>(input.rows));
  detail::RankedRange range{0, 0, book.max_weight() + 1};
  for (std::size_t row = 0; row < input.rows; ++row) {
    const double* scores = reader.read(row).scores.doubles;
    std::uint8_t* out = rows.data() + row * book.dimension();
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
      detail::top_columns(scores, {&range, 1});
      for (std::uint32_t i = 0; i < range.count; ++i) out[range.top[i].column] = 1;
    }
  }
  return rows;
}

/// Returns the natural logarithm of the probability that each row gives its id in `ids`, or 0 for
/// PAD. Blocks also give probability to rows that are no id, so the ids' need not add up to 1.
template <HeadOutput Output>
std::vector<double> log_probabilities(const Codebook& book, const Output& output,
                                      std::span<const Id> ids) {
  const auto cells = detail::cells_of(output, detail::code_of(book));
  detail::RowReader reader(detail::code_of(book), cells);
  if (ids.size() != cells.rows) {
    detail::fail<SizeError>("there are {} ids for {} rows", ids.size(), cells.rows);
  }

  std::vector<double> result;
  book.for_each_row(ids, [&](std::span<const Column> ones) {
    const std::size_t row = result.size();
    if (ids[row] == marker::pad) return result.push_back(0);
    const detail::RowView view = reader.read(row, true);
    result.push_back(detail::log_probability(detail::dot(ones, view.scores), view));
  });
  return result;
}

struct SampleOptions {
  /// Draw only among these ids. By default, among all but PAD.
  const IdSet* allowed = nullptr;
  // `Sampling` describes these three.
  double temperature = 1;
  std::size_t top_k = 0;
  double top_p = 1;
};

/// Draws one id for each row, in exact proportion to its probability.
template <HeadOutput Output>
std::vector<Id> sample(const Codebook& book, const Output& output, Random& random,
                       const SampleOptions& options = {}) {
  Sampling sampling{options.temperature, options.top_k, options.top_p};
  sampling.check();
  const detail::BoundCode& code = detail::code_of(book);
  const auto cells = detail::cells_of(output, code);
  detail::RowReader reader(code, cells);
  const detail::Candidates candidates(code, options.allowed);
  std::vector<Id> ids(cells.rows);
  if (options.top_k != 0) {
    std::vector<double> units;
    const auto draw = [&](std::size_t row, std::span<const detail::RankedId> best) {
      if (best.empty()) detail::refuse_masked(row);
      sampling.temperature = options.temperature * units[row];
      ids[row] = best[random.pick(detail::nucleus_of(best, sampling))].id;
    };
    const detail::Merit merit(code, detail::Metric::sum);
    detail::Searcher searcher(code, candidates, merit, std::min(options.top_k, candidates.size()),
                              draw);
    for (std::size_t row = 0; row < ids.size(); ++row) {
      const detail::RowView view = reader.read(row);
      units.push_back(view.unit);
      searcher.add(row, view.scores);
    }
    searcher.finish();
    return ids;
  }
  detail::IdSampler sampler(code, candidates);
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const detail::RowView view = reader.read(row);
    sampling.temperature = options.temperature * view.unit;
    ids[row] = options.top_p < 1 ? sampler.draw_from_nucleus(view.scores.doubles, sampling, random)
                                 : sampler.draw(view.scores.doubles, sampling.temperature, random);
    if (ids[row] == no_id) detail::refuse_masked(row);
  }
  return ids;
}

}  // namespace runebook
