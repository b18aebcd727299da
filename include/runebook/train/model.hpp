// A trained bigram model, and its loss on a text.
//
//     const double nats_per_character = train::evaluate(model, counts).loss;
#pragma once

#include "runebook/decode/head_scores.hpp"
#include "runebook/train/counts.hpp"
#include "runebook/train/examples.hpp"
#include "runebook/train/network.hpp"

namespace runebook::train {
class Model;
}

namespace runebook::detail {
/// All weights are zero. `start` is what text follows when there is no prompt.
inline train::Model make_model(Symbols symbols, std::size_t hidden, char32_t start);
inline const Symbols& symbols_of(const train::Model& model);
/// The network is constant if the model is.
template <class M>
auto& network_of(M& model) {
  return model.network_;
}
}  // namespace runebook::detail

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
  [[nodiscard]] const Codebook& book() const& { return symbols_.book(); }
  [[nodiscard]] Codebook book() const&& { return book(); }
  /// Returns the characters of the corpus, in ascending order.
  [[nodiscard]] const std::u32string& characters() const& { return characters_; }
  [[nodiscard]] std::u32string characters() const&& { return characters_; }
  [[nodiscard]] char32_t start() const { return start_; }
  /// The corpus was in this normal form, so put a prompt in it too, with `runebook::normalize`.
  [[nodiscard]] Normalization normalization() const { return normalization_; }
  void set_normalization(Normalization form) { normalization_ = form; }

  /// Returns the logits after any character, as one row. One outside the alphabet counts as UNK. A
  /// chain head gives those of the step that follows `prefix`.
  [[nodiscard]] Matrix<float> logits(char32_t previous, std::span<const Column> prefix = {}) const {
    const bool is_chain = symbols_.output() == Output::chain;
    if (is_chain ? symbols_.chain().next(prefix).empty() : !prefix.empty())
      detail::fail<ConfigError>("no step of this model's head follows the prefix");
    const detail::SparseRows own = input_after(previous);
    detail::SparseRows input;
    for (const Column one : own[0]) input.add(one);
    for (std::size_t step = 0; step < prefix.size(); ++step)
      symbols_.add_input(book().dimension() + symbols_.blocks()[step].offset + prefix[step], input);
    input.end_row();
    const Symbol only = 0;
    detail::Activations values(network_.shape(), 1);
    const detail::Slice slice = is_chain ? symbols_.slice(prefix.size()) : values.logits.all();
    network_.forward(input, {&only, 1}, values, slice);
    return values.logits.top(1, slice);
  }

  [[nodiscard]] Prediction predict(char32_t previous) const {
    std::vector<double> logs(symbols_.size());
    const double constant =
        symbols_.output() == Output::chain ? add_steps(previous, logs) : add_blocks(previous, logs);
    std::vector<double> scratch;
    const double log_sum = detail::simd::softmax_weights(logs, 1, scratch).log_sum_exp;
    for (double& value : logs) value -= log_sum;
    const double inside = std::exp(std::min(constant + log_sum, 0.0));
    return {std::move(logs), symbols_.output() == Output::softmax ? 0 : 1 - inside};
  }

  /// Counts the weights as if the network had an input for every column of the code.
  [[nodiscard]] std::uint64_t parameters() const {
    const std::size_t earlier_steps =
        symbols_.output() == Output::chain ? symbols_.blocks().back().offset : 0;
    return count_parameters(book().dimension() + earlier_steps, network_.shape().hidden,
                            symbols_.outputs());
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
  friend Model detail::make_model(detail::Symbols symbols, std::size_t hidden, char32_t start);
  friend const detail::Symbols& detail::symbols_of(const Model& model);
  template <class M>
  friend auto& detail::network_of(M& model);

  Model(detail::Symbols symbols, std::size_t hidden, char32_t start)
      : symbols_(std::move(symbols)), network_(detail::shape_for(symbols_, hidden)), start_(start) {
    for (const Id id : symbols_.ids()) characters_ += book().int2char(id);
  }

  [[nodiscard]] detail::SparseRows input_after(char32_t previous) const {
    const Id id = book().alphabet().find(previous);
    return symbols_.input_of(id == no_id ? marker::unk : id);
  }

  /// These two add each symbol's log-probability to `logs`, but for a constant that they return.
  double add_blocks(char32_t previous, std::vector<double>& logs) const {
    const Matrix<float> row = logits(previous);
    std::vector<double> scores(row.data(), row.data() + row.size());
    std::vector<double> scratch;
    const double constant =
        detail::HeadScorer<>{symbols_.head()}.to_scores(symbols_.blocks(), scores.data(), scratch);
    for (Symbol symbol = 0; symbol < logs.size(); ++symbol) {
      for (const Column one : symbols_.targets()[symbol]) logs[symbol] += scores[one];
    }
    return constant;
  }

  double add_steps(char32_t previous, std::vector<double>& logs) const {
    std::vector<Symbol> order(logs.size());
    for (Symbol symbol = 0; symbol < logs.size(); ++symbol)
      order[symbols_.leaf_rank(symbol)] = symbol;
    detail::Examples all;
    for (const Symbol symbol : order) all.add(0, {symbol, 1});
    detail::Activations values(network_.shape());
    std::vector<double> open;
    std::vector<double> scratch;
    std::size_t index = 0;
    for (const auto& step : detail::split_into_steps(symbols_, input_after(previous), all)) {
      const std::span<const Symbol> rows = step.examples.inputs();
      const detail::Slice slice = symbols_.slice(index);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        constexpr std::size_t piece = detail::Activations::piece;
        if (row % piece == 0)
          network_.forward(step.inputs, rows.subspan(row, std::min(piece, rows.size() - row)),
                           values, slice);
        const float* scores = values.logits[row % piece];
        open.clear();
        for (const Column column : symbols_.tree().next(step.prefixes[row]))
          open.push_back(scores[slice.first + column]);
        const double log_sum = detail::simd::softmax_weights(open, 1, scratch).log_sum_exp;
        for (const detail::Target& target : step.examples.targets(row))
          logs[target.symbol] += scores[symbols_.targets()[target.symbol][index]] - log_sum;
      }
      ++index;
    }
    return 0;
  }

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

namespace runebook::detail {
inline train::Model make_model(Symbols symbols, std::size_t hidden, char32_t start) {
  return {std::move(symbols), hidden, start};
}
inline const Symbols& symbols_of(const train::Model& model) { return model.symbols_; }
}  // namespace runebook::detail
