// Draws text from a model.
//
//     const std::string text = train::Sampler(model, {.seed = 1}).text(200, "The ");
#pragma once

#include "runebook/detail/text/characters.hpp"
#include "runebook/heads.hpp"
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
};

/// Refers to its model, which must outlive it.
class Sampler {
 public:
  explicit Sampler(const Model& model, const SamplerOptions& options = {})
      : model_(model), options_(options), random_(options.seed) {
    if (!detail::is_positive(options.temperature)) {
      detail::fail<ConfigError>("the temperature must be a finite number above 0, not {}",
                                options.temperature);
    }
    if (!options.any_character) return;
    if (model.symbols().output() == Output::softmax) {
      detail::fail<ConfigError>(
          "a softmax head knows only its corpus's characters; train with a code-sized head");
    }
    std::vector<Id> ids(model.book().size());
    std::iota(ids.begin(), ids.end(), Id{0});
    std::erase_if(ids, is_marker);
    everything_.emplace(ids);
  }
  explicit Sampler(const Model&&, const SamplerOptions& = {}) = delete;

  /// Draws what follows `previous`, which may be any character.
  char32_t next(char32_t previous) {
    if (!everything_) {
      return model_.characters()[draw(model_.predict(previous).log_probabilities)];
    }
    const Codebook& book = model_.book();
    const Matrix<float> row = model_.logits(previous);
    const Logits logits{row, model_.symbols().head()};
    if (options_.top_k == 0) {
      return book.int2char(
          sample(book, logits, random_, {&*everything_, options_.temperature}).front());
    }
    const Ranked best = book.top_k(logits, options_.top_k, {.allowed = &*everything_});
    const float* scores = best.scores.data();
    return book.int2char(best.ids.data()[draw({scores, scores + best.scores.size()})]);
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
  /// Draws an index into `logs`, which are logarithms of weights.
  std::size_t draw(std::vector<double> logs) {
    if (options_.top_k != 0 && options_.top_k < logs.size()) {
      detail::TopK best(options_.top_k);
      for (std::uint32_t i = 0; i < logs.size(); ++i)
        best.offer({std::exchange(logs[i], detail::impossible), i});
      for (const auto [log, place] : best.sorted()) logs[place] = log;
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
