// The training loop that the bigram model and the autoencoder share.
#pragma once

#include "runebook/random.hpp"
#include "runebook/train/adam.hpp"
#include "runebook/train/backpropagation.hpp"
#include "runebook/train/options.hpp"

namespace runebook::detail {

struct Schedule {
  double rate;
  std::uint64_t steps;
  /// The learning rate decays linearly to zero over this last share of the steps.
  double cooling = 0;
  /// This is Adam's decay rate for squared gradients. Noisy mini-batches need a long memory. Exact
  /// gradients only shrink, and a long memory then makes the steps too small.
  float beta2 = 0.999F;
};

struct Pair {
  Symbol input;
  Symbol target;
};

class Trainer {
 public:
  Trainer(Network& network, const Symbols& symbols, Schedule schedule, bool non_negative,
          train::OnStep on_step)
      : network_(network),
        gradient_(network.shape()),
        backpropagation_(symbols, network.shape()),
        adam_(network.shape(), schedule.beta2, non_negative),
        schedule_(schedule),
        on_step_(std::move(on_step)) {
    if (!is_positive(schedule.rate)) {
      fail<ConfigError>("the learning rate must be positive and finite, not {}", schedule.rate);
    }
  }

  void step(const Examples& examples) {
    const double loss = backpropagation_.run(network_, examples, gradient_);
    if (!first_loss_) first_loss_ = loss;
    refuse_above(loss, 1000 * (*first_loss_ + 1));
    const double left = 1 - static_cast<double>(done_) / static_cast<double>(schedule_.steps);
    adam_.step(network_, gradient_,
               schedule_.rate * (left < schedule_.cooling ? left / schedule_.cooling : 1));
    ++done_;
    if (on_step_) on_step_(done_, schedule_.steps, loss);
  }

  /// Shuffles `pairs`, and takes a step for each `batch` of them.
  void epoch(std::span<Pair> pairs, std::size_t batch, Random& random) {
    random.shuffle(pairs);
    while (!pairs.empty()) {
      const std::size_t size = std::min(batch, pairs.size());
      const float weight = 1 / static_cast<float>(size);
      batch_.clear();
      for (const Pair& pair : pairs.first(size)) batch_.add(pair.input, {pair.target, weight});
      step(batch_);
      pairs = pairs.subspan(size);
    }
  }

  /// Runs `train`, and throws if the loss on `examples` ends clearly higher than it began. Adam's
  /// steps are bounded, so too high a learning rate ends that way more often than in a NaN.
  void supervise(const Examples& examples, const std::function<void()>& train) {
    first_loss_ = loss_on(examples);
    train();
    refuse_above(network_.is_bounded() ? loss_on(examples) : std::numeric_limits<double>::max(),
                 *first_loss_ + 0.1);
  }

 private:
  double loss_on(const Examples& examples) {
    const double loss = backpropagation_.run(network_, examples, gradient_);
    for (Grid& layer : gradient_.layers()) layer.clear_top(layer.rows());
    return loss;
  }

  void refuse_above(double loss, double most) const {
    // A cross-entropy far below zero comes from rounding errors in logits that have diverged.
    if (is_within(loss, -1, most)) return;
    fail<train::TrainingError>(
        "the loss diverged from {:.4g} to {:.4g} after step {}; use a learning rate below {}",
        *first_loss_, loss, done_, schedule_.rate);
  }

  Network& network_;
  Network gradient_;
  Backpropagation backpropagation_;
  Adam adam_;
  Schedule schedule_;
  train::OnStep on_step_;
  Examples batch_;
  std::uint64_t done_ = 0;
  std::optional<double> first_loss_;
};

/// Returns the number of steps in `epochs` passes over `pairs`, in batches of `batch`.
inline std::uint64_t steps_for(std::uint64_t pairs, std::size_t batch, std::size_t epochs) {
  if (batch == 0 || epochs == 0) {
    fail<ConfigError>("the epochs and the batch size must be at least 1");
  }
  return saturating_product((pairs - 1) / batch + 1, epochs);
}

}  // namespace runebook::detail
