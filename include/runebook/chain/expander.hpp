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
    for (std::size_t count = 0; !branches.empty(); branches = branches.subspan(count)) {
      count = std::min(branches.size(), most_branches(step));
      expand_together(step, branches.first(count), visit);
    }
  }

  /// Draws one of the children whose `logs` are being visited, and returns its index.
  std::size_t draw(std::span<const double> logs, Random& random) const {
    if (logs.size() == 1) return 0;
    const std::span weights(weights_.data() + (logs.data() - logs_.data()), logs.size());
    return random.pick(weights);
  }

 private:
  template <class Visit>
  void expand_together(std::size_t step, std::span<const Branch> branches, const Visit& visit) {
    check_interrupt();
    rows_.clear();
    nodes_.clear();
    columns_.resize(branches.size() * step);
    std::size_t children = 0;
    for (const Branch& branch : branches) {
      const std::size_t count = tree_.next(branch.node).size();
      if (count == 1) continue;  // An only child is certain, whatever the model says.
      children += count;
      rows_.push_back(branch.row);
      nodes_.push_back(branch.node);
      Column* column = columns_.data() + rows_.size() * step;
      for (auto node = branch.node; node != ChainTree::root; node = tree_.parent(node))
        *--column = tree_.column(node);
    }
    if (children != 0) {
      const Column width = tree_.blocks()[step].width;
      logs_.resize(std::max(logs_.size(), children));
      columns_.resize(rows_.size() * step);
      ask_({step, width, rows_, columns_}, nodes_, logs_.data());
      if (!is_within(simd::magnitude(logs_.data(), children), 0, largest_score)) tame(step);
      normalise();
    }
    constexpr double certain = 0;
    const double* own = logs_.data();
    for (const Branch& branch : branches) {
      const std::size_t count = tree_.next(branch.node).size();
      visit(branch, std::span(count == 1 ? &certain : std::exchange(own, own + count), count));
    }
  }

  void normalise() {
    weights_.resize(logs_.size() + simd::cache_line / sizeof(double));
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      double* own = logs_.data();
      for (const ChainTree::Node node : nodes_) {
        const std::size_t count = tree_.next(node).size();
        const double largest = simd::largest<Set>(own, count);
        double* const weights = weights_.data() + (own - logs_.data());
        const double sum = simd::softmax_weights<Set>(own, count, 1.0, weights).sum;
        const double log_sum = std::log(std::max(sum, 1.0));
        for (const double* const end = own + count; own != end; ++own)
          *own = opaque(*own - largest) - log_sum;
      }
    });
  }

  /// Handles logits among which are masks or huge values.
  void tame(std::size_t step) {
    double* logit = logs_.data();
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      bool has_way_on = false;
      for (const Column column : tree_.next(nodes_[i])) {
        if (!is_finite(*logit) && !is_mask(*logit)) {
          refuse_cell(rows_[i], column,
                      fmt::format("{} at step {}", is_nan(*logit) ? "NaN" : "infinite", step));
        }
        has_way_on |= !is_mask(*logit);
        *logit = is_mask(*logit) ? impossible : std::clamp(*logit, -largest_score, largest_score);
        ++logit;
      }
      if (has_way_on) continue;
      throw RowError(
          fmt::format("at step {}, each column that could follow has a logit of -inf", step),
          rows_[i]);
    }
  }

  const ChainTree& tree_;
  AskModel ask_;
  std::vector<std::size_t> rows_;
  std::vector<ChainTree::Node> nodes_;
  std::vector<Column> columns_;
  std::vector<double> logs_;
  std::vector<double> weights_;
};

}  // namespace runebook::detail
