#include "train/fixtures.hpp"

namespace chain_model_tests {

using namespace fixtures;

TEST_CASE("a chain head reaches the optimum, and keeps to the corpus by itself") {
  const Counts counts = counts_of("привет, мир! hello, world\nмир, труд, май\n");
  for (const char* line : {"segment-2", "coprime-2", "rs-2"}) {
    INFO(line);
    const Model model =
        trained(line, {.hidden = 32, .output = Output::chain, .epochs = 150}, counts);
    CHECK(excess(model, counts) < 0.01);
    CHECK(evaluate(model, counts).outside < 0.01);

    // The trainer's probabilities are those that the library gives for its logits.
    const auto logits = [&](const Prefixes& prefixes) { return model.logits(U'р', prefixes[0]); };
    const Prediction prediction = model.predict(U'р');
    for (Symbol symbol = 0; symbol < model.characters().size(); ++symbol) {
      const Id id = symbols_of(model).ids()[symbol];
      CHECK(log_probabilities(symbols_of(model).chain(), logits, {&id, 1})[0] ==
            Approx(prediction.log_probabilities[symbol] + std::log1p(-prediction.outside))
                .margin(1e-4));
    }

    const Model loaded = load_model(save_model(model));
    CHECK(evaluate(loaded, counts).loss == evaluate(model, counts).loss);
    CHECK(Sampler(loaded, {.top_k = 1, .any_character = true}).text(1, "h") == "e");
    CHECK(Sampler(loaded, {.any_character = true, .top_p = 0.9}).text(1, "w") == "o");
    CHECK_THROWS_AS(model.logits('a', std::vector<Column>(9)), ConfigError);
  }
  CHECK_THROWS_WITH(trained("rs-2", {.hidden = 0, .output = Output::chain}, counts),
                    says("needs a hidden layer"));
  CHECK_THROWS_WITH(trained("choose-2", {.output = Output::chain}, counts),
                    says("segment-4 works"));
}

}  // namespace chain_model_tests
