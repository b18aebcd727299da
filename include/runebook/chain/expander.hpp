// Asks a model about some nodes of a chain's tree, and turns its logits into log-probabilities.
#pragma once

#include "runebook/chain/queries.hpp"
#include "runebook/chain/tree.hpp"
#include "runebook/decode/row_reader.hpp"

namespace runebook::detail {

/// A prefix in one row of a batch.
struct Branch {
  std::size_t row;
  ChainTree::Node node;
  double log = 0;    ///< The prefix's log-probability.
  double score = 0;  ///< In a search, no id with this prefix has a higher score.
};

class Expander {
 public:
  Expander(const ChainTree& tree, AskModel ask) : tree_(tree), ask_(ask) {}

  /// Returns the most prefixes that one call of the model gets, which bounds the memory.
  [[nodiscard]] std::size_t most_branches(std::size_t step) const {
    return std::clamp<std::size_t>((1U << 18) / tree_.blocks()[step].width, 1, 4096);
  }

  /// Calls `visit(branch, logs)` with the log-probability of each child, given its parent. That of
  /// a masked child is `impossible`.
  template <class Visit>
  void expand(std::size_t step, std::span<const Branch> branches, const Visit& visit) {
    rows_.clear();
    columns_.resize(branches.size() * step);
    for (const Branch& branch : branches) {
      rows_.push_back(branch.row);
      Column* column = columns_.data() + rows_.size() * step;
      for (auto node = branch.node; node != ChainTree::root; node = tree_.parent(node))
        *--column = tree_.column(node);
    }
    const Column width = tree_.blocks()[step].width;
    scratch_.resize(width);
    ask_({step, width, rows_, columns_}, [&](const InputRows& logits) {
      if (logits.rows != branches.size() || logits.columns != width) {
        fail<SizeError>("the model gave {} x {} logits for step {}, where {} x {} are needed",
                        logits.rows, logits.columns, step, branches.size(), width);
      }
      for (std::size_t i = 0; i < branches.size(); ++i) {
        normalise(step, branches[i], logits.doubles(i, scratch_.data()));
        visit(branches[i], std::span<const double>(logs_));
      }
    });
  }

 private:
  void normalise(std::size_t step, const Branch& branch, const double* logits) {
    if (!is_within(simd::magnitude(logits, scratch_.size()), 0, largest_score))
      logits = tame(step, branch.row, logits);
    const std::span<const Column> open = tree_.next(branch.node);
    logs_.resize(open.size());
    double largest = impossible;
    for (std::size_t i = 0; i < open.size(); ++i)
      largest = std::max(largest, logs_[i] = logits[open[i]]);
    if (largest < least_possible) {
      throw RowError(
          fmt::format("at step {}, each column that could follow has a logit of -inf", step),
          branch.row);
    }
    const double log_sum = std::log(std::max(simd::softmax_weights(logs_, 1, weights_).sum, 1.0));
    for (double& log : logs_) log = opaque(log - largest) - log_sum;
  }

  /// Handles a row with masks or huge values.
  const double* tame(std::size_t step, std::size_t row, const double* logits) {
    for (std::size_t c = 0; c < scratch_.size(); ++c) {
      if (!is_finite(logits[c]) && !is_mask(logits[c])) {
        refuse_cell(row, c,
                    fmt::format("{} at step {}", is_nan(logits[c]) ? "NaN" : "infinite", step));
      }
      scratch_[c] =
          is_mask(logits[c]) ? impossible : std::clamp(logits[c], -largest_score, largest_score);
    }
    return scratch_.data();
  }

  const ChainTree& tree_;
  AskModel ask_;
  std::vector<std::size_t> rows_;
  std::vector<Column> columns_;
  std::vector<double> scratch_;
  std::vector<double> logs_;
  std::vector<double> weights_;
};

}  // namespace runebook::detail
