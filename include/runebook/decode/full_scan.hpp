// Scores every candidate against many vectors at once, for when the structure does not help.
//
// The vectors are transposed, so a row's score for 32 of them is one vector addition for each of
// its ones, where a matrix product would take one for each column. These sums are floats, and only
// a filter: each is an upper bound, and the ids that it lets through are scored in doubles.
#pragma once

#include "runebook/decode/ranking.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

class FullScan {
 public:
  /// Fills `best[i]` for vector i. The vectors lie back to back.
  static void run(const BoundCode& code, const Candidates& candidates, const Merit& merit,
                  const double* vectors, std::span<TopK<>> best) {
    FullScan scan(code, merit, vectors, best);
    candidates.for_each_run([&](std::span<const Id> ids, const Column* records) {
      if (scan.groups_ == 0) return scan.offer_all(ids, records);
      for (std::size_t group = 0; group < scan.groups_; ++group) scan.filter(group, ids, records);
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

  /// A vector's float sums stand for `(merit - offset) * scale`.
  struct Frame {
    double offset = 0;
    double scale = 1;

    /// Returns a float that is strictly less than what `merit` is in this frame.
    [[nodiscard]] float lower_bound(double merit) const {
      const double value = scaled(opaque(merit - offset), 1.5 * limits::weight * largest_value);
      return static_cast<float>(value - std::abs(value) * 0x1p-22 - smallest_value);
    }
    [[nodiscard]] double scaled(double value, double limit) const {
      if (scale > 1) return std::clamp(value, -limit / scale, limit / scale) * scale;
      return std::clamp(value * scale, -limit, limit);
    }
  };

  FullScan(const BoundCode& code, const Merit& merit, const double* vectors, std::span<TopK<>> best)
      : code_(code),
        merit_(merit),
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
      scales_[weight] = static_cast<float>(merit(1, weight));
  }

  [[nodiscard]] const double* vector(std::size_t v) const {
    return vectors_ + v * code_.dimension();
  }

  void offer(std::size_t v, Id id, Record record) {
    best_[v].offer({merit_(dot(record, vector(v)), record.weight()), id});
  }

  void offer_all(std::span<const Id> ids, const Column* records) {
    for (std::size_t v = 0; v < best_.size(); ++v) {
      for (std::size_t i = 0; i < ids.size(); ++i)
        offer(v, ids[i], Record(records + i * code_.record_size()));
    }
  }

  void filter(std::size_t group, std::span<const Id> ids, const Column* records) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (std::uint64_t hits = next_hit(group, records, ids.size(), i); hits != 0;
           hits &= hits - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(hits));
        const std::size_t v = group * group_size + lane;
        offer(v, ids[i], Record(records + i * code_.record_size()));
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
      const bool shifts = block.min_ones == block.max_ones && !merit_.depends_on_weight();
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

  /// Moves `index` to the next record that passes the threshold of some vectors, and returns a bit
  /// for each of those. Returns 0 at the end.
  std::uint64_t next_hit(std::size_t group, const Column* records, std::size_t count,
                         std::size_t& index) const {
    return simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using L = simd::Lanes<Set>;
      constexpr std::size_t lanes = L::width;
      constexpr std::size_t registers = group_size / lanes;
      const Group* columns = &columns_[group * code_.dimension()];
      const float* thresholds = thresholds_[group].values.data();
      const float* scales = scales_.empty() ? nullptr : scales_.data();
      const std::size_t stride = code_.record_size();
      for (std::size_t i = index; i < count; ++i) {
        const Record record(records + i * stride);
        std::array<L, registers> sums{};
        for (const Column column : record) {
          RUNEBOOK_UNROLL
          for (std::size_t r = 0; r < registers; ++r)
            sums[r] = sums[r] + L::load(&columns[column].values[r * lanes]);
        }
        std::uint64_t hits = 0;
        RUNEBOOK_UNROLL
        for (std::size_t r = 0; r < registers; ++r) {
          if (scales != nullptr) sums[r] = sums[r] * L::all(scales[record.weight()]);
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
  const Merit& merit_;
  const double* vectors_;
  std::span<TopK<>> best_;
  std::size_t groups_;  ///< It is 0 if the vectors are too wide to transpose.
  /// This is indexed by group of vectors, and then by column.
  std::vector<Group> columns_ = std::vector<Group>(groups_ * code_.dimension());
  /// For each group, these are the sums that a later id must exceed.
  std::vector<Group> thresholds_ = std::vector<Group>(groups_);
  std::vector<Frame> frames_ = std::vector<Frame>(best_.size());
  std::vector<double> shifts_ = std::vector<double>(code_.blocks().size());
  /// These multiply the sums of each weight, if the merit depends on it.
  std::vector<float> scales_ =
      std::vector<float>(merit_.depends_on_weight() ? code_.max_weight() + 1 : 0);
};

}  // namespace runebook::detail
