// Draws text from a model.
//
//     const std::string text = train::Sampler(model, {.seed = 1}).text(200, "The ");
#pragma once

#include "runebook/heads/heads.hpp"
#include "runebook/heads/nucleus.hpp"
#include "runebook/text/characters.hpp"
#include "runebook/train/model.hpp"

namespace runebook::train {

struct SamplerOptions {
  std::uint64_t seed = 0;
  /// Log-probabilities are divided by this.
  double temperature = 1;
  /// Draw only among this many of the likeliest characters: 0 for all, and 1 is greedy.
  std::size_t top_k = 0;
  /// Lets a code-sized head draw from the whole alphabet, not only from the corpus's characters.
  bool any_character = false;
  /// Draw only among the fewest of the likeliest characters that have this share of the
  /// probability.
  double top_p = 1;
};

/// Refers to its model, which must outlive it.
class Sampler {
 public:
  explicit Sampler(const Model& model, const SamplerOptions& options = {})
      : model_(model), options_(options), random_(options.seed) {
    sampling().check();
    if (!options.any_character) return;
    if (detail::symbols_of(model).output() == Output::softmax) {
      detail::fail<ConfigError>(
          "a softmax head knows only its corpus's characters; train with a code-sized head");
    }
    if (detail::symbols_of(model).output() != Output::chain)
      everything_ = detail::all_characters(model.book());
  }
  explicit Sampler(const Model&&, const SamplerOptions& = {}) = delete;

  /// Draws what follows `previous`, which may be any character.
  char32_t next(char32_t previous) {
    if (!options_.any_character) {
      return model_.characters()[draw(model_.predict(previous).log_probabilities)];
    }
    const Codebook& book = model_.book();
    if (everything_) {
      const SampleOptions options{&*everything_, options_.temperature, options_.top_k,
                                  options_.top_p};
      return book.int2char(
          sample(book, Logits{model_.logits(previous), detail::symbols_of(model_).head()}, random_,
                 options)[0]);
    }
    const auto logits = [&](const Prefixes& prefixes) {
      Matrix<float> rows(prefixes.size(), prefixes.width);
      for (Eigen::Index i = 0; i < rows.rows(); ++i)
        rows.row(i) = model_.logits(previous, prefixes[i]);
      return rows;
    };
    return book.int2char(
        sample(detail::symbols_of(model_).chain(), logits, 1, random_, sampling())[0]);
  }

  /// Returns the character that the text after `prompt` follows.
  [[nodiscard]] char32_t last_of(TextView prompt) const {
    char32_t last = model_.start();
    detail::for_each_character(prompt, [&](char32_t c) { last = c; });
    return last;
  }

  /// Draws the `length` characters that follow `prompt`, and returns them without it.
  std::string text(std::size_t length, TextView prompt = {}) {
    std::string text;
    for (char32_t c = last_of(prompt); length > 0; --length) utf8::append(text, c = next(c));
    return text;
  }

 private:
  [[nodiscard]] Sampling sampling() const {
    return {options_.temperature, options_.top_k, options_.top_p};
  }

  /// Draws an index into `logs`, which are logarithms of weights.
  std::size_t draw(std::vector<double> logs) {
    if (options_.top_k != 0 || options_.top_p < 1) {
      detail::TopK best(options_.top_k != 0 ? std::min(options_.top_k, logs.size()) : logs.size());
      for (std::uint32_t i = 0; i < logs.size(); ++i)
        best.offer({std::exchange(logs[i], detail::impossible), i});
      const std::span<const detail::RankedId> sorted = best.sorted();
      for (const auto [log, place] : sorted.first(detail::nucleus_of(sorted, sampling()).size()))
        logs[place] = log;
    }
    std::vector<double> weights;
    detail::simd::softmax_weights(logs, options_.temperature, weights);
    return random_.pick(weights);
  }

  const Model& model_;
  SamplerOptions options_;
  Random random_;
  std::optional<IdSet> everything_;
};

}  // namespace runebook::train
