// Draws an id in proportion to exp(score / temperature).
//
// The key's blocks are drawn independently, and the id that they give is kept with the chance that
// the rest of its row leaves it. If that keeps failing, the candidates run a race. Both are exact.
#pragma once

#include "runebook/decode/key_layout.hpp"
#include "runebook/decode/vector_scan.hpp"
#include "runebook/heads/nucleus.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

class IdSampler {
 public:
  IdSampler(const BoundCode& code, const Candidates& candidates)
      : code_(code),
        candidates_(candidates),
        scan_(code, candidates),
        key_(code),
        index_row_(code.index_row_size()) {}

  /// Returns `no_id` if no candidate is possible.
  Id draw(const double* scores, double temperature, Random& random) {
    temperature_ = bounded_temperature(temperature);
    const std::size_t attempts =
        key_.exists() ? std::min<std::size_t>(candidates_.size() / 256, 64) : 0;
    if (attempts != 0 && !prepare(scores)) return no_id;
    for (std::size_t i = 0; i < attempts; ++i) {
      if (const Id id = attempt(scores, random); id != no_id) return id;
    }
    return race(scores, random);
  }

  /// Does the same within the nucleus of all the candidates, or within many of the best.
  Id draw_with_cuts(const double* scores, const Sampling& sampling, Random& random) {
    // All the ids that lie this far below the best weigh under a billionth of it together.
    const double reach = 36 * bounded_temperature(sampling.temperature);
    found_.clear(candidates_.size());
    double floor = least_possible;
    const auto keep = [&](const RankedId& entry) {
      found_.add(entry);
      floor = std::max(floor, entry.score - reach);
    };
    // If the scan rules out too little, scoring every candidate in order is quicker.
    const auto gives_up = [&] {
      return !scan_.uses_plan() || found_.ids.size() > candidates_.size() / 16;
    };
    if (!gives_up()) {
      scan_.run(scores, floor, [&](const RankedId& entry) {
        keep(entry);
        return RankedId{gives_up() ? -least_possible : floor, no_id};
      });
    }
    if (gives_up()) {
      found_.clear(candidates_.size());
      candidates_.for_each_run([&](std::span<const Id> ids, const Column* index_rows) {
        for (const Id id : ids) {
          if (const double sum = dot(IndexRow(index_rows), scores); sum >= floor) keep({sum, id});
          index_rows += code_.index_row_size();
        }
      });
    }
    return found_.ids.empty() ? no_id : found_.draw(sampling, random);
  }

 private:
  double weigh(std::span<const double> scores, std::vector<double>& weights) const {
    return simd::softmax_weights(scores, temperature_, weights).log_sum_exp;
  }

  /// Returns whether any choice of the key's columns is possible.
  bool prepare(const double* scores) {
    rest_bound_ = key_.rest_bound(scores).value;
    shape_scores_.clear();
    pick_weights_.resize(key_.shapes().size());
    for (const std::vector<Pick>& picks : key_.shapes()) {
      std::vector<std::vector<double>>& weights = pick_weights_[shape_scores_.size()];
      weights.resize(picks.size());
      double mass = 0;
      for (std::size_t i = 0; i < picks.size(); ++i) {
        const double* first = scores + key_.offset() + picks[i].offset;

        // Independent draws reach a set of ones in each of its orders.
        mass += picks[i].count * weigh({first, picks[i].width}, weights[i]);
        for (std::uint32_t n = 2; n <= picks[i].count; ++n) mass -= temperature_ * std::log(n);
      }
      shape_scores_.push_back(mass);
    }
    return weigh(shape_scores_, shape_weights_) > least_possible;
  }

  Id attempt(const double* scores, Random& random) {
    const std::size_t shape = random.pick(shape_weights_);
    ones_.clear();
    double key_sum = 0;
    for (std::size_t i = 0; i < key_.shapes()[shape].size(); ++i) {
      const Pick& pick = key_.shapes()[shape][i];
      for (std::uint32_t n = 0; n < pick.count; ++n) {
        const Column column =
            pick.offset + static_cast<Column>(random.pick(pick_weights_[shape][i]));
        if (std::count(ones_.begin(), ones_.end(), column) != 0) return no_id;
        ones_.push_back(column);
        key_sum += scores[key_.offset() + column];
      }
    }
    const Id size = code_.alphabet().size();
    const Id laps = (size + key_.period() - 1) / key_.period();
    const std::uint64_t drawn = key_.invert(ones_) + random.below(laps) * key_.period();
    const auto id = static_cast<Id>(drawn);
    if (drawn >= size || !candidates_.contains(id)) return no_id;
    code_.write({&id, 1}, index_row_.data());
    const double score = dot(IndexRow(index_row_.data()), scores);
    if (score < least_possible) return no_id;
    const double shortfall = std::min(score - key_sum - rest_bound_, 0.0);
    return random.uniform() < relative_weight(shortfall, temperature_) ? id : no_id;
  }

  /// Each id gets an exponential waiting time, and the least time divided by its weight wins. The
  /// shortest times are drawn first. All others are longer, so only heavy ids need one at all.
  Id race(const double* scores, Random& random) {
    struct {
      Id id = no_id;
      double score = 0;
      double log_time = 0;
    } winner;
    const auto score_to_beat = [&](double time) {
      if (winner.id == no_id) return least_possible;
      return winner.score + temperature_ * (std::log(time) - winner.log_time);
    };
    const auto enter = [&](Id id, double score, double time) {
      if (score < least_possible) return;
      if (winner.id == no_id ||
          score - winner.score > temperature_ * (std::log(time) - winner.log_time))
        winner = {id, score, std::log(time)};
    };
    const auto count = static_cast<double>(candidates_.size());
    const double early = 0.25 / std::sqrt(count);
    for (double time = 0; (time += random.exponential() / count) < early;) {
      const Id id = candidates_[random.below(candidates_.size())];
      code_.write({&id, 1}, index_row_.data());
      enter(id, dot(IndexRow(index_row_.data()), scores), time);
    }
    scan_.run(scores, score_to_beat(early), [&](const RankedId& entry) {
      enter(entry.id, entry.score, early + random.exponential());
      return RankedId{score_to_beat(early), no_id};
    });
    return winner.id;
  }

  const BoundCode& code_;
  const Candidates& candidates_;
  VectorScan<> scan_;
  ScoredIds found_;
  double temperature_ = 1;
  KeyLayout<> key_;
  double rest_bound_ = 0;
  std::vector<double> shape_scores_;
  std::vector<double> shape_weights_;
  std::vector<std::vector<std::vector<double>>> pick_weights_;  ///< By shape, pick and column.
  std::vector<Column> ones_;
  std::vector<Column> index_row_;
};

}  // namespace runebook::detail
