// Computes the loss of a network on weighted examples, and its gradient by backpropagation.
#pragma once

#include "runebook/detail/train/cross_entropy.hpp"
#include "runebook/detail/train/network.hpp"

namespace runebook::detail {

/// Each input has one target in a mini-batch, or all that follow it in aggregated counts.
class Examples {
 public:
  /// Neighbouring examples with the same input share one pass through the network.
  void add(Symbol input, Target target) {
    if (inputs_.empty() || inputs_.back() != input) {
      inputs_.push_back(input);
      starts_.push_back(0);
    }
    targets_.push_back(target);
    starts_.back() = targets_.size();
  }

  void clear() {
    inputs_.clear();
    targets_.clear();
    starts_.resize(1);
  }

  [[nodiscard]] std::span<const Symbol> inputs() const { return inputs_; }
  [[nodiscard]] std::span<const Target> targets(std::size_t row) const {
    return {targets_.data() + starts_[row], targets_.data() + starts_[row + 1]};
  }

 private:
  std::vector<Symbol> inputs_;
  std::vector<std::size_t> starts_{0};
  std::vector<Target> targets_;
};

class Backpropagation {
 public:
  Backpropagation(const Symbols& symbols, const Shape& shape)
      : symbols_(symbols),
        loss_(symbols),
        values_(shape),
        gradients_(shape),
        flipped_(shape.outputs, shape.hidden) {}

  /// Returns the loss, and adds its gradient with respect to the weights to `gradient`.
  double run(const Network& network, const Examples& examples, Network& gradient) {
    for (std::size_t unit = 0; unit < flipped_.columns(); ++unit) {
      const float* weights = network.layers()[1][unit];
      for (std::size_t i = 0; i < flipped_.rows(); ++i) flipped_[i][unit] = weights[i];
    }
    double loss = 0;
    const std::size_t count = examples.inputs().size();
    for (std::size_t first = 0; first < count; first += Activations::piece) {
      const auto piece =
          examples.inputs().subspan(first, std::min(Activations::piece, count - first));
      network.forward(symbols_.inputs(), piece, values_);
      simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
        for (std::size_t row = 0; row < piece.size(); ++row) {
          loss += loss_.row<Set>(values_.logits[row], examples.targets(first + row),
                                 gradients_.logits[row]);
        }
      });
      backward(piece, gradient);
    }
    return loss;
  }

 private:
  void backward(std::span<const Symbol> piece, Network& gradient) {
    const Shape& shape = gradient.shape();
    const bool deep = shape.hidden != 0;
    Grid& embedding = gradient.layers().front();
    Grid& last = gradient.layers().back();
    if (deep) {
      add_product(transposed(values_.hidden, piece.size()), gradients_.logits, last);
      gradients_.hidden.clear_top(piece.size());
      add_product(plain(gradients_.logits, piece.size()), flipped_, gradients_.hidden);
    }
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using L = simd::Lanes<Set>;
      for (std::size_t row = 0; row < piece.size(); ++row) {
        float* gradients = deep ? gradients_.hidden[row] : gradients_.logits[row];
        if (deep) {
          add_row<L>(gradients_.logits[row], last[shape.hidden], shape.outputs);
          for (std::size_t at = 0; at < shape.hidden; at += L::width) {
            const L value = L::load(values_.hidden[row] + at);
            (L::load(gradients + at) * (L::all(1) - value * value)).store(gradients + at);
          }
          add_row<L>(gradients, embedding[shape.inputs], shape.hidden);
        }
        for (const Column one : symbols_.inputs()[piece[row]]) {
          add_row<L>(gradients, embedding[one], embedding.columns());
        }
      }
    });
  }

  const Symbols& symbols_;
  CrossEntropy loss_;
  Activations values_;
  Activations gradients_;
  Grid flipped_;  ///< This is the output layer's matrix, transposed.
};

}  // namespace runebook::detail
