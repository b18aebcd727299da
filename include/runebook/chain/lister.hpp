// Lists every id of a chain, or of an allowed set, with its log-probability. This takes as long for
// any model, so it serves where a search could rule out too little.
#pragma once

#include "runebook/chain/expander.hpp"
#include "runebook/heads/nucleus.hpp"

namespace runebook::detail {

class ChainLister {
 public:
  explicit ChainLister(const ChainQuery& query)
      : tree_(query.tree), expander_(tree_, query.ask), size_(query.at_most(SIZE_MAX)) {
    if (query.allowed == nullptr) return;
    query.allowed->check_against(tree_.book().alphabet());
    is_wanted_.resize(tree_.node_count());
    for (const Id id : query.allowed->ids()) {
      for (auto node = tree_.leaf(id); node != ChainTree::no_node && !is_wanted_[node];
           node = tree_.parent(node))
        is_wanted_[node] = true;
    }
    if (!is_wanted_[ChainTree::root]) fail<ConfigError>("the chain has none of the allowed ids");
  }

  /// Calls `report(row, listing)` for each row that `takes(row)` says yes to, in ascending order.
  void for_each_row(std::size_t rows, FunctionRef<bool(std::size_t)> takes,
                    FunctionRef<void(std::size_t, ScoredIds&)> report) {
    // Short lists are made together, so that a model gets many prefixes in a call.
    listings_.resize(std::min(rows, std::clamp<std::size_t>((1U << 18) / size_, 1, 256)));
    for (first_row_ = 0; first_row_ < rows; first_row_ += listings_.size()) {
      std::vector<Branch> roots;
      for (std::size_t i = 0; i < listings_.size() && first_row_ + i < rows; ++i) {
        if (!takes(first_row_ + i)) continue;
        roots.push_back({first_row_ + i, ChainTree::root});
        listings_[i].clear(size_);
      }
      walk(0, roots);
      for (const Branch& root : roots) {
        ScoredIds& own = listings_[root.row - first_row_];
        if (own.ids.empty()) throw RowError("each allowed id has a logit of -inf", root.row);
        report(root.row, own);
      }
    }
  }

  /// Does so for all rows, with log-probabilities that are conditional on the allowed set.
  void for_each_normalised(std::size_t rows, FunctionRef<void(std::size_t, ScoredIds&)> report) {
    const auto normalise = [&](std::size_t row, ScoredIds& own) {
      const double total = simd::softmax_weights(own.scores, 1, own.weights).log_sum_exp;
      for (double& score : own.scores) score -= total;
      report(row, own);
    };
    for_each_row(
        rows, [](std::size_t) { return true; }, normalise);
  }

 private:
  void walk(std::size_t step, std::span<const Branch> branches) {
    std::vector<Branch> deeper;
    const auto visit = [&](const Branch& parent, std::span<const double> logs) {
      ScoredIds& own = listings_[parent.row - first_row_];
      ChainTree::Node next = tree_.first_child(parent.node);
      for (const double log : logs) {
        const ChainTree::Node node = next++;
        if (log < least_possible || !(is_wanted_.empty() || is_wanted_[node])) continue;
        if (tree_.is_leaf(node)) {
          own.add({parent.log + log, tree_.id(node)});
        } else {
          deeper.push_back({parent.row, node, parent.log + log});
        }
      }
    };
    for (std::size_t count = 0; !branches.empty(); branches = branches.subspan(count)) {
      count = std::min(branches.size(), expander_.most_branches(step));
      deeper.clear();
      expander_.expand(step, branches.first(count), visit);
      walk(step + 1, deeper);
    }
  }

  const ChainTree& tree_;
  Expander expander_;
  std::size_t size_;
  std::vector<bool> is_wanted_;  ///< Whether each node leads to an allowed id, if there is a set.
  std::vector<ScoredIds> listings_;
  std::size_t first_row_ = 0;
};

}  // namespace runebook::detail
