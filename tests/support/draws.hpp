// What a sampler should draw, worked out by brute force, and a test of whether it does.
#pragma once

#include <map>

#include "runebook/heads/sampling.hpp"
#include "runebook/text/markers.hpp"
#include "support/catch.hpp"

namespace support {

/// Returns the ids but PAD, the likeliest first. `logs` has a log-probability for each id.
inline std::vector<runebook::Id> by_probability(const std::vector<double>& logs) {
  std::vector<runebook::Id> ids(logs.size() - 1);
  std::iota(ids.begin(), ids.end(), 1U);
  std::stable_sort(ids.begin(), ids.end(), [&](auto a, auto b) { return logs[a] > logs[b]; });
  return ids;
}

/// Checks that no draw is ruled out, and applies a chi-squared test to runs of the likeliest ids.
inline void check_draws(const std::vector<runebook::Id>& draws, const std::vector<double>& logs,
                        const runebook::Sampling& sampling) {
  INFO("temperature " << sampling.temperature << ", top-k " << sampling.top_k << ", top-p "
                      << sampling.top_p);
  std::vector<runebook::Id> ids = by_probability(logs);
  std::erase_if(ids, [&](runebook::Id id) { return logs[id] < -1e300; });
  if (sampling.top_k != 0) ids.resize(std::min(ids.size(), sampling.top_k));
  std::vector<double> sums;
  sums.reserve(ids.size());
  for (const runebook::Id id : ids) {
    sums.push_back((sums.empty() ? 0 : sums.back()) +
                   std::exp((logs[id] - logs[ids[0]]) / sampling.temperature));
  }
  sums.resize(std::lower_bound(sums.begin(), sums.end(), sampling.top_p * sums.back()) -
              sums.begin() + 1);
  std::map<runebook::Id, double> seen;
  for (const runebook::Id id : draws) ++seen[id];
  const auto count = static_cast<double>(draws.size());
  double chi_square = 0;
  double bins = 0;
  double found = 0;
  double in_bin = 0;
  double before = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (seen.contains(ids[i])) in_bin += seen[ids[i]];
    const double expected = count * (sums[i] - before) / sums.back();
    if (i + 1 < sums.size() && (expected < count / 25 || sums[i] > 0.99 * sums.back())) continue;
    chi_square += std::pow(in_bin - expected, 2) / expected;
    found += std::exchange(in_bin, 0);
    before = sums[i];
    ++bins;
  }
  CHECK(found == count);
  CHECK(chi_square < bins + 5 * std::sqrt(2 * bins));
}

}  // namespace support
