// The weights of a chain head, and its forward pass.
#pragma once

#include "runebook/chain/chain.hpp"
#include "runebook/simd/grid.hpp"

namespace runebook::detail {

struct ChainLayers {
  /// All weights are zero.
  ChainLayers(const Chain& chain, std::size_t inputs, std::size_t hidden)
      : projection(inputs + 1, hidden),
        columns(chain.outputs() - chain.blocks().back().width, hidden),
        output(hidden + 1, chain.outputs()) {
    if (inputs == 0 || hidden == 0) fail<ConfigError>("a chain head needs inputs and hidden units");
    std::size_t first = 0;
    for (const Block& block : chain.blocks())
      steps.push_back({std::exchange(first, first + block.width), block.width});
  }

  void check_bounded() const {
    for (const auto& [name, grid] :
         {std::pair("projection", &projection), {"columns", &columns}, {"output", &output}}) {
      if (grid->is_bounded()) continue;
      fail<ConfigError>(
          "a weight of '{}' is NaN, infinite or out of range; to rule ids out, use an allowed set",
          name);
    }
  }

  Grid projection;  ///< Its last row is the bias.
  Grid columns;
  Grid output;  ///< Its last row is the bias.
  std::vector<Slice> steps;
};

/// A model of a chain for one batch of states. It projects each state once.
class ChainPass {
 public:
  ChainPass(const ChainLayers& layers, const InputRows& states)
      : layers_(layers),
        projected_(states.rows, layers.projection.columns()),
        hidden_(0, layers.projection.columns()),
        logits_(0, layers.output.columns()) {
    Grid given(states.rows, layers.projection.rows() - 1);
    if (states.columns != given.columns())
      fail<SizeError>("a state has {} values, but the head takes {}", states.columns,
                      given.columns());
    std::vector<double> scratch(states.columns);
    for (std::size_t row = 0; row < states.rows; ++row) {
      const double* state = states.doubles(row, scratch.data());
      for (std::size_t c = 0; c < states.columns; ++c) {
        // The ReLU could hide a NaN, and the weights are bounded so that these sums cannot
        // overflow.
        if (!is_within(state[c], -1e8, 1e8))
          throw RowError(fmt::format("value {} of the state is {}", c, state[c]), row);
        given[row][c] = static_cast<float>(state[c]);
      }
    }
    apply_layer(given, states.rows, layers.projection, projected_.all(), projected_);
  }

  [[nodiscard]] std::size_t rows() const { return projected_.rows(); }

  Grid::ConstMap operator()(const Prefixes& prefixes) {
    const std::size_t count = prefixes.rows.size();
    if (hidden_.rows() < count) {
      hidden_ = Grid(count, hidden_.columns());
      logits_ = Grid(count, logits_.columns());
    }
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using L = simd::Lanes<Set>;
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t at = 0; at < hidden_.columns(); at += L::width) {
          L sum = L::load(projected_[prefixes.rows[i]] + at);
          const Slice* step = layers_.steps.data();
          for (const Column column : prefixes[i])
            sum = sum + L::load(layers_.columns[step++->first + column] + at);
          sum.max(L::all(0)).store(hidden_[i] + at);
        }
      }
    });
    apply_layer(hidden_, count, layers_.output, layers_.steps[prefixes.step], logits_);
    return logits_.top(count, layers_.steps[prefixes.step]);
  }

 private:
  const ChainLayers& layers_;
  Grid projected_;
  Grid hidden_;
  Grid logits_;
};

}  // namespace runebook::detail
