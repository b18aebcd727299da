// An exact branch-and-bound search over a chain's tree, for many rows at once.
//
// It goes depth first, so memory stays small even if no branch can be ruled out. On each level, the
// best branch of every row goes first and sets a threshold, and the others follow in growing
// groups.
#pragma once

#include "runebook/chain/expander.hpp"
#include "runebook/heads/nucleus.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

/// `Goal` has three members. `rate(parent, children)` sets each child's score, which is at most its
/// parent's, and may remove children. `leave(branch)` sees each leaf, and each branch that is cut.
/// `gives_up(row)` ends the search of a row early.
template <class Goal>
class ChainSearch {
 public:
  /// The rows are those from `first_row` on, and each has an element of `best`.
  ChainSearch(const ChainTree& tree, AskModel ask, Goal& goal, std::size_t first_row,
              std::span<TopK<>> best)
      : tree_(tree), expander_(tree, ask), goal_(goal), first_row_(first_row), best_(best) {}

  /// Takes a branch at the root for each row that is to be searched.
  void run(std::vector<Branch> roots) { explore(0, std::move(roots)); }

 private:
  [[nodiscard]] bool is_cut(const Branch& branch) const {
    if (goal_.gives_up(branch.row)) return true;
    const bool loses = branch.score < best_[branch.row - first_row_].threshold();
    if (loses) goal_.leave(branch);
    return loses;
  }

  /// The branches of a row must be neighbours.
  void explore(std::size_t step, std::vector<Branch> branches) {
    if (branches.empty()) return;
    const auto is_better = [](const Branch& a, const Branch& b) { return a.score > b.score; };
    std::vector<Branch> group;
    for (auto first = branches.begin(), end = first; first != branches.end(); first = end) {
      end =
          std::find_if(first, branches.end(), [&](const Branch& b) { return b.row != first->row; });
      Branch& leader = *std::min_element(first, end, is_better);
      group.push_back(leader);
      leader.node = ChainTree::no_node;
    }
    std::size_t size = std::max<std::size_t>(group.size(), 2);
    descend(step, group);
    std::erase_if(branches,
                  [&](const Branch& b) { return b.node == ChainTree::no_node || is_cut(b); });
    std::stable_sort(branches.begin(), branches.end(), is_better);
    for (auto next = branches.begin(); next != branches.end();) {
      size = std::min(2 * size, expander_.most_branches(step));
      for (group.clear(); next != branches.end() && group.size() < size; ++next) {
        if (!is_cut(*next)) group.push_back(*next);
      }
      std::stable_sort(group.begin(), group.end(),
                       [](const Branch& a, const Branch& b) { return a.row < b.row; });
      descend(step, group);
    }
  }

  void descend(std::size_t step, std::span<const Branch> group) {
    for (std::size_t count = 0; !group.empty(); group = group.subspan(count)) {
      count = std::min(group.size(), expander_.most_branches(step));
      std::vector<Branch> deeper;
      expander_.expand(step, group.first(count),
                       [&](const Branch& parent, std::span<const double> logs) {
                         children_.resize(logs.size());
                         auto next = children_.begin();
                         ChainTree::Node node = tree_.first_child(parent.node);
                         for (const double log : logs) {
                           if (log > least_possible) *next++ = {parent.row, node, parent.log + log};
                           ++node;
                         }
                         children_.erase(next, children_.end());
                         goal_.rate(parent, children_);
                         for (const Branch& child : children_) {
                           if (is_cut(child)) continue;
                           if (!tree_.is_leaf(child.node)) {
                             deeper.push_back(child);
                             continue;
                           }
                           goal_.leave(child);
                           best_[child.row - first_row_].offer({child.score, tree_.id(child.node)});
                         }
                       });
      explore(step + 1, std::move(deeper));
    }
  }

  const ChainTree& tree_;
  Expander expander_;
  Goal& goal_;
  std::size_t first_row_;
  std::span<TopK<>> best_;
  std::vector<Branch> children_;
};

}  // namespace runebook::detail
