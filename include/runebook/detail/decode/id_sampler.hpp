// Draws an id in proportion to exp(score / temperature).
//
// The key's blocks are drawn independently, and the id that they give is kept with the chance that
// the rest of its row leaves it. If that keeps failing, every candidate is weighed. Both are exact.
#pragma once

#include "runebook/detail/decode/key_layout.hpp"
#include "runebook/detail/decode/ranking.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

class IdSampler {
 public:
  IdSampler(const BoundCode& code, const Candidates& candidates)
      : code_(code),
        candidates_(candidates),

        key_(code),
        record_(code.record_size()) {}

  /// Returns `no_id` if no candidate is possible.
  Id draw(const double* scores, double temperature, Random& random) {
    temperature_ = bounded_temperature(temperature);
    const std::size_t attempts = key_.exists() ? candidates_.size() / 256 : 0;
    if (attempts != 0 && !prepare(scores)) return no_id;
    for (std::size_t i = 0; i < attempts; ++i) {
      if (const Id id = attempt(scores, random); id != no_id) return id;
    }
    return weigh_all(scores, random);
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
    const std::uint64_t laps = (size + key_.period() - 1) / key_.period();
    const std::uint64_t drawn = key_.invert(ones_) + random.below(laps) * key_.period();
    const auto id = static_cast<Id>(drawn);
    if (drawn >= size || !candidates_.contains(id)) return no_id;
    code_.write({&id, 1}, record_.data());
    const double score = dot(Record(record_.data()), scores);
    if (score < least_possible) return no_id;
    const double shortfall = std::min(score - key_sum - rest_bound_, 0.0);
    return random.uniform() < relative_weight(shortfall, temperature_) ? id : no_id;
  }

  /// Draws within each run of candidates, and lets that draw replace the earlier by its share.
  Id weigh_all(const double* scores, Random& random) {
    Id drawn = no_id;
    double mass_so_far = impossible;
    std::vector<double> sums;
    std::vector<double> weights;
    std::vector<double> shares;
    candidates_.for_each_run([&](std::span<const Id> ids, const Column* records) {
      sums.resize(ids.size());
      for (std::size_t i = 0; i < ids.size(); ++i) {
        sums[i] = dot(Record(records + i * code_.record_size()), scores);
      }
      const std::array<double, 2> masses = {mass_so_far, weigh(sums, weights)};
      mass_so_far = weigh(masses, shares);
      if (random.pick(shares) == 1) drawn = ids[random.pick(weights)];
    });
    return drawn;
  }

  const BoundCode& code_;
  const Candidates& candidates_;
  double temperature_ = 1;
  KeyLayout key_;
  double rest_bound_ = 0;
  std::vector<double> shape_scores_;
  std::vector<double> shape_weights_;
  std::vector<std::vector<std::vector<double>>> pick_weights_;  ///< By shape, pick and column.
  std::vector<Column> ones_;
  std::vector<Column> record_;
};

}  // namespace runebook::detail
