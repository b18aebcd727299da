// A trained bigram model, and how good it is.
#pragma once

#include "runebook/detail/decode/head_scores.hpp"
#include "runebook/detail/train/network.hpp"
#include "runebook/train/counts.hpp"

namespace runebook::train {

/// What follows one character, on the scale that all heads share.
struct Prediction {
  /// For each of the model's characters, normalised over them.
  std::vector<double> log_probabilities;
  /// What the head itself gives to anything else: other characters, and rows that are no id.
  double outside;

  [[nodiscard]] std::vector<double> probabilities() const {
    std::vector<double> result = log_probabilities;
    for (double& value : result) value = std::exp(value);
    return result;
  }
};

/// Training holds the weights, their gradient and Adam's two moments.
inline constexpr std::size_t training_copies = 4;

/// The number of weights and biases in a network of this shape.
inline std::uint64_t count_parameters(std::size_t inputs, std::size_t hidden, std::size_t outputs) {
  return detail::Shape{inputs, hidden, outputs}.parameters();
}

class Model {
 public:
  /// All weights are zero. `start` is what text follows when there is no prompt.
  Model(detail::Symbols symbols, std::size_t hidden, char32_t start)
      : symbols_(std::move(symbols)), network_(detail::shape_for(symbols_, hidden)), start_(start) {
    for (const Id id : symbols_.ids()) characters_ += book().int2char(id);
  }

  [[nodiscard]] const Codebook& book() const& { return symbols_.book(); }
  [[nodiscard]] Codebook book() const&& { return book(); }
  [[nodiscard]] const detail::Symbols& symbols() const { return symbols_; }
  /// Those of the corpus, ascending.
  [[nodiscard]] const std::u32string& characters() const& { return characters_; }
  [[nodiscard]] std::u32string characters() const&& { return characters_; }
  [[nodiscard]] char32_t start() const { return start_; }
  [[nodiscard]] const detail::Network& network() const { return network_; }
  [[nodiscard]] detail::Network& network() { return network_; }

  /// The raw output after any character, as one row. One outside the alphabet counts as UNK.
  [[nodiscard]] Matrix<float> logits(char32_t previous) const {
    const Id id = book().alphabet().find(previous);
    const Symbol only = 0;
    detail::Activations values(network_.shape(), 1);
    network_.forward(symbols_.input_of(id == no_id ? marker::unk : id), {&only, 1}, values);
    return values.logits.matrix();
  }

  [[nodiscard]] Prediction predict(char32_t previous) const {
    const Matrix<float> row = logits(previous);
    std::vector<double> scores(row.data(), row.data() + row.size());
    std::vector<double> scratch;
    const double constant =
        detail::HeadScorer{symbols_.head()}.to_scores(symbols_.blocks(), scores.data(), scratch);
    std::vector<double> logs(symbols_.size());
    for (Symbol symbol = 0; symbol < logs.size(); ++symbol) {
      for (const Column one : symbols_.targets()[symbol]) logs[symbol] += scores[one];
    }
    const double log_sum = detail::simd::softmax_weights(logs, 1, scratch).log_sum_exp;
    for (double& value : logs) value -= log_sum;
    const double inside = std::exp(std::min(constant + log_sum, 0.0));
    return {std::move(logs), symbols_.output() == Output::softmax ? 0 : 1 - inside};
  }

  /// The weights that a network with an input for every column of the code has.
  [[nodiscard]] std::uint64_t parameters() const {
    return count_parameters(book().dimension(), network_.shape().hidden, symbols_.outputs());
  }

  /// The weights that are kept, and the bytes that they take during training.
  [[nodiscard]] std::uint64_t stored_parameters() const { return network_.shape().parameters(); }
  [[nodiscard]] std::uint64_t training_bytes() const { return network_.bytes() * training_copies; }

  /// Throws unless `counts` are over the same characters.
  void check_matches(const Counts& counts) const {
    if (counts.characters() != characters_) {
      detail::fail<ConfigError>("the counts are not over the characters of this model");
    }
  }

 private:
  detail::Symbols symbols_;
  detail::Network network_;
  std::u32string characters_;
  char32_t start_;
};

/// Means over the pairs of a text.
struct Evaluation {
  double loss = 0;     ///< In nats per character, normalised over the model's characters.
  double outside = 0;  ///< See `Prediction`.
};

inline Evaluation evaluate(const Model& model, const Counts& counts) {
  model.check_matches(counts);
  Evaluation mean;
  for (Symbol from = 0; from < counts.characters().size(); ++from) {
    if (counts.after(from).empty()) continue;
    const Prediction prediction = model.predict(counts.characters()[from]);
    for (const Transition& next : counts.after(from)) {
      const double share = static_cast<double>(next.count) / static_cast<double>(counts.pairs());
      mean.loss -= share * prediction.log_probabilities[next.to];
      mean.outside += share * prediction.outside;
    }
  }
  return mean;
}

}  // namespace runebook::train
