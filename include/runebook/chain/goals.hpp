// What a search of a chain looks for: the likeliest ids, or a random one.
//
// At a temperature T, an id weighs exp(log-probability / T). A sum of weights is kept as T times
// its logarithm, which cannot overflow. The ids under a prefix weigh least or most if one of them
// has all its probability, or if they share it evenly.
#pragma once

#include "runebook/chain/expander.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

inline double add_weights(double a, double b, double temperature) {
  return std::max(a, b) + temperature * std::log1p(relative_weight(-std::abs(a - b), temperature));
}

struct WeightBounds {
  double least = impossible;
  double most = impossible;

  static WeightBounds of(const ChainTree& tree, const Branch& branch, double temperature) {
    const std::uint32_t size = temperature == 1 ? 1 : tree.size(branch.node);
    const double even = size == 1 ? branch.log : branch.log + (temperature - 1) * std::log(size);
    return {std::min(branch.log, even), std::max(branch.log, even)};
  }
};

/// No id is likelier than its prefix.
struct Likeliest {
  static void rate(const Branch& /*parent*/, std::vector<Branch>& children) {
    for (Branch& child : children) child.score = child.log;
  }
  static void leave(const Branch& /*branch*/) {}
  static bool gives_up(std::size_t /*row*/) { return false; }
};

/// This also bounds the weight of all ids, which top-p needs. It gives a row up once listing all
/// its ids would be quicker. That depends on no random number, so it favours no id.
struct LikeliestWithTotal {
  const ChainTree& tree;
  double temperature;
  std::size_t first_row;
  std::vector<WeightBounds> totals;
  std::span<std::size_t> rated;  ///< The branches that each row has had, in all its searches.

  void rate(const Branch& parent, std::vector<Branch>& children) const {
    Likeliest::rate(parent, children);
    rated[parent.row] += children.size();
  }

  [[nodiscard]] bool gives_up(std::size_t row) const {
    return rated[row] > 2048 + tree.size(ChainTree::root) / (temperature == 1 ? 16 : 32);
  }

  void leave(const Branch& branch) {
    WeightBounds& total = totals[branch.row - first_row];
    if (temperature == 1) {
      total = {0, 0};  // The weights are the probabilities.
      return;
    }
    const WeightBounds own = WeightBounds::of(tree, branch, temperature);
    total = {add_weights(total.least, own.least, temperature),
             add_weights(total.most, own.most, temperature)};
  }
};

/// Draws by an exponential race, as in A* sampling: each id arrives at a random time, at a rate of
/// its weight, and the first wins. A branch arrives at the rate of its upper bound, so never after
/// its ids. A score is -T times the logarithm of such a time.
class Race {
 public:
  Race(const ChainTree& tree, double temperature, Random& random)
      : tree_(tree), temperature_(std::max(temperature, least_temperature)), random_(random) {}

  [[nodiscard]] Branch root(std::size_t row) {
    Branch branch{row, ChainTree::root};
    branch.score = arrival(rate_of(branch));
    return branch;
  }

  void rate(const Branch& parent, std::vector<Branch>& children) {
    merge_leaves(children);
    // The parent's arrival is that of one child, or of none if their bounds add up to less.
    const double total = rate_of(parent);
    double left = random_.uniform();
    const Branch* heir = nullptr;
    for (Branch& child : children) {
      if (!tree_.is_leaf(child.node)) child.score = rate_of(child);
      if (left >= 0) left -= relative_weight(child.score - total, temperature_);
      if (left < 0 && heir == nullptr) heir = &child;
    }
    for (Branch& child : children) {
      child.score = &child == heir
                        ? parent.score
                        : -add_weights(-parent.score, -arrival(child.score), temperature_);
    }
  }

  static void leave(const Branch& /*branch*/) {}
  static bool gives_up(std::size_t /*row*/) { return false; }

 private:
  /// Below this, rounding would swallow the random part of a score, and ties would be uneven.
  static constexpr double least_temperature = 1e-10;

  /// Of the leaves among some children, only the first to arrive matters. It arrives at the rate of
  /// all of them together, which becomes its score, and whichever it is does not depend on when.
  void merge_leaves(std::vector<Branch>& children) {
    const auto leaves = std::partition(children.begin(), children.end(), [&](const Branch& child) {
      return !tree_.is_leaf(child.node);
    });
    if (leaves == children.end()) return;
    logs_.resize(children.end() - leaves);
    std::transform(leaves, children.end(), logs_.begin(), [](const Branch& b) { return b.log; });
    const double rate = simd::softmax_weights(logs_, temperature_, weights_).log_sum_exp;
    *leaves = leaves[static_cast<std::ptrdiff_t>(random_.pick(weights_))];
    leaves->score = rate;
    children.erase(leaves + 1, children.end());
  }

  [[nodiscard]] double rate_of(const Branch& branch) const {
    return WeightBounds::of(tree_, branch, temperature_).most;
  }
  double arrival(double rate) { return rate - temperature_ * std::log(random_.exponential()); }

  const ChainTree& tree_;
  double temperature_;
  Random& random_;
  std::vector<double> logs_;
  std::vector<double> weights_;
};

}  // namespace runebook::detail
