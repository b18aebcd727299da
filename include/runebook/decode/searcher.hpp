// Finds the best ids of a run of vectors: by the key where that is quick, or else by a full scan.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "runebook/decode/full_scan.hpp"
#include "runebook/decode/key_search.hpp"
#include "runebook/decode/ranking.hpp"

namespace runebook::detail {

/// Calls `report(row, entries)` once for each vector that is added, by the end of `finish`.
template <class Report>
class Searcher {
 public:
  Searcher(const BoundCode& code, const Candidates& candidates, Metric metric, std::size_t k,
           Report report)
      : width_(code.dimension()),
        candidates_(candidates.size()),
        k_(k),
        // About what a vector's share of a well-filled scan costs.
        budget_(8 * k + candidates_ / 1024 + 8),
        most_waiting_(std::clamp<std::size_t>(waiting_bytes / (4 * width_ + 16 * k), 1, 256)),
        search_(code, candidates, metric),
        scan_(code, candidates, metric),
        best_(k),
        report_(report) {}

  void add(std::size_t row, const float* vector) {
    if (search_.run(vector, budget_, best_)) return report_(row, best_.sorted());
    waiting_rows_.push_back(row);
    waiting_.insert(waiting_.end(), vector, vector + width_);
    if (waiting_rows_.size() == most_waiting_) finish();
  }

  void finish() {
    if (waiting_rows_.empty()) return;
    // A scan for few vectors costs nearly as much as one for many, so these get a longer search.
    const std::size_t budget = candidates_ / (16 * waiting_rows_.size());
    std::vector<const float*> vectors;
    for (std::size_t i = 0; i < waiting_rows_.size(); ++i) {
      const float* vector = &waiting_[i * width_];
      if (budget > 2 * budget_ && vectors.empty() && search_.run(vector, budget, best_)) {
        report_(waiting_rows_[i], best_.sorted());
      } else {
        waiting_rows_[vectors.size()] = waiting_rows_[i];
        vectors.push_back(vector);
      }
    }
    std::vector<Ranking> best(vectors.size(), Ranking(k_));
    if (!vectors.empty()) scan_.run(vectors, best);
    for (std::size_t i = 0; i < best.size(); ++i) report_(waiting_rows_[i], best[i].sorted());
    waiting_rows_.clear();
    waiting_.clear();
  }

 private:
  static constexpr std::size_t waiting_bytes = std::size_t{4} << 20;

  std::size_t width_;
  std::size_t candidates_;
  std::size_t k_;
  std::size_t budget_;
  std::size_t most_waiting_;
  KeySearch search_;
  FullScan scan_;
  Ranking best_;
  Report report_;
  std::vector<std::size_t> waiting_rows_;
  std::vector<float> waiting_;
};

}  // namespace runebook::detail
