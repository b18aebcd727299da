// The counted bigram model, which no trained one can beat on the same text.
//
//     const double chance = counts.probability(U'q', U'u');
#pragma once

#include "runebook/train/options.hpp"

namespace runebook::train {

struct Transition {
  Symbol from;
  Symbol to;
  std::uint64_t count;
};

/// How often each character follows each other. Only the pairs that occur take memory.
class Counts {
 public:
  /// `characters` ascend, and `transitions` hold distinct pairs of places in them.
  Counts(std::u32string characters, std::vector<Transition> transitions)
      : characters_(std::move(characters)),
        transitions_(std::move(transitions)),
        totals_(characters_.size()),
        starts_(characters_.size() + 1) {
    std::sort(transitions_.begin(), transitions_.end(), [](const auto& a, const auto& b) {
      return std::tie(a.from, a.to) < std::tie(b.from, b.to);
    });
    for (const Transition& transition : transitions_) {
      pairs_ += transition.count;
      totals_[transition.from] += transition.count;
      ++starts_[transition.from + 1];
    }
    for (std::size_t i = 1; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
  }

  /// Returns the character of each symbol, in ascending order.
  [[nodiscard]] const std::u32string& characters() const& { return characters_; }
  [[nodiscard]] std::u32string characters() const&& { return characters_; }
  [[nodiscard]] std::span<const Transition> transitions() const& { return transitions_; }
  [[nodiscard]] std::vector<Transition> transitions() const&& { return transitions_; }
  [[nodiscard]] std::span<const Transition> after(Symbol from) const& {
    return transitions().subspan(starts_[from], starts_[from + 1] - starts_[from]);
  }
  void after(Symbol from) const&& = delete;
  [[nodiscard]] std::uint64_t pairs() const { return pairs_; }
  /// Returns the number of pairs that start with each symbol.
  [[nodiscard]] const std::vector<std::uint64_t>& totals() const& { return totals_; }
  [[nodiscard]] std::vector<std::uint64_t> totals() const&& { return totals_; }

  /// Returns the probability of each symbol after `from`, or zeros if nothing ever follows it.
  [[nodiscard]] std::vector<double> row(Symbol from) const {
    std::vector<double> probabilities(characters_.size());
    for (const Transition& transition : after(from)) {
      probabilities[transition.to] = share(transition);
    }
    return probabilities;
  }

  /// Returns P(next | previous), which is 0 for a pair that does not occur.
  [[nodiscard]] double probability(char32_t previous, char32_t next) const {
    const std::size_t from = characters_.find(previous);
    const std::size_t to = characters_.find(next);
    return std::max(from, to) < characters_.size() ? row(static_cast<Symbol>(from))[to] : 0;
  }

  /// Returns the character that a sample follows if it has no prompt. That is a newline if anything
  /// ever follows one, and otherwise the commonest character.
  [[nodiscard]] char32_t usual_start() const {
    const std::size_t newline = characters_.find(U'\n');
    if (newline < totals_.size() && totals_[newline] > 0) return U'\n';
    return characters_[std::max_element(totals_.begin(), totals_.end()) - totals_.begin()];
  }

  /// Returns the cross-entropy of these probabilities on their own text, in nats per character.
  [[nodiscard]] double optimum() const {
    double nats = 0;
    for (const Transition& transition : transitions_) {
      nats -= static_cast<double>(transition.count) * std::log(share(transition));
    }
    return pairs_ == 0 ? 0 : nats / static_cast<double>(pairs_);
  }

 private:
  [[nodiscard]] double share(const Transition& transition) const {
    return static_cast<double>(transition.count) / static_cast<double>(totals_[transition.from]);
  }

  std::u32string characters_;
  std::vector<Transition> transitions_;
  std::vector<std::uint64_t> totals_;
  std::vector<std::size_t> starts_;
  std::uint64_t pairs_ = 0;
};

}  // namespace runebook::train
