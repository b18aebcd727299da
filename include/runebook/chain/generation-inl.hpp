// Greedy search and sampling are beam search with one beam, which has one candidate at each step.
#pragma once

#include "runebook/base/top_k.hpp"
#include "runebook/chain/generation.hpp"

namespace runebook::detail {

class BeamSearch {
 public:
  BeamSearch(const ChainTree& tree, std::vector<std::vector<Id>> prompts, const Generation& options)
      : tree_(tree),
        options_(options),
        random_(options.seed),
        sequences_(std::move(prompts)),
        results_(sequences_.size()),
        result_scores_(sequences_.size(), impossible) {
    check();
    for (std::size_t prompt = 0; prompt < sequences_.size(); ++prompt) beams_.push_back({prompt});
  }

  std::vector<std::vector<Id>> run(RunStep step) && {
    for (; length_ <= options_.max_new_ids && !beams_.empty(); ++length_) {
      step({sequences_, parents_}, [&](AskModel ask, std::size_t rows) {
        if (rows != beams_.size())
          fail<SizeError>("the step function gave {} states for {} sequences", rows, beams_.size());
        propose({tree_, ask, rows, options_.allowed});
      });
      advance();
    }
    return std::move(results_);
  }

 private:
  /// The beams of a prompt are neighbours.
  struct Beam {
    std::size_t prompt;
    double log = 0;  ///< The log-probability of its new ids.
  };

  void check() const {
    if (options_.beams == 0 || options_.beams > limits::beams)
      fail<ConfigError>("there must be from 1 to {} beams, not {}", limits::beams, options_.beams);
    if (options_.sampling && options_.beams > 1)
      fail<ConfigError>("beam search draws nothing, so ask for sampling or for beams");
    if (!is_within(options_.length_penalty, -10, 10))
      fail<ConfigError>("the length penalty must be from -10 to 10, not {}",
                        options_.length_penalty);
    if (options_.sampling) options_.sampling->check();
    for (const Id id : options_.stop) {
      if (id >= tree_.book().size())
        fail<ConfigError>("among the stop ids, {}", tree_.book().alphabet().why_missing_id(id));
    }
  }

  void propose(const ChainQuery& query) {
    // With so many candidates, one beam can fill all the places with ids that are no stops.
    each_ = query.at_most(options_.beams == 1 ? 1 : options_.beams + options_.stop.size());
    ids_.resize(query.rows * each_);
    logs_.assign(ids_.size(), 0);
    if (options_.beams == 1) {
      ids_ = query.sample(random_, options_.sampling.value_or(Sampling{.top_k = 1}));
    } else {
      query.write_top_k(each_, ids_.data(), logs_.data());
    }
  }

  /// Of a prompt's best candidates, those with a stop are finished, and later ones take their
  /// places.
  void advance() {
    std::vector<Beam> beams;
    std::vector<std::vector<Id>> sequences;
    std::vector<RankedId> ranked;
    parents_.clear();
    for (std::size_t end = 0; end < beams_.size();) {
      const std::size_t prompt = beams_[end].prompt;
      for (ranked.clear(); end < beams_.size() && beams_[end].prompt == prompt; ++end) {
        for (std::size_t i = end * each_; i < (end + 1) * each_ && ids_[i] != marker::pad; ++i)
          ranked.push_back({beams_[end].log + logs_[i], static_cast<std::uint32_t>(i)});
      }
      std::sort(ranked.begin(), ranked.end(), IsBetter{});
      for (std::size_t rank = 0, kept = 0; rank < ranked.size() && kept < options_.beams; ++rank) {
        const auto [log, index] = ranked[rank];
        const std::size_t parent = index / each_;
        if (length_ == options_.max_new_ids || is_stop(ids_[index])) {
          if (rank < options_.beams) finish(parent, ids_[index], log);
        } else if (best_possible(log) > result_scores_[prompt]) {
          ++kept;
          beams.push_back({prompt, log});
          parents_.push_back(parent);
          std::vector<Id>& own = sequences_[parent];
          (each_ == 1 ? sequences.emplace_back(std::move(own)) : sequences.emplace_back(own))
              .push_back(ids_[index]);
        }
      }
    }
    beams_.swap(beams);
    sequences_.swap(sequences);
  }

  [[nodiscard]] bool is_stop(Id id) const {
    return std::find(options_.stop.begin(), options_.stop.end(), id) != options_.stop.end();
  }

  [[nodiscard]] double score(double log, std::size_t length) const {
    return log / std::pow(static_cast<double>(length), options_.length_penalty);
  }

  /// No later id can raise a log-probability.
  [[nodiscard]] double best_possible(double log) const {
    return std::max(score(log, length_ + 1), score(log, options_.max_new_ids));
  }

  void finish(std::size_t parent, Id id, double log) {
    const std::size_t prompt = beams_[parent].prompt;
    if (score(log, length_) <= result_scores_[prompt]) return;
    result_scores_[prompt] = score(log, length_);
    const std::span<const Id> earlier = std::span(sequences_[parent]).last(length_ - 1);
    results_[prompt].assign(earlier.begin(), earlier.end());
    results_[prompt].push_back(id);
  }

  const ChainTree& tree_;
  const Generation& options_;
  Random random_;
  std::size_t length_ = 1;  ///< The number of new ids, with the one that is being chosen.
  std::vector<Beam> beams_;
  std::vector<std::vector<Id>> sequences_;
  std::vector<std::size_t> parents_;
  std::size_t each_ = 1;  ///< Each beam has this many candidates in `ids_` and `logs_`.
  std::vector<Id> ids_;
  std::vector<float> logs_;
  std::vector<std::vector<Id>> results_;
  std::vector<double> result_scores_;
};

RUNEBOOK_API std::vector<std::vector<Id>> generate(const ChainTree& tree, RunStep step,
                                                   std::vector<std::vector<Id>> prompts,
                                                   const Generation& options) {
  return BeamSearch(tree, std::move(prompts), options).run(step);
}

}  // namespace runebook::detail
