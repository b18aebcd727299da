// What to do with the output of a layer that is as wide as the code.
#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/random.hpp"

namespace runebook {

struct SampleOptions {
  /// Draw only among these ids. By default, among all but PAD.
  const IdSet* allowed = nullptr;
  // `Sampling` describes these three.
  double temperature = 1;
  std::size_t top_k = 0;
  double top_p = 1;
};

namespace detail {
RUNEBOOK_API void write_probabilities(const Codebook& book, const InputRows& input, float* out);
/// `rows` comes with a one in each block that may be absent and is not.
RUNEBOOK_API void write_binary(const Codebook& book, const InputRows& input, std::uint8_t* rows);
RUNEBOOK_API std::vector<double> score_ids(const Codebook& book, const InputRows& input,
                                           std::span<const Id> ids);
RUNEBOOK_API std::vector<Id> draw_ids(const BoundCode& code, const InputRows& input, Random& random,
                                      const SampleOptions& options);
}  // namespace detail

/// Returns the probabilities that a head gives its columns.
template <class M>
Matrix<float> probabilities(const Codebook& book, const Logits<M>& logits) {
  const auto input = detail::input_rows(logits, detail::code_of(book));
  Matrix<float> result = detail::new_matrix<float>(input.rows, book.dimension());
  detail::write_probabilities(book, input, result.data());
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
  const auto input = detail::input_rows(output, detail::code_of(book));
  const bool has_absences = std::any_of(book.blocks().begin(), book.blocks().end(),
                                        [](const Block& block) { return block.may_be_absent(); });
  Matrix<std::uint8_t> rows = book.dense<std::uint8_t>(has_absences ? book.decode_ids(output)
                                                                    : std::vector<Id>(input.rows));
  detail::write_binary(book, input, rows.data());
  return rows;
}

/// Returns the natural logarithm of the probability that each row gives its id in `ids`, or 0 for
/// PAD. Blocks also give probability to rows that are no id, so the ids' need not add up to 1.
template <HeadOutput Output>
std::vector<double> log_probabilities(const Codebook& book, const Output& output,
                                      std::span<const Id> ids) {
  return detail::score_ids(book, detail::input_rows(output, detail::code_of(book)), ids);
}

/// Draws one id for each row, in exact proportion to its probability.
template <HeadOutput Output>
std::vector<Id> sample(const Codebook& book, const Output& output, Random& random,
                       const SampleOptions& options = {}) {
  const detail::BoundCode& code = detail::code_of(book);
  return detail::draw_ids(code, detail::input_rows(output, code), random, options);
}

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/heads/heads-inl.hpp"
#endif
