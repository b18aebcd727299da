// Trains a bigram model on counted pairs of characters.
//
//     const train::Model model = train::train_bigram(book, counts, {.hidden = 32});
#pragma once

#include "runebook/train/initialise.hpp"
#include "runebook/train/model.hpp"
#include "runebook/train/trainer.hpp"

namespace runebook::train {

struct BigramOptions {
  std::size_t hidden = 64;
  Output output = Output::softmax;
  /// This is the size of a shuffled mini-batch. Without it, an epoch is one full-batch step.
  std::optional<std::size_t> batch{};
  std::optional<std::size_t> epochs{};
  std::optional<double> rate{};
  Weights weights{};
  std::uint64_t seed = 0;
  OnStep on_step{};

  [[nodiscard]] std::size_t epochs_or_default() const {
    // A chain has more to learn: it must also recall which character each prefix leads to.
    return epochs.value_or(batch ? 1 : (output == Output::chain ? 1000 : 500));
  }
  [[nodiscard]] double rate_or_default() const { return rate.value_or(batch ? 0.001 : 0.03); }
};

/// Throws what `train_bigram` would for a network that is past a limit, without the training.
inline void check_limits(const Codebook& book, const Counts& counts, const BigramOptions& options) {
  detail::shape_for(detail::symbols_for(book, counts.characters(), options.output), options.hidden);
}

inline Model train_bigram(const Codebook& book, const Counts& counts,
                          const BigramOptions& options = {}) {
  if (counts.pairs() == 0) detail::fail<TrainingError>("there are no pairs to train on");
  if (options.weights.non_negative && options.output == Output::sigmoid) {
    detail::fail<ConfigError>(
        "with non-negative weights a sigmoid head cannot switch a column off");
  }
  const std::size_t epochs = options.epochs_or_default();
  const detail::Schedule schedule{
      options.rate_or_default(),
      detail::steps_for(options.batch ? counts.pairs() : 1, options.batch.value_or(1), epochs), 0.3,
      options.batch ? 0.999F : 0.99F};
  Model model = detail::make_model(detail::symbols_for(book, counts.characters(), options.output),
                                   options.hidden, counts.usual_start());
  Random random(options.seed);
  detail::initialise(detail::network_of(model), detail::symbols_of(model), options.weights, random);
  detail::Trainer trainer(detail::network_of(model), detail::symbols_of(model), schedule,
                          options.weights.non_negative, options.on_step);

  detail::Examples all;
  std::vector<detail::Pair> pairs;
  if (options.batch)
    detail::reserve(pairs,
                    static_cast<std::size_t>(std::min<std::uint64_t>(counts.pairs(), SIZE_MAX)));
  for (const auto& [from, to, count] : counts.transitions()) {
    all.add(from, {to, static_cast<float>(count) / static_cast<float>(counts.pairs())});
    if (options.batch) pairs.insert(pairs.end(), static_cast<std::size_t>(count), {from, to});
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
