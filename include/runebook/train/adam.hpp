// The optimiser of the bigram model and the autoencoder.
#pragma once

#include "runebook/train/network.hpp"

namespace runebook::detail {

/// Adam, after Kingma and Ba, with an optional floor of zero under every weight.
class Adam {
 public:
  static constexpr float beta1 = 0.9F;
  static constexpr double epsilon = 1e-8;

  Adam(const Shape& shape, float beta2, bool non_negative)
      : means_(shape),
        squares_(shape),
        beta2_(beta2),
        floor_(non_negative ? 0 : simd::lowest<float>) {}

  /// Takes a gradient descent step on `network`, and zeroes `gradient` for the next step.
  void step(Network& network, Network& gradient, double rate) {
    decay1_ *= beta1;
    decay2_ *= beta2_;
    const double correction = std::sqrt(1 - decay2_);
    const auto size = static_cast<float>(-rate * correction / (1 - decay1_));
    const auto guard = static_cast<float>(epsilon * correction);
    for (std::size_t i = 0; i < network.layers().size(); ++i) {
      Grid& layer = network.layers()[i];
      const std::size_t cells = layer.rows() * layer.stride();
      float* weights = layer[0];
      float* gradients = gradient.layers()[i][0];
      float* means = means_.layers()[i][0];
      float* squares = squares_.layers()[i][0];
      simd::dispatch([=, beta2 = beta2_, floor = floor_]<class Set>(Set) RUNEBOOK_INLINE {
        using L = simd::Lanes<Set>;
        // The moments of a rare character decay towards subnormal floats, which are slow. Adding
        // and removing `tiny` rounds those away, and its square keeps the second moment above them.
        const L tiny = L::all(1e-16F);
        for (std::size_t at = 0; at < cells; at += L::width) {
          const L derivative = L::load(gradients + at);
          const L mean =
              L::load(means + at).times_plus(L::all(beta1), derivative * L::all(1 - beta1)) + tiny -
              tiny;
          const L square =
              (derivative * L::all(1 - beta2))
                  .times_plus(derivative,
                              L::load(squares + at).times_plus(L::all(beta2), tiny * tiny));
          const L move = mean / (square.sqrt() + L::all(guard));
          L::all(floor)
              .max(move.times_plus(L::all(size), L::load(weights + at)))
              .store(weights + at);
          mean.store(means + at);
          square.store(squares + at);
          L::all(0).store(gradients + at);
        }
      });
    }
  }

 private:
  Network means_;
  Network squares_;
  float beta2_;
  float floor_;
  double decay1_ = 1;
  double decay2_ = 1;
};

}  // namespace runebook::detail
