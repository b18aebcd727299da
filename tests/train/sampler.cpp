#include <array>
#include <cmath>
#include <string>

#include "train/fixtures.hpp"

namespace sampler_tests {

using namespace fixtures;

using Odds = std::array<double, 3>;

/// After any of a, b and c, those follow with the probabilities 0.66, 0.24 and 0.10.
Model three_bins(Output output = Output::softmax) {
  constexpr Odds odds = {0.66, 0.24, 0.10};
  Model model =
      make_model(symbols_for(make_codebook("chars:61-63/onehot"), U"abc", output), 0, 'a');
  Grid& weights = network_of(model).layers()[0];
  for (std::size_t row = 0; row < 3; ++row) {
    std::fill_n(weights[row], weights.columns(), -30.0F);
    for (Symbol i = 0; i < 3; ++i) {
      weights[row][symbols_of(model).targets()[i][0]] = static_cast<float>(std::log(odds[i]));
    }
  }
  return model;
}

/// Of the first draw of each of many neighbouring seeds.
double chi_square(const Model& model, SamplerOptions options, const Odds& odds) {
  constexpr std::uint64_t seeds = 3000;
  Odds seen{};
  for (options.seed = 0; options.seed < seeds; ++options.seed) {
    ++seen.at(Sampler(model, options).next('a') - 'a');
  }
  double sum = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const double expected = seeds * odds[i] / (odds[0] + odds[1] + odds[2]);
    sum += std::pow(seen[i] - expected, 2) / std::max(expected, 1e-9);
  }
  return sum;
}

TEST_CASE("first draws follow the distribution, with any temperature and cut") {
  constexpr double bar = 13.8;  // Two degrees of freedom pass it once in a thousand times.
  for (const bool anywhere : {false, true}) {
    const Model model = three_bins(anywhere ? Output::multi_softmax : Output::softmax);
    CHECK(chi_square(model, {.any_character = anywhere}, {0.66, 0.24, 0.10}) < bar);
    CHECK(chi_square(model, {.temperature = 0.5, .any_character = anywhere},
                     {0.66 * 0.66, 0.24 * 0.24, 0.01}) < bar);
    CHECK(chi_square(model, {.top_k = 2, .any_character = anywhere}, {0.66, 0.24, 0}) < bar);
    CHECK(chi_square(model, {.any_character = anywhere, .top_p = 0.7}, {0.66, 0.24, 0}) < bar);
    CHECK(Sampler(model, {.top_k = 1, .any_character = anywhere}).text(9) == "aaaaaaaaa");
  }
}

TEST_CASE("a seed gives these draws with every standard library") {
  const Model model = three_bins();
  CHECK(Sampler(model, {.seed = 42}).text(40) == "aaaacaaababbbaabaaabaaaaacaacaaaaaacaaab");
}

TEST_CASE("text goes on from the prompt, or from a newline") {
  const Model model = trained("coprime-2", {}, counts_of("xyz\nabc\nabc\n"));
  Sampler greedy(model, {.top_k = 1});
  CHECK(greedy.text(5) == "abc\na");
  CHECK(greedy.text(3, "ax") == "yz\n");
  CHECK_THROWS_AS(greedy.text(3, "a\xFF"), TextError);
  CHECK(trained("coprime-2", {.epochs = 1}, counts_of("abbbc\n")).start() == 'b');
}

TEST_CASE("a prompt that training never saw works, and draws keep to the corpus") {
  for (const Output output : every_output) {
    for (const char* line : {"coprime-2", "utf8:2/onehot"}) {
      const Model model =
          trained(line, {.hidden = 3, .output = output, .epochs = 3}, counts_of("abcabd"));
      for (const char* prompt : {"ж", "😀"}) {
        const std::string text = Sampler(model).text(20, prompt);
        CHECK(text.size() == 20);
        CHECK(text.find_first_not_of("abcd") == std::string::npos);
      }
    }
  }
}

TEST_CASE("on request a code-sized head draws other characters, but never a marker") {
  const Model blank =
      make_model(symbols_for(make_codebook("coprime-1"), U"ab", Output::sigmoid), 0, 'a');
  const std::string text = Sampler(blank, {.any_character = true}).text(1000);
  CHECK(text.size() == 1000);  // A marker's glyph would take three bytes.
  CHECK(text.find('z') != std::string::npos);

  const Model plain = three_bins();
  CHECK_THROWS_AS(Sampler(plain, {.any_character = true}), ConfigError);
  CHECK_THROWS_AS(Sampler(plain, {.temperature = 0}), ConfigError);
}

}  // namespace sampler_tests
