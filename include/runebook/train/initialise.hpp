// The weights that training starts from.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string_view>

#include "runebook/base/random.hpp"
#include "runebook/train/network.hpp"

namespace runebook::train {

enum class Init { uniform, zeros, ones, constant };

struct Weights {
  Init init = Init::uniform;
  double constant = 0.5;      ///< For `Init::constant`.
  bool non_negative = false;  ///< No weight or bias is ever below zero.
};

inline void initialise(Network& network, const Symbols& symbols, const Weights& weights,
                       Random& random) {
  const std::size_t hidden = network.shape().hidden;
  if (weights.init != Init::uniform && hidden != 0) {
    detail::fail<ConfigError>(
        "hidden units that start with equal weights stay equal and cannot learn; use the uniform "
        "initialiser, or no hidden layer");
  }
  double value = weights.init == Init::ones ? 1 : 0;
  if (weights.init == Init::constant) value = weights.constant;
  // Past this, a float is too coarse for a step of Adam to change it.
  if (!detail::is_within(value, -100, 100)) {
    detail::fail<ConfigError>("the constant must be from -100 to 100, not {}", value);
  }
  if (value < 0 && weights.non_negative) {
    detail::fail<ConfigError>("non-negative weights cannot start at {}", value);
  }
  // Scaled by the number of terms in a sum, so that every code starts with the same spread.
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

}  // namespace runebook::train

template <>
inline constexpr runebook::detail::Names<4> runebook::names_of<runebook::train::Init> = {
    "uniform", "zeros", "ones", "constant"};
