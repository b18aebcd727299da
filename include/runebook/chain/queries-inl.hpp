#pragma once

#include "runebook/chain/goals.hpp"
#include "runebook/chain/lister.hpp"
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
/// total leave the size of a nucleus open, it searches again for more. It leaves the rows whose
/// nucleus is large or hard to find.
inline void draw_from_nuclei(const ChainTree& tree, AskModel ask, const Sampling& sampling,
                             Random& random, std::size_t first, std::size_t end, std::size_t k,
                             std::span<std::size_t> rated, std::vector<Id>& ids) {
  if (k > most_ranked_for_a_draw) return;
  const std::size_t next_k = 4 * k;
  k = std::min<std::size_t>(k, tree.size(ChainTree::root));
  const double temperature = sampling.temperature;
  for_each_row_group(first, end, k, [&](std::size_t start, std::size_t count) {
    LikeliestWithTotal goal{tree, temperature, start, std::vector<WeightBounds>(count), rated};
    std::vector<Branch> roots;
    for (std::size_t row = start; row < start + count; ++row) {
      if (ids[row] == no_id && !goal.gives_up(row)) roots.push_back({row, ChainTree::root});
    }
    if (roots.empty()) return;
    std::vector<TopK<>> best(count, TopK<>(k));
    ChainSearch(tree, ask, goal, start, best).run(roots);
    for (const Branch& root : roots) {
      if (goal.gives_up(root.row)) continue;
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
    draw_from_nuclei(tree, ask, sampling, random, start, start + count, next_k, rated, ids);
  });
}

/// Without a temperature or a cut, each step can be drawn on its own.
inline void draw_step_by_step(const ChainTree& tree, AskModel ask, Random& random,
                              std::vector<Id>& ids) {
  Expander expander(tree, ask);
  std::vector<Branch> branches;
  for (std::size_t row = 0; row < ids.size(); ++row) branches.push_back({row, ChainTree::root});
  for (std::size_t step = 0; !branches.empty(); ++step) {
    std::vector<Branch> deeper;
    expander.expand(step, branches, [&](const Branch& parent, std::span<const double> logs) {
      const auto node =
          static_cast<ChainTree::Node>(tree.first_child(parent.node) + expander.draw(logs, random));
      if (!tree.is_leaf(node)) return deeper.push_back({parent.row, node});
      ids[parent.row] = tree.id(node);
    });
    branches.swap(deeper);
  }
}

/// A large allowed set is slow to list, but usually has the likely ids. So this looks among all ids
/// first, and fills in the rows for which that settles the draw.
inline void draw_and_filter(const ChainQuery& query, const Sampling& sampling, Random& random,
                            std::vector<Id>& ids) {
  const IdSet& allowed = *query.allowed;
  allowed.check_against(query.tree.book().alphabet());
  const ChainQuery all{query.tree, query.ask, query.rows};
  if (sampling.top_k != 0) {
    std::vector<RankedId> kept;
    const auto filter = [&](std::size_t row, std::span<const RankedId> best) {
      kept.clear();
      for (const RankedId& entry : best) {
        if (kept.size() < sampling.top_k && allowed.contains(entry.id)) kept.push_back(entry);
      }
      if (kept.size() == sampling.top_k)
        ids[row] = kept[random.pick(nucleus_of(kept, sampling))].id;
    };
    return for_each_likeliest(all.tree, all.ask, all.rows, all.at_most(2 * sampling.top_k + 8),
                              filter);
  }
  for (int attempt = 0;
       sampling.top_p == 1 && attempt < 8 && std::count(ids.begin(), ids.end(), no_id) != 0;
       ++attempt) {
    const std::vector<Id> drawn = all.sample(random, sampling);
    for (std::size_t row = 0; row < ids.size(); ++row) {
      if (ids[row] == no_id && allowed.contains(drawn[row])) ids[row] = drawn[row];
    }
  }
}

RUNEBOOK_API void select_logits(const ChainTree& tree, const InputRows& logits,
                                const Prefixes& prefixes, std::span<const ChainTree::Node> nodes,
                                double* out) {
  if (logits.rows != nodes.size() || logits.columns != prefixes.width) {
    fail<SizeError>("the model gave {} x {} logits for step {}, where {} x {} are needed",
                    logits.rows, logits.columns, prefixes.step, nodes.size(), prefixes.width);
  }
  std::vector<double> scratch(prefixes.width);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const double* const all = logits.doubles(i, scratch.data());
    for (const Column column : tree.next(nodes[i])) *out++ = all[column];
  }
}

std::size_t ChainQuery::at_most(std::size_t k) const {
  if (k == 0) fail<ConfigError>("k must be at least 1");
  k = std::min<std::size_t>(k, tree.size(ChainTree::root));
  return allowed != nullptr ? std::min(k, allowed->ids().size()) : k;
}

std::vector<double> ChainQuery::log_probabilities(std::span<const Id> ids) const {
  if (ids.size() != rows) fail<SizeError>("there are {} ids for {} rows", ids.size(), rows);
  check_ids(tree.book().alphabet(), ids);
  std::vector<double> logs(ids.size());
  if (allowed != nullptr) {
    ChainLister(*this).for_each_normalised(rows, [&](std::size_t row, const ScoredIds& all) {
      if (ids[row] == marker::pad) return;
      const auto found = std::find(all.ids.begin(), all.ids.end(), ids[row]);
      logs[row] =
          found == all.ids.end() ? minus_infinity<double>() : all.scores[found - all.ids.begin()];
    });
    return logs;
  }
  Expander expander(tree, ask);
  const std::size_t steps = tree.blocks().size();
  constexpr std::size_t most = 4096;
  for (std::size_t first = 0; first < ids.size(); first += most) {
    const std::span<const Id> some = ids.subspan(first, std::min(most, ids.size() - first));
    const std::vector<Column> paths = tree.paths(some);
    std::vector<Branch> branches;
    for (std::size_t row = first; row < first + some.size(); ++row) {
      if (ids[row] == marker::pad) continue;
      logs[row] = minus_infinity<double>();
      if (tree.leaf(ids[row]) != ChainTree::no_node) branches.push_back({row, ChainTree::root});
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

void ChainQuery::write_log_softmax(float* logs) const {
  ChainLister lister(*this);
  const std::vector<Id>& ids = allowed->ids();
  std::fill_n(logs, rows * ids.size(), minus_infinity<float>());
  std::vector<std::uint32_t> places(ids.back() + 1);
  for (std::uint32_t i = 0; i < ids.size(); ++i) places[ids[i]] = i;
  lister.for_each_normalised(rows, [&](std::size_t row, const ScoredIds& all) {
    for (std::size_t i = 0; i < all.ids.size(); ++i)
      logs[row * ids.size() + places[all.ids[i]]] = static_cast<float>(all.scores[i]);
  });
}

void ChainQuery::write_top_k(std::size_t k, Id* ids, float* scores) const {
  const auto write = [&](std::size_t row, std::span<const RankedId> best) {
    for (std::size_t i = 0; i < k; ++i) {
      ids[row * k + i] = i < best.size() ? best[i].id : marker::pad;
      scores[row * k + i] =
          i < best.size() ? static_cast<float>(best[i].score) : minus_infinity<float>();
    }
  };
  if (allowed == nullptr) return for_each_likeliest(tree, ask, rows, k, write);
  ChainLister(*this).for_each_normalised(rows, [&](std::size_t row, const ScoredIds& all) {
    TopK<> best(k);
    for (std::size_t i = 0; i < all.ids.size(); ++i) best.offer(all[i]);
    write(row, best.sorted());
  });
}

std::vector<Id> ChainQuery::sample(Random& random, Sampling sampling) const {
  sampling.check();
  sampling.temperature = bounded_temperature(sampling.temperature);
  std::vector<Id> ids(rows, no_id);
  if (sampling.top_k > most_ranked_for_a_draw) {
    // Only a listing will do.
  } else if (allowed != nullptr) {
    if (allowed->ids().size() > 4096) draw_and_filter(*this, sampling, random, ids);
  } else if (sampling.top_k != 0) {
    for_each_likeliest(tree, ask, rows, at_most(sampling.top_k),
                       [&](std::size_t row, std::span<const RankedId> best) {
                         ids[row] = best[random.pick(nucleus_of(best, sampling))].id;
                       });
  } else if (sampling.top_p < 1) {
    std::vector<std::size_t> rated(rows);
    draw_from_nuclei(tree, ask, sampling, random, 0, rows, 32, rated, ids);
  } else if (sampling.temperature == 1) {
    draw_step_by_step(tree, ask, random, ids);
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
  if (std::find(ids.begin(), ids.end(), no_id) == ids.end()) return ids;
  ChainLister(*this).for_each_row(
      rows, [&](std::size_t row) { return ids[row] == no_id; },
      [&](std::size_t row, ScoredIds& all) { ids[row] = all.draw(sampling, random); });
  return ids;
}

}  // namespace runebook::detail
