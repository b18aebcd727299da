// Counts -> a trained model.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "runebook/train/initialise.hpp"
#include "runebook/train/model.hpp"
#include "runebook/train/trainer.hpp"

namespace runebook::train {

struct BigramOptions {
  std::size_t hidden = 64;
  Output output = Output::softmax;
  /// Pairs in a shuffled mini-batch. Without it, each epoch is one step on the aggregated counts.
  std::optional<std::size_t> batch{};
  std::optional<std::size_t> epochs{};
  std::optional<double> rate{};
  Weights weights{};
  std::uint64_t seed = 0;
  OnStep on_step{};

  [[nodiscard]] std::size_t epochs_or_default() const { return epochs.value_or(batch ? 1 : 500); }
  [[nodiscard]] double rate_or_default() const { return rate.value_or(batch ? 0.001 : 0.03); }
};

/// A newline if one is ever followed, or else the commonest character.
inline char32_t usual_start(const Counts& counts) {
  const std::vector<std::uint64_t>& totals = counts.totals();
  const std::size_t newline = counts.characters().find(U'\n');
  if (newline < totals.size() && totals[newline] > 0) return U'\n';
  return counts.characters()[std::max_element(totals.begin(), totals.end()) - totals.begin()];
}

inline Model train_bigram(const Codebook& book, const Counts& counts,
                          const BigramOptions& options = {}) {
  if (counts.pairs() == 0) detail::fail<TrainingError>("there are no pairs to train on");
  if (options.weights.non_negative && options.output == Output::sigmoid) {
    detail::fail<ConfigError>(
        "with non-negative weights a sigmoid head cannot switch a column off");
  }
  const std::size_t epochs = options.epochs_or_default();
  const Schedule schedule{
      options.rate_or_default(),
      steps_for(options.batch ? counts.pairs() : 1, options.batch.value_or(1), epochs), 0.3,
      options.batch ? 0.999F : 0.99F};
  Model model(symbols_for(book, counts.characters(), options.output), options.hidden,
              usual_start(counts));
  Random random(options.seed);
  initialise(model.network(), model.symbols(), options.weights, random);
  Trainer trainer(model.network(), model.symbols(), schedule, options.weights.non_negative,
                  options.on_step);

  Examples all;
  std::vector<Pair> pairs;
  if (options.batch) detail::reserve(pairs, counts.pairs());
  for (const auto& [from, to, count] : counts.transitions()) {
    all.add(from, {to, static_cast<float>(count) / static_cast<float>(counts.pairs())});
    if (options.batch) pairs.insert(pairs.end(), count, {from, to});
  }
  trainer.supervise(all, [&] {
    for (std::size_t epoch = 0; epoch < epochs; ++epoch) {
      if (options.batch) {
        trainer.epoch(pairs, *options.batch, random);
      } else {
        trainer.step(all);
      }
    }
  });
  return model;
}

}  // namespace runebook::train
