// The weights that training starts from.
#pragma once

#include "runebook/random.hpp"
#include "runebook/train/network.hpp"

namespace runebook::detail {

inline void initialise(Network& network, const Symbols& symbols, const train::Weights& weights,
                       Random& random) {
  using train::Init;
  const std::size_t hidden = network.shape().hidden;
  if (weights.init != Init::uniform && hidden != 0) {
    fail<ConfigError>(
        "hidden units that start with equal weights stay equal and cannot learn; use the uniform "
        "initialiser, or no hidden layer");
  }
  double value = weights.init == Init::ones ? 1 : 0;
  if (weights.init == Init::constant) value = weights.constant;
  // Past this, a float is too coarse for a step of Adam to change it.
  if (!is_within(value, -100, 100)) {
    fail<ConfigError>("the constant must be from -100 to 100, not {}", value);
  }
  if (value < 0 && weights.non_negative) {
    fail<ConfigError>("non-negative weights cannot start at {}", value);
  }
  // The range shrinks with the fan-in, so that every code starts with the same variance.
  double reach = (hidden == 0 ? 0.05 : 2) / std::sqrt(symbols.book().max_weight());
  for (Grid& layer : network.layers()) {
    for (std::size_t row = 0; row < layer.rows() - (hidden == 0 ? 0 : 1); ++row) {
      for (float& weight : std::span(layer[row], layer.columns())) {
        if (weights.init == Init::uniform) value = reach * (2 * random.uniform() - 1);
        weight = static_cast<float>(weights.non_negative ? std::abs(value) : value);
      }
    }
    reach = 1 / std::sqrt(static_cast<double>(hidden + 1));
  }
}

}  // namespace runebook::detail
