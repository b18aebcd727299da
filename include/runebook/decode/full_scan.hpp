// Scores every candidate against many vectors at once, for when the structure does not help.
//
// The vectors are transposed, so a row's score for 32 of them is one vector addition for each of
// its ones, where a matrix product would take one for each column.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "runebook/decode/ranking.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

class FullScan {
 public:
  FullScan(const BoundCode& code, const Candidates& candidates, Metric metric)
      : code_(code), candidates_(candidates), metric_(metric) {}

  /// Fills `best[i]` for `vectors[i]`.
  void run(std::span<const float* const> vectors, std::span<Ranking> best) {
    for (Ranking& ranking : best) ranking.clear();
    if (code_.dimension() > most_transposed_columns) return run_one_by_one(vectors, best);
    const std::size_t groups = (vectors.size() + group_size - 1) / group_size;
    transpose(vectors, groups);
    candidates_.for_each_run([&](std::span<const Id> ids, const Column* records) {
      for (std::size_t group = 0; group < groups; ++group) {
        Lanes& bars = bars_[group];
        Lanes scores;
        for (std::size_t i = 0; i < ids.size(); ++i) {
          std::uint64_t hits = next_hit(group, records, ids.size(), i, scores);
          for (; hits != 0; hits &= hits - 1) {
            const auto lane = static_cast<std::size_t>(std::countr_zero(hits));
            const std::size_t v = group * group_size + lane;
            offer(ids[i], Record(records + i * code_.record_size()), vectors[v], best[v]);
            bars.values[lane] = best[v].sole() ? std::max(bars.values[lane], scores.values[lane])
                                               : lower_bar(best[v]);
          }
        }
      }
    });
  }

 private:
  static constexpr std::size_t group_size = 32;
  static constexpr Column most_transposed_columns = 16384;

  struct alignas(simd::cache_line) Lanes {
    std::array<float, group_size> values;
  };

  void offer(Id id, Record record, const float* vector, Ranking& best) const {
    best.offer(id, merit(metric_, dot(record, vector), record.weight()));
  }

  /// The ranking's bar on the scale of the vector sums, rounded down.
  [[nodiscard]] float lower_bar(const Ranking& best) const {
    double bar = best.bar();
    if (metric_ == Metric::cosine) {
      const double weight = code_.constant_weight() ? code_.max_weight() : 1;
      bar = std::copysign(std::sqrt(std::abs(bar) * weight), bar);
    }
    return static_cast<float>(bar - 1e-6 * std::abs(bar));
  }

  void run_one_by_one(std::span<const float* const> vectors, std::span<Ranking> best) const {
    candidates_.for_each_run([&](std::span<const Id> ids, const Column* records) {
      for (std::size_t v = 0; v < vectors.size(); ++v) {
        for (std::size_t i = 0; i < ids.size(); ++i) {
          offer(ids[i], Record(records + i * code_.record_size()), vectors[v], best[v]);
        }
      }
    });
  }

  void transpose(std::span<const float* const> vectors, std::size_t groups) {
    const std::size_t width = code_.dimension();
    Lanes unreachable;
    unreachable.values.fill(std::numeric_limits<float>::infinity());
    bars_.assign(groups, unreachable);
    columns_.assign(groups * width, Lanes{});
    for (std::size_t v = 0; v < vectors.size(); ++v) {
      bars_[v / group_size].values[v % group_size] = simd::lowest;
      Lanes* columns = &columns_[v / group_size * width];
      for (std::size_t c = 0; c < width; ++c) columns[c].values[v % group_size] = vectors[v][c];
    }
    scales_.clear();
    if (metric_ != Metric::cosine || code_.constant_weight()) return;
    for (std::uint32_t weight = 0; weight <= code_.max_weight(); ++weight) {
      scales_.push_back(1 / std::sqrt(static_cast<float>(std::max(weight, 1U))));
    }
  }

  /// Moves `index` to the next record that passes the bar of some vectors, and returns a bit for
  /// each of those; 0 at the end.
  std::uint64_t next_hit(std::size_t group, const Column* records, std::size_t count,
                         std::size_t& index, Lanes& scores) const {
    return simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      constexpr std::size_t lanes = Set::Sums::lanes;
      constexpr std::size_t registers = group_size / lanes;
      const Lanes* columns = &columns_[group * code_.dimension()];
      const float* bars = bars_[group].values.data();
      const float* scales = scales_.empty() ? nullptr : scales_.data();
      const std::size_t stride = code_.record_size();
      for (std::size_t i = index; i < count; ++i) {
        const Record record(records + i * stride);
        std::array<typename Set::Sums, registers> sums;
        for (const Column column : record) {
          RUNEBOOK_UNROLL
          for (std::size_t r = 0; r < registers; ++r)
            sums[r].add(&columns[column].values[r * lanes]);
        }
        std::uint64_t hits = 0;
        RUNEBOOK_UNROLL
        for (std::size_t r = 0; r < registers; ++r) {
          if (scales != nullptr) sums[r].scale(scales[record.weight()]);
          hits |= sums[r].above(bars + r * lanes) << r * lanes;
        }
        if (hits == 0) continue;
        RUNEBOOK_UNROLL
        for (std::size_t r = 0; r < registers; ++r) sums[r].store(&scores.values[r * lanes]);
        index = i;
        return hits;
      }
      index = count;
      return std::uint64_t{0};
    });
  }

  const BoundCode& code_;
  const Candidates& candidates_;
  Metric metric_;
  std::vector<Lanes> columns_;  ///< By group of vectors, then column.
  std::vector<Lanes> bars_;     ///< By group: the score that a later id must exceed.
  std::vector<float> scales_;   ///< By weight, where weights differ.
};

}  // namespace runebook::detail
