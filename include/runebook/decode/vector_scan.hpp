// Finds the candidates of one vector whose sum of scores can still beat a rising threshold.
//
// The sum of each block's best scores is a ceiling, so an id reaches the threshold only if its loss
// (see scan_plan.hpp) is at most the gap between the two. Losses are rounded down to bytes and
// summed with saturation, so they are never too high and no id is missed. The few ids that pass
// are scored in doubles. Without a `ScanPlan`, every candidate is scored.
#pragma once

#include "runebook/decode/ranking.hpp"
#include "runebook/decode/scan_plan.hpp"
#include "runebook/output/row_buffer.hpp"
#include "runebook/output/row_cache.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND class VectorScan {
 public:
  /// Takes an id with its sum, and returns the entry to beat from now on. That entry's score is the
  /// new threshold, which never falls. An id that only ties with it wins if it is the lower id.
  using Visit = FunctionRef<RankedId(const RankedId&)>;

  VectorScan(const BoundCode& code, const Candidates& candidates)
      : code_(code), candidates_(candidates) {}

  /// A plan covers the whole alphabet, so it does not pay for a small allowed set. Only codes whose
  /// rows all have the same number of ones in each block get a plan.
  [[nodiscard]] bool uses_plan() const {
    return candidates_.size() > code_.alphabet().size() / 32 && plan().exists();
  }

  /// Visits each id at most once, in an order that does not depend on the instruction set.
  void run(const double* vector, double threshold, Visit visit) {
    check_interrupt();
    if (uses_plan()) {
      Search search{plan(), vector, threshold, visit};
      return run_planned(search);
    }
    candidates_.for_each_run([&](std::span<const Id> ids, const Column* index_rows) {
      for (const Id id : ids) {
        if (const double sum = dot(IndexRow(index_rows), vector); sum >= threshold)
          threshold = visit({sum, id}).score;
        index_rows += code_.index_row_size();
      }
    });
  }

 private:
  /// After rounding, the threshold lies at this loss. The cap of 255 is 1.02 times it.
  static constexpr int full_scale = 250;

  using Hits = std::array<std::uint64_t, ScanPlan<>::run_ids / 64>;

  [[nodiscard]] const ScanPlan<>& plan() const {
    return static_cast<const CachedCode&>(code_).scan_plan<ScanPlan<>>();
  }

  struct Search {
    const ScanPlan<>& plan;
    const double* vector;
    double threshold;
    Visit visit;
    int limit = 0;       ///< The largest rounded loss that can pass, or negative if none can.
    Id last_id = no_id;  ///< No higher id can pass. It is set once ids can at best tie.
  };

  void run_planned(Search& search) {
    index_row_.resize(code_.index_row_size());
    find_ceiling(search.vector);
    if (ceiling_ < search.threshold) return;
    round_down(search);
    // The ids that no coset covers go first, which also brings the threshold near its final value.
    const Cosets<>& cosets = search.plan.cosets();
    const std::size_t covered = cosets.groups.empty() ? 0 : cosets.end / ScanPlan<>::run_ids;
    scan_runs(search, covered, search.plan.first_ids().size() - 1);
    if (covered != 0 && !scan_cosets(search)) scan_runs(search, 0, covered);
  }

  void update_limit(Search& search) const {
    search.limit =
        ceiling_ < search.threshold ? -1 : static_cast<int>(room_above(search.threshold) * scale_);
  }

  /// Scans the plan's runs from `run` up to `end_run`. It rounds the losses anew, on a finer scale,
  /// whenever the limit has halved.
  void scan_runs(Search& search, std::size_t run, std::size_t end_run) {
    const ScanPlan<>& plan = search.plan;
    const Column* first_shared = plan.shared_columns().data();
    for (const ScanPlan<>::Stretch& stretch : plan.stretches()) {
      const std::span<const Column> shared(first_shared,
                                           plan.shared_columns().data() + stretch.end_column);
      first_shared += shared.size();
      const std::size_t end = std::min<std::size_t>(stretch.end_run, end_run);
      for (Hits hits; run < end; ++run) {
        if (plan.first_ids()[run] > search.last_id) return;
        if (search.limit >= 0 && search.limit < full_scale / 2) round_down(search);
        int limit = search.limit;
        for (const Column column : shared) limit -= losses_[column];
        if (limit <
            tables()[stretch.floor]) {  // Even the best tail of this stretch loses too much.
          run = end;
          break;
        }
        run += next_hits(&plan.offsets()[run * plan.terms()], plan.terms(), end - run, limit, hits);
        if (run == end) break;
        for_each_hit(hits, [&](Id lane) {
          const Id id = plan.first_ids()[run] + lane;
          if (id < plan.first_ids()[run + 1] && load(search, id)) score(search, id);
        });
      }
    }
  }

  /// Gives each group of blocks (see cosets.hpp) a share of the limit, and scans the cosets that
  /// lose at most that. An id that all groups miss has lost more than the sum of the shares, and so
  /// cannot pass. It overwrites `tables_`. It returns false, before it does anything, if so many
  /// cosets pass that `scan_runs` is quicker.
  bool scan_cosets(Search& search) {
    const Cosets<>& cosets = search.plan.cosets();
    const auto groups = static_cast<int>(cosets.groups.size());
    std::vector<int> done;  // Each group's cosets have been scanned up to this loss.
    int spent = 0;          // An id that is not yet scanned loses at least this in those groups.
    for (int g = 0; g < groups && search.limit >= spent; spent += done[g++] + 1) {
      // The first group takes less than its share, since the threshold still rises fast.
      const auto share = [&] {
        return (search.limit - spent) / (g == 0 ? groups + 1 : groups - g);
      };
      const int first_share = share();
      const std::vector<Cosets<>::Choice> choices =
          cosets.choices_within(g, losses_.data(), first_share);
      const Cosets<>::Group& group = cosets.groups[g];
      if (g == 0 && choices.size() > group.leaders.size() / 4) return false;
      const std::size_t members = group.members.size();
      std::array<std::uint32_t, Cosets<>::most_blocks> others;
      std::size_t terms = 0;
      for (std::uint32_t x = 0; x < cosets.blocks; ++x) {
        if (std::cmp_equal(x / cosets.group_blocks, g)) continue;
        others[terms++] = x;
        ScanPlan<>::fill_linear(&group.member_symbols[x * members], cosets.field,
                                &losses_[x * cosets.field],
                                tables() + x * cosets.field * ScanPlan<>::run_ids);
      }
      done.push_back(first_share);
      // The share shrinks as the threshold rises. Stopping only between losses keeps `done` exact.
      int level = -1;
      for (const Cosets<>::Choice& choice : choices) {
        if (choice.loss != std::exchange(level, choice.loss) && level > share()) {
          done.back() = level - 1;
          break;
        }
        const Id leader = group.leaders[choice.digits];
        const std::uint8_t* const values = &cosets.leader_symbols[leader * cosets.blocks];
        for (std::size_t first = 0; first < members; first += ScanPlan<>::run_ids) {
          const std::uint8_t* const own = &group.member_symbols[first];
          // In each other block, an id's symbol is the XOR of its leader's and its member's.
          const Column field = cosets.field;
          std::array<std::uint32_t, Cosets<>::most_blocks> offsets;
          for (std::size_t i = 0; i < terms; ++i)
            offsets[i] = (others[i] * field + (values[others[i]] ^ own[others[i] * members])) *
                         ScanPlan<>::run_ids;
          const int limit = search.limit - choice.loss;
          if (Hits hits; limit >= 0 && next_hits(offsets.data(), terms, 1, limit, hits) != 1) {
            for_each_hit(hits, [&](Id lane) {
              const Id id = leader ^ group.members[first + lane];
              if (load(search, id) && !was_scanned(cosets, std::span(done).first(g)))
                score(search, id);
            });
          }
        }
      }
    }
    return true;
  }

  /// Tests whether the loaded id was in a coset of an earlier group. Its i-th one is in block i.
  [[nodiscard]] bool was_scanned(const Cosets<>& cosets, std::span<const int> done) const {
    const Column* one = IndexRow(index_row_.data()).begin();
    for (int left : done) {
      for (std::size_t i = 0; i < cosets.group_blocks; ++i) left -= losses_[*one++];
      if (left >= 0) return true;
    }
    return false;
  }

  template <class Task>
  static void for_each_hit(const Hits& hits, const Task& task) {
    for (Id word = 0; word < hits.size(); ++word) {
      for (std::uint64_t left = hits[word]; left != 0; left &= left - 1)
        task(64 * word + std::countr_zero(left));
    }
  }

  /// Puts an id's row in `index_row_`, if it is a candidate.
  bool load(const Search& search, Id id) {
    if (id > search.last_id || !candidates_.contains(id)) return false;
    code_.write({&id, 1}, index_row_.data());
    return true;
  }

  void score(Search& search, Id id) {
    const double sum = dot(IndexRow(index_row_.data()), search.vector);
    if (sum < search.threshold) return;
    const RankedId bar = search.visit({sum, id});
    search.threshold = bar.score;
    if (bar.score >= best_sum_) search.last_id = bar.id;
    update_limit(search);
  }

  std::uint8_t* tables() { return reinterpret_cast<std::uint8_t*>(tables_.data()); }

  /// Finds a sum that no id can exceed, with room for the rounding errors of any sum near it.
  void find_ceiling(const double* vector) {
    largest_.resize(code_.blocks().size());
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      double* out = largest_.data();
      for (const Block& block : code_.blocks())
        *out++ = simd::largest<Set>(vector + block.offset, block.width);
    });
    double magnitude = 0;
    best_sum_ = 0;
    for (std::size_t i = 0; i < largest_.size(); ++i) {
      // Rounding keeps the order of sums, so adding as `dot` does gives an exact bound.
      for (std::uint32_t one = 0; one < code_.blocks()[i].max_ones; ++one)
        best_sum_ = opaque(best_sum_ + largest_[i]);
      magnitude += code_.blocks()[i].max_ones * std::abs(largest_[i]);
    }
    ceiling_ = best_sum_ + magnitude * (code_.max_weight() + 4) * 0x1p-50;
  }

  /// Returns the most that an id can lose and still reach the threshold. It is a little more than
  /// that, to cover rounding, and never 0, since the scale divides by it.
  [[nodiscard]] double room_above(double threshold) const {
    return std::max(opaque(ceiling_ - threshold) * (1 + 0x1p-30), 0x1p-1000);
  }

  /// Fills the tables at a scale that suits the threshold.
  void round_down(Search& search) {
    const double room = room_above(search.threshold);
    scale_ = full_scale / room;
    losses_.resize(code_.dimension());
    tables_.resize(search.plan.table_bytes() / simd::cache_line);
    const double* largest = largest_.data();
    for (const Block& block : code_.blocks()) {
      const double* scores = search.vector + block.offset;
      fill_cells(&losses_[block.offset], block.width,
                 [scores, best = *largest++, most = 1.02 * room, scale = scale_](std::size_t i) {
                   return static_cast<std::uint8_t>(
                       static_cast<int>(std::min(opaque(best - scores[i]), most) * scale));
                 });
    }
    search.plan.fill(losses_.data(), tables());
    update_limit(search);
  }

  /// Returns the first of `runs` runs in which some ids lose at most `limit`, or `runs` if there is
  /// none, and sets a bit in `hits` for each such id. Each run has `terms` offsets into the tables.
  std::size_t next_hits(const std::uint32_t* offsets, std::size_t terms, std::size_t runs,
                        int limit, Hits& hits) {
    return simd::dispatch([=, &hits, tables = tables()]<class Set>(Set) RUNEBOOK_INLINE {
      using Bytes = typename Set::Bytes;
      constexpr std::size_t registers = ScanPlan<>::run_ids / Bytes::width;
      const Bytes most = Bytes::all(static_cast<std::uint8_t>(limit));
      const std::uint32_t* offset = offsets;
      for (std::size_t run = 0; run < runs; ++run) {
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
      return runs;
    });
  }

  struct alignas(simd::cache_line) CacheLine : std::array<std::uint8_t, simd::cache_line> {};

  const BoundCode& code_;
  const Candidates& candidates_;
  std::vector<double> largest_;       ///< The best score of each block.
  double best_sum_ = 0;               ///< Their sum over the ones of a row, which no id exceeds.
  double ceiling_ = 0;                ///< `best_sum_` plus room for rounding errors.
  double scale_ = 0;                  ///< A loss is (best score of the block - score) * scale_.
  std::vector<std::uint8_t> losses_;  ///< The loss of each column.
  std::vector<CacheLine> tables_;     ///< The memory that the plan fills.
  std::vector<Column> index_row_;     ///< The row of the id that was loaded last.
};

}  // namespace runebook::detail
