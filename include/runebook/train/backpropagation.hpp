// Computes the loss of a network on weighted examples, and its gradient by backpropagation.
#pragma once

#include "runebook/train/cross_entropy.hpp"
#include "runebook/train/network.hpp"

namespace runebook::detail {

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
    if (symbols_.output() != Output::chain) {
      return run_slice(
          network, symbols_.inputs(), examples, values_.logits.all(), gradient,
          [&]<class Set>(Set, std::size_t row, const float* logits, float* out)
              RUNEBOOK_INLINE { return loss_.row<Set>(logits, examples.targets(row), out); });
    }
    double loss = 0;
    std::size_t index = 0;
    for (const StepExamples& step : split_into_steps(symbols_, symbols_.inputs(), examples)) {
      // Products run past the end of a slice, so the gradients there must be zero.
      gradients_.logits.clear_top(Activations::piece);
      loss += run_slice(network, step.inputs, step.examples, symbols_.slice(index), gradient,
                        [&]<class Set>(Set, std::size_t row, const float* logits, float* out)
                            RUNEBOOK_INLINE {
                              return loss_.step<Set>(index, step.prefixes[row], logits,
                                                     step.examples.targets(row), out);
                            });
      ++index;
    }
    return loss;
  }

 private:
  template <class RowLoss>
  double run_slice(const Network& network, const SparseRows& inputs, const Examples& examples,
                   Slice slice, Network& gradient, const RowLoss& row_loss) {
    double loss = 0;
    const std::size_t count = examples.inputs().size();
    for (std::size_t first = 0; first < count; first += Activations::piece) {
      const auto piece =
          examples.inputs().subspan(first, std::min(Activations::piece, count - first));
      network.forward(inputs, piece, values_, slice);
      simd::dispatch([&](auto set) RUNEBOOK_INLINE {
        for (std::size_t row = 0; row < piece.size(); ++row)
          loss += row_loss(set, first + row, values_.logits[row], gradients_.logits[row]);
      });
      backward(inputs, piece, slice, gradient);
    }
    return loss;
  }

  void backward(const SparseRows& inputs, std::span<const Symbol> piece, Slice slice,
                Network& gradient) {
    const Shape& shape = gradient.shape();
    const bool deep = shape.hidden != 0;
    Grid& embedding = gradient.layers().front();
    Grid& last = gradient.layers().back();
    if (deep) {
      add_product(transposed(values_.hidden, piece.size()), gradients_.logits, last, slice);
      gradients_.hidden.clear_top(piece.size());
      add_product(plain(gradients_.logits, piece.size(), slice), flipped_, gradients_.hidden,
                  flipped_.all(), slice.first);
    }
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using L = simd::Lanes<Set>;
      for (std::size_t row = 0; row < piece.size(); ++row) {
        float* gradients = deep ? gradients_.hidden[row] : gradients_.logits[row];
        if (deep) {
          add_row<L>(gradients_.logits[row] + slice.first, last[shape.hidden] + slice.first,
                     slice.width);
          for (std::size_t at = 0; at < shape.hidden; at += L::width) {
            const L value = L::load(values_.hidden[row] + at);
            (L::load(gradients + at) * (L::all(1) - value * value)).store(gradients + at);
          }
          add_row<L>(gradients, embedding[shape.inputs], shape.hidden);
        }
        for (const Column one : inputs[piece[row]]) {
          add_row<L>(gradients, embedding[one], embedding.columns());
        }
      }
    });
  }

  const Symbols& symbols_;
  CrossEntropy loss_;
  Activations values_;
  Activations gradients_;
  Grid flipped_;  ///< The output layer's matrix, transposed.
};

}  // namespace runebook::detail
