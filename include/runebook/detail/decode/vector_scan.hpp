// Finds every candidate whose sum of scores reaches a threshold, for one vector.
//
// Where the code has a `ScanPlan`, the losses are rounded down to bytes and summed with saturation,
// a register of ids at a time. Those sums only filter: the ids that pass are scored in doubles.
#pragma once

#include "runebook/detail/base/function_ref.hpp"
#include "runebook/detail/decode/ranking.hpp"
#include "runebook/detail/decode/scan_plan.hpp"
#include "runebook/detail/output/row_cache.hpp"

namespace runebook::detail {

class VectorScan {
 public:
  /// It takes an id with its sum, and returns the threshold from now on, which never falls.
  using Visit = FunctionRef<double(const RankedId&)>;

  VectorScan(const BoundCode& code, const Candidates& candidates)
      : code_(code), candidates_(candidates) {}

  /// Tests whether the scan uses the code's structure. A small allowed set is quicker without it.
  [[nodiscard]] bool is_quick() const {
    return candidates_.size() > code_.alphabet().size() / 32 && plan().exists();
  }

  /// Visits the ids in ascending order.
  void run(const double* vector, double threshold, Visit visit) {
    if (is_quick()) return run_planned(plan(), vector, threshold, visit);
    candidates_.for_each_run([&](std::span<const Id> ids, const Column* records) {
      for (const Id id : ids) {
        if (const double sum = dot(Record(records), vector); sum >= threshold)
          threshold = visit({sum, id});
        records += code_.record_size();
      }
    });
  }

 private:
  /// After rounding, the threshold lies at this loss.
  static constexpr double full_scale = 250;

  using Hits = std::array<std::uint64_t, ScanPlan::run_ids / 64>;

  [[nodiscard]] const ScanPlan& plan() const {
    return static_cast<const CachedCode&>(code_).scan_plan<ScanPlan>();
  }

  void run_planned(const ScanPlan& plan, const double* vector, double threshold, Visit visit) {
    record_.resize(code_.record_size());
    find_ceiling(vector);
    if (ceiling_ < threshold) return;
    round_down(plan, vector, room_above(threshold));
    std::size_t run = 0;
    const Column* first_shared = plan.shared_columns().data();
    for (const ScanPlan::Stretch& stretch : plan.stretches()) {
      const std::span<const Column> shared(first_shared,
                                           plan.shared_columns().data() + stretch.end_column);
      first_shared += shared.size();
      for (Hits hits; run < stretch.end_run; ++run) {
        const double room = room_above(threshold);
        if (room * scale_ < full_scale / 2) round_down(plan, vector, room);
        int limit = static_cast<int>(room * scale_);
        for (const Column column : shared) limit -= losses_[column];
        run = limit < 0 ? stretch.end_run : next_hits(plan, run, stretch.end_run, limit, hits);
        if (run == stretch.end_run) break;
        for (std::size_t word = 0; word < hits.size(); ++word) {
          for (std::uint64_t left = hits[word]; left != 0; left &= left - 1) {
            const auto id =
                static_cast<Id>(plan.first_ids()[run] + 64 * word + std::countr_zero(left));
            if (id >= plan.first_ids()[run + 1] || !candidates_.contains(id)) continue;
            code_.write({&id, 1}, record_.data());
            const double sum = dot(Record(record_.data()), vector);
            if (sum >= threshold) threshold = visit({sum, id});
          }
        }
        if (ceiling_ < threshold) return;
      }
    }
  }

  /// Finds a sum that no id can exceed, with room for the rounding errors of any sum near it.
  void find_ceiling(const double* vector) {
    largest_.resize(code_.blocks().size());
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      double* out = largest_.data();
      for (const Block& block : code_.blocks())
        *out++ = simd::largest<Set>(vector + block.offset, block.width);
    });
    double magnitude = 0;
    ceiling_ = 0;
    for (std::size_t i = 0; i < largest_.size(); ++i) {
      ceiling_ += code_.blocks()[i].max_ones * largest_[i];
      magnitude += code_.blocks()[i].max_ones * std::abs(largest_[i]);
    }
    ceiling_ += magnitude * (code_.max_weight() + 4) * 0x1p-50;
  }

  /// Returns the most that an id can lose and still reach the threshold.
  [[nodiscard]] double room_above(double threshold) const {
    return std::max(opaque(ceiling_ - threshold) * (1 + 0x1p-30), 0x1p-1000);
  }

  void round_down(const ScanPlan& plan, const double* vector, double room) {
    scale_ = full_scale / room;
    losses_.resize(code_.dimension());
    tables_.resize(plan.table_bytes() / simd::cache_line);
    const double* largest = largest_.data();
    for (const Block& block : code_.blocks()) {
      const double* scores = vector + block.offset;
      fill_cells(&losses_[block.offset], block.width,
                 [scores, best = *largest++, most = 1.02 * room, scale = scale_](std::size_t i) {
                   return static_cast<std::uint8_t>(
                       static_cast<int>(std::min(opaque(best - scores[i]), most) * scale));
                 });
    }
    plan.fill(losses_.data(), reinterpret_cast<std::uint8_t*>(tables_.data()));
  }

  /// Returns the first run in which some ids lose at most `limit`, and sets a bit for each of them.
  std::size_t next_hits(const ScanPlan& plan, std::size_t first, std::size_t end, int limit,
                        Hits& hits) const {
    return simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using Bytes = typename Set::Bytes;
      constexpr std::size_t registers = ScanPlan::run_ids / Bytes::width;
      const auto* const tables = reinterpret_cast<const std::uint8_t*>(tables_.data());
      const Bytes most = Bytes::all(static_cast<std::uint8_t>(limit));
      const std::size_t terms = plan.terms();
      const std::uint32_t* offset = plan.offsets().data() + first * terms;
      for (std::size_t run = first; run < end; ++run) {
        std::array<Bytes, registers> sums;
        const std::uint32_t* const last = offset + terms;
        RUNEBOOK_UNROLL
        for (std::size_t r = 0; r < registers; ++r)
          sums[r] = Bytes::load(tables + *offset + r * Bytes::width);
        for (++offset; offset != last; ++offset) {
          RUNEBOOK_UNROLL
          for (std::size_t r = 0; r < registers; ++r)
            sums[r] = sums[r].plus(Bytes::load(tables + *offset + r * Bytes::width));
        }
        Bytes least = sums[0];
        RUNEBOOK_UNROLL
        for (std::size_t r = 1; r < registers; ++r) least = least.min(sums[r]);
        if (least.at_most(most) == 0) continue;
        hits = {};
        RUNEBOOK_UNROLL
        for (std::size_t r = 0; r < registers; ++r)
          hits[r * Bytes::width / 64] |= sums[r].at_most(most) << r * Bytes::width % 64;
        return run;
      }
      return end;
    });
  }

  struct alignas(simd::cache_line) Line : std::array<std::uint8_t, simd::cache_line> {};

  const BoundCode& code_;
  const Candidates& candidates_;
  std::vector<double> largest_;  ///< Each block has its best score here.
  double ceiling_ = 0;
  double scale_ = 0;
  std::vector<std::uint8_t> losses_;
  std::vector<Line> tables_;
  std::vector<Column> record_;
};

}  // namespace runebook::detail
