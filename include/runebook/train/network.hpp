// The network maps a code to logits, either directly or through one hidden layer with tanh.
#pragma once

#include "runebook/simd/grid.hpp"
#include "runebook/train/limits.hpp"
#include "runebook/train/symbols.hpp"

namespace runebook::detail {

struct Shape {
  std::size_t inputs;
  std::size_t hidden;  ///< It is 0 if there is no hidden layer.
  std::size_t outputs;

  [[nodiscard]] std::uint64_t parameters() const {
    const std::uint64_t in = inputs;
    return hidden == 0 ? in * outputs : (in + 1) * hidden + (hidden + 1) * std::uint64_t{outputs};
  }
};

/// Returns the shape that `symbols` need, and throws if it is past a limit.
inline Shape shape_for(const Symbols& symbols, std::size_t hidden) {
  if (hidden > train::limits::hidden) {
    fail<ConfigError>("{} hidden units are past the limit of {}", hidden, train::limits::hidden);
  }
  if (hidden == 0 && symbols.output() == Output::chain)
    fail<ConfigError>(
        "a chain head needs a hidden layer, which joins the input with the earlier steps");
  const Shape shape{symbols.columns().size(), hidden, symbols.outputs()};
  if (shape.parameters() > train::limits::parameters) {
    fail<ConfigError>(
        "a network of {} weights is past the limit of {}; use a small hidden layer or a shorter "
        "code",
        shape.parameters(), train::limits::parameters);
  }
  return shape;
}

/// These hold the activations of some rows. Longer lists go through in pieces, so that memory never
/// grows with the square of the symbols.
struct Activations {
  static constexpr std::size_t piece = 64;

  explicit Activations(const Shape& shape, std::size_t rows = piece)
      : hidden(rows, shape.hidden), logits(rows, shape.outputs) {}

  Grid hidden;
  Grid logits;
};

/// Without a hidden layer, the weights are one matrix of inputs x outputs. With one, each layer has
/// a matrix whose last row is its bias.
class Network {
 public:
  explicit Network(const Shape& shape) : shape_(shape) {
    if (shape.hidden == 0) {
      layers_.emplace_back(shape.inputs, shape.outputs);
    } else {
      layers_.emplace_back(shape.inputs + 1, shape.hidden);
      layers_.emplace_back(shape.hidden + 1, shape.outputs);
    }
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] std::span<const Grid> layers() const { return layers_; }
  [[nodiscard]] std::span<Grid> layers() { return layers_; }
  [[nodiscard]] std::size_t bytes() const {
    return layers_[0].bytes() + (shape_.hidden == 0 ? 0 : layers_[1].bytes());
  }

  [[nodiscard]] bool is_bounded() const {
    return std::all_of(layers_.begin(), layers_.end(), std::mem_fn(&Grid::is_bounded));
  }

  /// Fills the top rows of `out`, one for each of `symbols`. Of the logits, a chain needs only a
  /// slice.
  void forward(const SparseRows& inputs, std::span<const Symbol> symbols, Activations& out,
               std::optional<Slice> slice = {}) const {
    const bool deep = shape_.hidden != 0;
    Grid& sums = deep ? out.hidden : out.logits;
    const Grid& embedding = layers_[0];
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using L = simd::Lanes<Set>;
      for (std::size_t row = 0; row < symbols.size(); ++row) {
        const std::span<const Column> ones = inputs[symbols[row]];
        for (std::size_t at = 0; at < sums.columns(); at += L::width) {
          L sum = deep ? L::load(embedding[shape_.inputs] + at) : L::all(0);
          for (const Column one : ones) sum = sum + L::load(embedding[one] + at);
          if (deep) sum = simd::tanh(sum);
          sum.store(sums[row] + at);
        }
      }
    });
    if (deep)
      apply_layer(out.hidden, symbols.size(), layers_[1], slice.value_or(out.logits.all()),
                  out.logits);
  }

 private:
  Shape shape_;
  std::vector<Grid> layers_;
};

}  // namespace runebook::detail
