// Finds the best ids of many vectors, and chooses the method for each. All three are exact.
//
// A `KeySearch` goes first. If it exceeds its budget, a `VectorScan` answers at once where the code
// has a plan for one. Otherwise the vector waits with others for a `FullScan`.
#pragma once

#include "runebook/decode/full_scan.hpp"
#include "runebook/decode/key_search.hpp"
#include "runebook/decode/vector_scan.hpp"

namespace runebook::detail {

/// Calls `report(row, entries)` once for each vector that is added, by the end of `finish`. There
/// are fewer than `k` entries only if masks leave fewer ids possible.
template <class Report>
class Searcher {
 public:
  Searcher(const BoundCode& code, const Candidates& candidates, const Similarity& similarity,
           std::size_t k, Report report)
      : code_(code),
        candidates_(candidates),
        similarity_(similarity),
        width_(code.dimension()),
        k_(k),
        // The key search gives up at about the cost of one vector's share of a full scan.
        budget_(8 * k + candidates.size() / 1024 + 8),
        most_waiting_(std::clamp<std::size_t>(waiting_bytes / (8 * width_ + 16 * k), 1, 256)),
        search_(code, candidates, similarity),
        scan_(code, candidates),
        best_(k),
        report_(report) {}

  void add(std::size_t row, Scores scores) {
    // Padding often gives a run of equal rows in which all ids tie, and ties are slow to settle.
    if (!repeats_last(scores)) {
      // After a series of failures, the key search gets its budget only now and then.
      const bool is_hopeful = failures_ < 4 || failures_ % 16 == 0;
      bool is_solved = search_.run(scores, is_hopeful ? early_budget_ : k_, best_);
      const bool scans_now = !is_solved && scan_.uses_plan();
      if (!is_solved && !scans_now && budget_ > early_budget_)
        is_solved = search_.run(scores, budget_, best_);
      failures_ = is_solved ? 0 : failures_ + 1;
      if (is_solved) return report_(row, best_.sorted());
      if (scans_now) return scan_now(row, scores);
      if (vectors_.size() == most_waiting_ * width_) finish();
      keep(scores);
    } else if (waiting_.empty()) {
      return report_(row, scanned_);
    }
    waiting_.push_back({row, vectors_.size() / width_ - 1});
  }

  void finish() {
    if (waiting_.empty()) return;
    const std::size_t count = vectors_.size() / width_;
    // A scan for few vectors costs nearly as much as one for many, so these get a longer search.
    const std::size_t budget = candidates_.size() / (16 * count);
    std::vector<TopK<>> best(count, TopK<>(k_));
    std::size_t solved = 0;
    while (solved < count && budget > 2 * budget_ &&
           search_.run(Scores(&vectors_[solved * width_]), budget, best[solved]))
      ++solved;
    if (solved < count)
      FullScan<>::run(code_, candidates_, similarity_, &vectors_[solved * width_],
                      std::span(best).subspan(solved));
    std::span<const RankedId> entries;
    std::size_t next = 0;
    for (const auto [row, vector] : waiting_) {
      if (vector == next) entries = best[next++].sorted();
      report_(row, entries);
    }
    waiting_.clear();
    vectors_.clear();
  }

 private:
  static constexpr std::size_t waiting_bytes = std::size_t{4} << 20;

  struct Waiting {
    std::size_t row;
    std::size_t vector;  ///< The index of its vector in `vectors_`. Equal rows share one.
  };

  void keep(Scores scores) {
    vectors_.resize(vectors_.size() + width_);
    double* copy = &vectors_[vectors_.size() - width_];
    for (Column c = 0; c < width_; ++c) copy[c] = scores[c];
  }

  /// What the key search found before it gave up is the first threshold.
  void scan_now(std::size_t row, Scores scores) {
    vectors_.clear();
    keep(scores);
    const double known = best_.threshold();
    best_.clear();
    scan_.run(vectors_.data(), known, [&](const RankedId& entry) {
      best_.offer(entry);
      return best_.worst() != nullptr ? *best_.worst() : RankedId{known, no_id};
    });
    const std::span<const RankedId> sorted = best_.sorted();
    scanned_.assign(sorted.begin(), sorted.end());
    report_(row, sorted);
  }

  [[nodiscard]] bool repeats_last(Scores scores) const {
    if (vectors_.empty()) return false;
    const double* last = &vectors_[vectors_.size() - width_];
    for (Column c = 0; c < width_; ++c) {
      if (scores[c] != last[c]) return false;
    }
    return true;
  }

  const BoundCode& code_;
  const Candidates& candidates_;
  const Similarity& similarity_;
  std::size_t width_;
  std::size_t k_;
  std::size_t budget_;  ///< The states that a key search may visit before a vector waits.

  /// The budget of the first try, after which a `VectorScan` takes over.
  std::size_t early_budget_ = std::min(budget_, 8 * k_ + 40);
  std::size_t most_waiting_;  ///< The most vectors that wait for one full scan.
  std::size_t failures_ = 0;  ///< How many key searches in a row gave up.
  KeySearch<> search_;
  VectorScan<> scan_;
  TopK<> best_;
  Report report_;
  std::vector<RankedId> scanned_;  ///< The answer of the last `VectorScan`.
  std::vector<Waiting> waiting_;
  /// The vectors that wait, back to back. If none does, it may hold that of the last `VectorScan`.
  std::vector<double> vectors_;
};

}  // namespace runebook::detail
