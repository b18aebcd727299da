#pragma once

#include "runebook/chain/goals.hpp"
#include "runebook/chain/queries.hpp"
#include "runebook/chain/search.hpp"

namespace runebook::detail {

/// Calls `task(first_row, count)` on groups of rows whose `k` best ids fit in a few megabytes.
template <class Task>
void for_each_row_group(std::size_t first, std::size_t end, std::size_t k, const Task& task) {
  const std::size_t most = std::clamp<std::size_t>((1U << 20) / k, 1, 4096);
  for (; first < end; first += most) task(first, std::min(most, end - first));
}

/// Calls `report(row, entries)` with the `k` likeliest ids of each row.
template <class Report>
void for_each_likeliest(const ChainTree& tree, AskModel ask, std::size_t rows, std::size_t k,
                        const Report& report) {
  for_each_row_group(0, rows, k, [&](std::size_t first, std::size_t count) {
    std::vector<TopK<>> best(count, TopK<>(k));
    std::vector<Branch> roots;
    for (std::size_t i = 0; i < count; ++i) roots.push_back({first + i, ChainTree::root});
    Likeliest goal;
    ChainSearch(tree, ask, goal, first, best).run(std::move(roots));
    for (std::size_t i = 0; i < count; ++i) report(first + i, best[i].sorted());
  });
}

/// Draws for those rows that have `no_id` so far. Where the `k` best ids and the bounds on the
/// total leave the size of a nucleus open, it searches again for more.
inline void draw_from_nuclei(const ChainTree& tree, AskModel ask, const Sampling& sampling,
                             Random& random, std::size_t first, std::size_t end, std::size_t k,
                             std::vector<Id>& ids) {
  k = std::min<std::size_t>(k, tree.size(ChainTree::root));
  const double temperature = sampling.temperature;
  for_each_row_group(first, end, k, [&](std::size_t start, std::size_t count) {
    std::vector<Branch> roots;
    for (std::size_t row = start; row < start + count; ++row) {
      if (ids[row] == no_id) roots.push_back({row, ChainTree::root});
    }
    if (roots.empty()) return;
    std::vector<TopK<>> best(count, TopK<>(k));
    LikeliestWithTotal goal{{}, tree, temperature, start, std::vector<WeightBounds>(count)};
    ChainSearch(tree, ask, goal, start, best).run(roots);
    for (const Branch& root : roots) {
      const std::span<const RankedId> found = best[root.row - start].sorted();
      std::vector<double> weights = weights_of(found, temperature);
      const auto size_for = [&](double total) {
        const double inverse = relative_weight(std::min(found[0].score - total, 0.0), temperature);
        return nucleus_size(weights, 1 / std::max(inverse, 1e-30), sampling.top_p);
      };
      const auto [least, most] = goal.totals[root.row - start];
      if (found.size() < k || k == tree.size(ChainTree::root)) {
        weights = nucleus_of(found, sampling);
      } else if (const std::size_t size = size_for(most); size <= k && size == size_for(least)) {
        weights.resize(size);
      } else {
        continue;
      }
      ids[root.row] = found[random.pick(weights)].id;
    }
    best.clear();
    draw_from_nuclei(tree, ask, sampling, random, start, start + count, 4 * k, ids);
  });
}

RUNEBOOK_API std::vector<double> chain_log_probabilities(const ChainTree& tree, AskModel ask,
                                                         std::span<const Id> ids) {
  check_ids(tree.book().alphabet(), ids);
  std::vector<double> logs(ids.size());
  Expander expander(tree, ask);
  const std::size_t steps = tree.blocks().size();
  std::size_t most = ids.size();
  for (std::size_t step = 0; step < steps; ++step)
    most = std::min(most, expander.most_branches(step));
  for (std::size_t first = 0; first < ids.size(); first += most) {
    const std::span<const Id> some = ids.subspan(first, std::min(most, ids.size() - first));
    const std::vector<Column> paths = tree.paths(some);
    std::vector<Branch> branches;
    for (std::size_t row = first; row < first + some.size(); ++row) {
      if (ids[row] == marker::pad) continue;
      logs[row] = minus_infinity<double>();
      if (tree.allowed() == nullptr || tree.allowed()->contains(ids[row]))
        branches.push_back({row, ChainTree::root});
    }
    for (std::size_t step = 0; !branches.empty(); ++step) {
      std::vector<Branch> deeper;
      expander.expand(step, branches, [&](const Branch& parent, std::span<const double> next) {
        const auto node = tree.child(parent.node, paths[(parent.row - first) * steps + step]);
        const double log = parent.log + next[node - tree.first_child(parent.node)];
        if (log < least_possible) return;
        if (!tree.is_leaf(node)) return deeper.push_back({parent.row, node, log});
        logs[parent.row] = log;
      });
      branches.swap(deeper);
    }
  }
  return logs;
}

RUNEBOOK_API void chain_top_k(const ChainTree& tree, AskModel ask, std::size_t rows, std::size_t k,
                              Id* ids, float* scores) {
  for_each_likeliest(tree, ask, rows, k, [&](std::size_t row, std::span<const RankedId> best) {
    for (std::size_t i = 0; i < k; ++i) {
      ids[row * k + i] = i < best.size() ? best[i].id : marker::pad;
      scores[row * k + i] =
          i < best.size() ? static_cast<float>(best[i].score) : minus_infinity<float>();
    }
  });
}

RUNEBOOK_API std::vector<Id> chain_sample(const ChainTree& tree, AskModel ask, std::size_t rows,
                                          Random& random, Sampling sampling) {
  sampling.check();
  sampling.temperature = bounded_temperature(sampling.temperature);
  std::vector<Id> ids(rows, no_id);
  if (sampling.top_k != 0) {
    const std::size_t k = std::min<std::size_t>(sampling.top_k, tree.size(ChainTree::root));
    for_each_likeliest(tree, ask, rows, k, [&](std::size_t row, std::span<const RankedId> best) {
      ids[row] = best[random.pick(nucleus_of(best, sampling))].id;
    });
  } else if (sampling.top_p < 1) {
    draw_from_nuclei(tree, ask, sampling, random, 0, rows, 32, ids);
  } else {
    Race race(tree, sampling.temperature, random);
    for_each_row_group(0, rows, 1, [&](std::size_t first, std::size_t count) {
      std::vector<TopK<>> best(count, TopK<>(1));
      std::vector<Branch> roots;
      for (std::size_t i = 0; i < count; ++i) roots.push_back(race.root(first + i));
      ChainSearch(tree, ask, race, first, best).run(std::move(roots));
      for (std::size_t i = 0; i < count; ++i) ids[first + i] = best[i].sorted()[0].id;
    });
  }
  return ids;
}

}  // namespace runebook::detail
