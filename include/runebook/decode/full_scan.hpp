// Scores every candidate against many vectors at once. It serves where `VectorScan` has no plan.
//
// The vectors are transposed in groups of 32, each in one lane. An id's score for a whole group is
// then one vector addition for each of its ones, where a matrix product takes one for each column.
// These float sums are upper bounds, and only the ids whose bound can still win are scored in
// doubles.
#pragma once

#include "runebook/decode/ranking.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND class FullScan {
 public:
  /// Fills `best[i]` for vector i. The vectors lie back to back.
  static void run(const BoundCode& code, const Candidates& candidates, const Similarity& similarity,
                  const double* vectors, std::span<TopK<>> best) {
    FullScan scan(code, similarity, vectors, best);
    candidates.for_each_run([&](std::span<const Id> ids, const Column* index_rows) {
      if (scan.groups_ == 0) return scan.offer_all(ids, index_rows);
      for (std::size_t group = 0; group < scan.groups_; ++group)
        scan.filter(group, ids, index_rows);
    });
  }

 private:
  static constexpr std::size_t group_size = 32;
  static constexpr Column most_transposed_columns = 16384;
  /// Values are kept between these magnitudes, so their float sums neither overflow nor underflow.
  static constexpr double smallest_value = 0x1p-100;
  static constexpr double largest_value = 0x1p116;

  struct alignas(simd::cache_line) Group {
    std::array<float, group_size> values;
  };

  /// The shift and scale that bring one vector into the range of floats: a float sum stands for
  /// `(score - offset) * scale`.
  struct Frame {
    double offset = 0;
    double scale = 1;

    /// Returns a float that is strictly less than what `score` is in this frame.
    [[nodiscard]] float lower_bound(double score) const {
      const double value = scaled(opaque(score - offset), 1.5 * limits::weight * largest_value);
      return static_cast<float>(value - std::abs(value) * 0x1p-22 - smallest_value);
    }
    [[nodiscard]] double scaled(double value, double limit) const {
      if (scale > 1) return std::clamp(value, -limit / scale, limit / scale) * scale;
      return std::clamp(value * scale, -limit, limit);
    }
  };

  FullScan(const BoundCode& code, const Similarity& similarity, const double* vectors,
           std::span<TopK<>> best)
      : code_(code),
        similarity_(similarity),
        vectors_(vectors),
        best_(best),
        groups_(code.dimension() > most_transposed_columns
                    ? 0
                    : (best.size() + group_size - 1) / group_size) {
    for (TopK<>& ranking : best) ranking.clear();
    for (std::size_t v = 0; v < groups_ * group_size; ++v) {
      const std::size_t group = v / group_size;
      const std::size_t lane = v % group_size;
      const bool is_used = v < best.size();  // Nothing passes the threshold of a spare lane.
      thresholds_[group].values[lane] =
          is_used ? simd::lowest<float> : std::numeric_limits<float>::max();
      if (is_used) frames_[v] = round_up(vector(v), &columns_[group * code.dimension()], lane);
    }
    for (std::uint32_t weight = 0; weight < scales_.size(); ++weight)
      scales_[weight] = static_cast<float>(similarity(1, weight));
  }

  [[nodiscard]] const double* vector(std::size_t v) const {
    return vectors_ + v * code_.dimension();
  }

  void offer(std::size_t v, Id id, IndexRow index_row) {
    best_[v].offer({similarity_(dot(index_row, vector(v)), index_row.weight()), id});
  }

  void offer_all(std::span<const Id> ids, const Column* index_rows) {
    for (std::size_t v = 0; v < best_.size(); ++v) {
      for (std::size_t i = 0; i < ids.size(); ++i)
        offer(v, ids[i], IndexRow(index_rows + i * code_.index_row_size()));
    }
  }

  void filter(std::size_t group, std::span<const Id> ids, const Column* index_rows) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (std::uint64_t hits = next_hit(group, index_rows, ids.size(), i); hits != 0;
           hits &= hits - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(hits));
        const std::size_t v = group * group_size + lane;
        offer(v, ids[i], IndexRow(index_rows + i * code_.index_row_size()));
        thresholds_[group].values[lane] = frames_[v].lower_bound(best_[v].threshold());
      }
    }
  }

  /// Writes a vector into one lane as floats whose sums bound the sums of the doubles from above.
  ///
  /// A sum of n terms is off by at most n roundings of the sum of their magnitudes, so each value
  /// is raised by its share of that error, in both precisions. Blocks with a fixed number of ones
  /// are first shifted to a maximum of 0, so that a large common offset costs no precision.
  Frame round_up(const double* vector, Group* columns, std::size_t lane) {
    const double roundings = code_.max_weight() + 8;
    const double float_error = roundings * 0x1p-23;
    const double double_error = roundings * 0x1p-52;
    Frame frame;
    double magnitude = 0;
    double* shift = shifts_.data();
    for (const Block& block : code_.blocks()) {
      const double* first = vector + block.offset;
      const double largest = *std::max_element(first, first + block.width);
      if (largest > least_possible) magnitude = std::max(magnitude, std::abs(largest));
      const bool shifts = block.min_ones == block.max_ones && !similarity_.depends_on_weight();
      *shift = shifts ? largest : 0;
      frame.offset += block.max_ones * (*shift + double_error * std::abs(*shift));
      ++shift;
    }
    if (magnitude > 0x1p40 || (magnitude < 0x1p-40 && magnitude != 0)) {
      frame.scale = std::ldexp(1.0, std::min(-std::ilogb(magnitude), 900));
    }
    shift = shifts_.data();
    for (const Block& block : code_.blocks()) {
      for (Column c = block.offset; c < block.offset + block.width; ++c) {
        const double shifted = opaque(vector[c] - *shift);
        const double raised =
            shifted + float_error * std::abs(shifted) + double_error * std::abs(vector[c]);
        const double value = frame.scaled(raised, largest_value);
        columns[c].values[lane] = static_cast<float>(
            std::abs(value) >= smallest_value ? value : (raised > 0 ? smallest_value : 0));
      }
      ++shift;
    }
    return frame;
  }

  /// Moves `index` to the next index row that passes the threshold of some vectors, and returns a
  /// bit for each of those. Returns 0 at the end.
  std::uint64_t next_hit(std::size_t group, const Column* index_rows, std::size_t count,
                         std::size_t& index) const {
    return simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using L = simd::Lanes<Set>;
      constexpr std::size_t lanes = L::width;
      constexpr std::size_t registers = group_size / lanes;
      const Group* columns = &columns_[group * code_.dimension()];
      const float* thresholds = thresholds_[group].values.data();
      const float* scales = scales_.empty() ? nullptr : scales_.data();
      const std::size_t stride = code_.index_row_size();
      for (std::size_t i = index; i < count; ++i) {
        const IndexRow index_row(index_rows + i * stride);
        std::array<L, registers> sums{};
        for (const Column column : index_row) {
          RUNEBOOK_UNROLL
          for (std::size_t r = 0; r < registers; ++r)
            sums[r] = sums[r] + L::load(&columns[column].values[r * lanes]);
        }
        std::uint64_t hits = 0;
        RUNEBOOK_UNROLL
        for (std::size_t r = 0; r < registers; ++r) {
          if (scales != nullptr) sums[r] = sums[r] * L::all(scales[index_row.weight()]);
          hits |= sums[r].template where<simd::Is::at_least>(L::load(thresholds + r * lanes))
                  << r * lanes;
        }
        if (hits == 0) continue;
        index = i;
        return hits;
      }
      index = count;
      return std::uint64_t{0};
    });
  }

  const BoundCode& code_;
  const Similarity& similarity_;
  const double* vectors_;
  std::span<TopK<>> best_;
  std::size_t groups_;  ///< The number of groups, or 0 if the vectors are too wide to transpose.

  /// columns_[g * dimension + c] holds column c of each vector of group g.
  std::vector<Group> columns_ = std::vector<Group>(groups_ * code_.dimension());
  /// For each vector, the float sum that an id must reach to be scored.
  std::vector<Group> thresholds_ = std::vector<Group>(groups_);
  std::vector<Frame> frames_ = std::vector<Frame>(best_.size());
  std::vector<double> shifts_ = std::vector<double>(code_.blocks().size());
  /// scales_[w] is 1 / sqrt(w), for a cosine between rows of different weights w. Otherwise empty.
  std::vector<float> scales_ =
      std::vector<float>(similarity_.depends_on_weight() ? code_.max_weight() + 1 : 0);
};

}  // namespace runebook::detail
