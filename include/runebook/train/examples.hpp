// What a network is to predict, and with which weights.
#pragma once

#include "runebook/train/symbols.hpp"

namespace runebook::detail {

/// A symbol to predict, and its share of the loss.
struct Target {
  Symbol symbol;
  float weight;
};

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

/// The examples of one step of a chain. They have a row for each input and prefix of its targets.
struct StepExamples {
  SparseRows inputs;
  std::vector<ChainTree::Node> prefixes;
  Examples examples;

  /// The targets must be in the order of `Symbols::leaf_rank`, so that prefixes are neighbours.
  void add(const Symbols& symbols, std::size_t step, std::span<const Column> input,
           std::span<const Target> targets) {
    ChainTree::Node last = ChainTree::no_node;
    for (const Target& target : targets) {
      const std::span<const ChainTree::Node> nodes = symbols.prefixes()[target.symbol];
      if (step >= nodes.size()) continue;
      if (std::exchange(last, nodes[step]) != nodes[step]) {
        for (const Column one : input) inputs.add(one);
        for (const Column one : symbols.step_inputs()[target.symbol].first(step)) inputs.add(one);
        inputs.end_row();
        prefixes.push_back(last);
      }
      examples.add(static_cast<Symbol>(prefixes.size() - 1), target);
    }
  }
};

/// Returns the examples of each step.
inline std::vector<StepExamples> split_into_steps(const Symbols& symbols, const SparseRows& inputs,
                                                  const Examples& examples) {
  std::vector<StepExamples> steps(symbols.blocks().size());
  std::vector<Target> sorted;
  const auto comes_first = [&](const Target& a, const Target& b) {
    return symbols.leaf_rank(a.symbol) < symbols.leaf_rank(b.symbol);
  };
  for (std::size_t row = 0; row < examples.inputs().size(); ++row) {
    sorted.assign(examples.targets(row).begin(), examples.targets(row).end());
    if (!std::is_sorted(sorted.begin(), sorted.end(), comes_first))
      std::sort(sorted.begin(), sorted.end(), comes_first);
    for (std::size_t step = 0; step < steps.size(); ++step)
      steps[step].add(symbols, step, inputs[examples.inputs()[row]], sorted);
  }
  return steps;
}

}  // namespace runebook::detail
