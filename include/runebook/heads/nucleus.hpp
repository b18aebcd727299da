// Top-p, or nucleus, sampling among the best ids, of which each weighs exp(score / temperature).
#pragma once

#include "runebook/base/top_k.hpp"
#include "runebook/heads/sampling.hpp"

namespace runebook::detail {

/// Returns the weights of the sorted `best`, with the first as 1.
inline std::vector<double> weights_of(std::span<const RankedId> best, double temperature) {
  std::vector<double> weights;
  weights.reserve(best.size());
  for (const RankedId& entry : best)
    weights.push_back(relative_weight(entry.score - best[0].score, temperature));
  return weights;
}

/// Returns how many of the first weights it takes to reach the share `top_p` of `total`, or one
/// more than there are if they fall short. Rounding must not decide a sum that is just reached.
inline std::size_t nucleus_size(std::span<const double> weights, double total, double top_p) {
  double wanted = total * top_p * (1 - 1e-10);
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

}  // namespace runebook::detail
