// A trained bigram model, and its loss on a text.
//
//     const double nats_per_character = train::evaluate(model, counts).loss;
#pragma once

#include "runebook/detail/decode/head_scores.hpp"
#include "runebook/detail/train/network.hpp"
#include "runebook/train/counts.hpp"

namespace runebook::train {

/// The distribution of the next character, in a form that is comparable between heads.
struct Prediction {
  /// There is one for each of the model's characters, and they are normalised over those.
  std::vector<double> log_probabilities;
  /// The head gives this probability to other characters, and to rows that are no id.
  double outside;

  [[nodiscard]] std::vector<double> probabilities() const {
    std::vector<double> result = log_probabilities;
    for (double& value : result) value = std::exp(value);
    return result;
  }
};

/// Training holds the weights, their gradient and Adam's two moments.
inline constexpr std::size_t training_copies = 4;

/// Returns the number of weights and biases in a network of this shape.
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
  /// Returns the characters of the corpus, in ascending order.
  [[nodiscard]] const std::u32string& characters() const& { return characters_; }
  [[nodiscard]] std::u32string characters() const&& { return characters_; }
  [[nodiscard]] char32_t start() const { return start_; }
  /// The corpus was in this normal form, so put a prompt in it too, with `runebook::normalize`.
  [[nodiscard]] Normalization normalization() const { return normalization_; }
  void set_normalization(Normalization form) { normalization_ = form; }
  [[nodiscard]] const detail::Network& network() const { return network_; }
  [[nodiscard]] detail::Network& network() { return network_; }

  /// Returns the logits after any character, as one row. One outside the alphabet counts as UNK.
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

  /// Counts the weights as if the network had an input for every column of the code.
  [[nodiscard]] std::uint64_t parameters() const {
    return count_parameters(book().dimension(), network_.shape().hidden, symbols_.outputs());
  }

  /// Counts the weights that are stored, which leaves out the columns that the corpus never sets.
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
  Normalization normalization_ = Normalization::none;
};

/// These are means over the pairs of a text.
struct Evaluation {
  double loss = 0;     ///< It is in nats per character, normalised over the model's characters.
  double outside = 0;  ///< This is the mean of `Prediction::outside`.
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
