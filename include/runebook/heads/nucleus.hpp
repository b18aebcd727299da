// Top-p, or nucleus, sampling among the best ids, of which each weighs exp(score / temperature).
#pragma once

#include "runebook/base/memory.hpp"
#include "runebook/base/top_k.hpp"
#include "runebook/heads/sampling.hpp"
#include "runebook/random.hpp"
#include "runebook/simd/kernels.hpp"
#include "runebook/text/markers.hpp"

namespace runebook::detail {

/// A draw ranks up to this many of the best ids. Past that, `ScoredIds` is quicker.
inline constexpr std::size_t most_ranked_for_a_draw = 2048;

/// Rounding must not decide whether a sum that just reaches a share of a total does so.
inline double nucleus_weight(double total, double top_p) { return total * top_p * (1 - 1e-10); }

/// Returns the weights of the sorted `best`, with the first as 1.
inline std::vector<double> weights_of(std::span<const RankedId> best, double temperature) {
  std::vector<double> weights;
  weights.reserve(best.size());
  for (const RankedId& entry : best)
    weights.push_back(relative_weight(entry.score - best[0].score, temperature));
  return weights;
}

/// Returns how many of the first weights it takes to reach the share `top_p` of `total`, or one
/// more than there are if they fall short.
inline std::size_t nucleus_size(std::span<const double> weights, double total, double top_p) {
  double wanted = nucleus_weight(total, top_p);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if ((wanted -= weights[i]) <= 0) return i + 1;
  }
  return weights.size() + 1;
}

/// Returns the weights of the nucleus, if the sorted `best` are all that may be drawn.
inline std::vector<double> nucleus_of(std::span<const RankedId> best, const Sampling& sampling) {
  std::vector<double> weights = weights_of(best, bounded_temperature(sampling.temperature));
  if (sampling.top_p == 1) return weights;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  weights.resize(std::min(weights.size(), nucleus_size(weights, total, sampling.top_p)));
  return weights;
}

/// Ids with their scores, in any order, from which one can be drawn without sorting them.
struct ScoredIds {
  std::vector<double> scores;
  std::vector<Id> ids;
  std::vector<double> weights;

  RankedId operator[](std::size_t i) const { return {scores[i], ids[i]}; }

  void clear(std::size_t room) {
    scores.clear();
    ids.clear();
    reserve(scores, room);
    reserve(ids, room);
    reserve(weights, room + simd::cache_line);
  }

  void add(const RankedId& entry) {
    scores.push_back(entry.score);
    ids.push_back(entry.id);
  }

  /// Draws from all the ids, and keeps the result if few and light enough ids are better. Otherwise
  /// all that may be drawn are among those better ones, so it draws again from them. Each round
  /// halves their weight on average. The list is used up.
  Id draw(const Sampling& sampling, Random& random) {
    double total = simd::softmax_weights(scores, sampling.temperature, weights).sum;
    const std::size_t k = sampling.top_k == 0 ? ids.size() : sampling.top_k;
    if (sampling.top_p == 1 && k >= ids.size()) return ids[random.pick(weights, total)];
    if (sampling.top_p < 1 && k < ids.size()) total = keep_better_than(at_rank(k));
    for (double better = total;;) {
      const RankedId drawn = (*this)[random.pick(weights, better)];
      better = keep_better_than(drawn);
      const bool is_light = sampling.top_p == 1 || better < nucleus_weight(total, sampling.top_p);
      if (ids.empty() || (is_light && ids.size() < k)) return drawn.id;
    }
  }

 private:
  /// Returns the entry that `rank` others are better than. An even sample shows between which
  /// scores it lies, unless the order is most unlucky, so that few entries need to be compared.
  [[nodiscard]] RankedId at_rank(std::size_t rank) const {
    constexpr std::size_t step = 251;
    constexpr std::size_t margin = 100;
    std::vector<RankedId> some;
    for (std::size_t i = 0; i < ids.size(); i += step) some.push_back((*this)[i]);
    std::sort(some.begin(), some.end(), IsBetter{});
    const RankedId top{-impossible, 0};
    const RankedId bottom{impossible, 0};
    RankedId high = rank / step >= margin ? some[rank / step - margin] : top;
    RankedId low = rank / step + margin < some.size() ? some[rank / step + margin] : bottom;
    for (;; high = top, low = bottom) {
      some.clear();
      std::size_t above = 0;
      for (std::size_t i = 0; i < ids.size(); ++i) {
        const std::size_t is_above = beats(i, high);
        above += is_above;
        if (beats(i, low) != is_above) some.push_back((*this)[i]);
      }
      if (rank < above || rank - above >= some.size()) continue;
      const auto found = some.begin() + static_cast<std::ptrdiff_t>(rank - above);
      std::nth_element(some.begin(), found, some.end(), IsBetter{});
      return *found;
    }
  }

  /// This is `IsBetter` as 0 or 1, without a branch that a processor could not predict.
  [[nodiscard]] std::size_t beats(std::size_t i, const RankedId& other) const {
    return std::size_t{scores[i] > other.score} |
           (std::size_t{scores[i] >= other.score} & std::size_t{ids[i] < other.id});
  }

  /// Returns the weight of the ids that are left.
  double keep_better_than(const RankedId bound) {
    std::size_t kept = 0;
    double sum = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::size_t stays = beats(i, bound);
      sum += weights[i] * static_cast<int>(stays);
      scores[kept] = scores[i];
      ids[kept] = ids[i];
      weights[kept] = weights[i];
      kept += stays;
    }
    scores.resize(kept);
    ids.resize(kept);
    weights.resize(kept);
    return sum;
  }
};

}  // namespace runebook::detail
