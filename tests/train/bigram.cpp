#include <cmath>
#include <numeric>
#include <vector>

#include "train/fixtures.hpp"

namespace bigram_tests {

using namespace fixtures;

float least_weight(const Model& model) {
  float least = HUGE_VALF;
  for (const Grid& layer : network_of(model).layers()) {
    least = std::min(least, layer.matrix().minCoeff());
  }
  return least;
}

TEST_CASE("every preset over all of Unicode reaches the optimum") {
  for (const Preset& preset : presets) {
    if (!preset.name.ends_with("-4")) continue;
    INFO(preset.name);
    const double gap = excess(trained(preset.line));
    CHECK((gap > -1e-6 && gap < 0.005));
  }
}

TEST_CASE("mini-batches reach it too") {
  CHECK(excess(trained("rs-4", {.hidden = 20, .batch = 50, .epochs = 3, .rate = 0.01})) < 0.02);
  CHECK(excess(trained("rs-4", {.hidden = 0, .batch = 50, .epochs = 4, .rate = 0.02})) < 0.02);
}

TEST_CASE("the seed alone decides the model") {
  const auto bytes = [](std::uint64_t seed) {
    return save_model(trained("coprime-4", {.hidden = 4, .batch = 32, .seed = seed}));
  };
  CHECK(bytes(7) == bytes(7));
  CHECK(bytes(7) != bytes(8));
}

TEST_CASE("equal weights train without a hidden layer, and are refused with one") {
  for (const Init init : {Init::zeros, Init::ones, Init::constant}) {
    CHECK(excess(trained("rs-4", {.hidden = 0, .weights = {init}})) < 0.005);
    CHECK_THROWS_WITH(trained("rs-4", {.weights = {init}}), says("equal weights"));
  }
  const Weights quarter{Init::constant, 0.25};
  CHECK(least_weight(trained(
            "rs-4", {.hidden = 0, .epochs = 1, .rate = 1e-9, .weights = quarter})) == Approx(0.25));
}

TEST_CASE("learned rows are as peaked as the counted ones") {
  // A softmax of probabilities could give no character more than e / (e + 19), about 0.13.
  const Model model = trained("coprime-4");
  for (Symbol from = 0; from < chain().characters().size(); ++from) {
    if (chain().totals()[from] == 0) continue;
    const std::vector<double> learned = model.predict(chain().characters()[from]).probabilities();
    const std::vector<double> counted = chain().row(from);
    CHECK(*std::max_element(learned.begin(), learned.end()) > 0.5);
    for (Symbol to = 0; to < counted.size(); ++to)
      CHECK(std::abs(learned[to] - counted[to]) < 0.01);
  }
}

TEST_CASE("the non-negative constraint leaves no negative weight, and still learns") {
  const Weights floored{.non_negative = true};
  for (const std::size_t hidden : {0, 32}) {
    CHECK(excess(trained("rs-4", {.hidden = hidden, .weights = floored})) < 0.05);
    CHECK(least_weight(trained("rs-4", {.hidden = hidden, .epochs = 8})) < 0);
    support::on_every_isa([&] {
      CHECK(least_weight(trained("rs-4", {.hidden = hidden, .epochs = 8, .weights = floored})) ==
            0);
    });
  }
  CHECK_THROWS_AS(trained("rs-4", {.hidden = 0, .weights = {Init::constant, -1, true}}),
                  ConfigError);
}

TEST_CASE("independent blocks leak the probability that their product predicts") {
  // After 'x' come 'a' and 'b' equally. They differ in all four blocks, so a perfect head spreads
  // itself over 16 ids, of which 2 are in the corpus. After those, it is certain.
  const Counts counts = counts_of("xaxbx");
  const Model model = trained("coprime-4", {.output = Output::multi_softmax}, counts);
  CHECK(model.predict('x').outside == Approx(14.0 / 16).margin(0.005));
  CHECK(model.predict('a').outside < 0.005);
  CHECK(evaluate(model, counts).outside == Approx(7.0 / 16).margin(0.005));
  CHECK(evaluate(model, counts).loss == Approx(std::log(2) / 2).margin(0.005));
}

TEST_CASE("every head is reported over the same characters") {
  for (const Output output : every_output) {
    const Model model =
        trained("choose-coprime-4", {.hidden = 16, .output = output, .epochs = 100});
    const std::vector<double> row = model.predict('a').probabilities();
    CHECK(std::accumulate(row.begin(), row.end(), 0.0) == Approx(1));
    CHECK(excess(model) > 0);
    CHECK((evaluate(model, chain()).outside > 0.5) == (output != Output::softmax));
  }
}

TEST_CASE("a diverging loss is an error") {
  for (const double rate : {1e3, 1e30, 1e300}) {
    CHECK_THROWS_WITH(trained("choose-4", {.epochs = 20, .rate = rate}), says("diverged"));
    CHECK_THROWS_AS(trained("choose-4", {.hidden = 0, .batch = 32, .rate = rate}), TrainingError);
  }
  for (const double rate : {0.0, -1.0, std::nan("")}) {
    CHECK_THROWS_AS(trained("choose-4", {.rate = rate}), ConfigError);
  }
  CHECK_THROWS_AS(trained("choose-4", {.batch = 0}), ConfigError);
  CHECK_THROWS_AS(trained("choose-4", {.epochs = 0}), ConfigError);
}

TEST_CASE("the shortest corpora train") {
  for (const char* text : {"aa", "ab"}) {
    const Counts counts = counts_of(text);
    CHECK(excess(trained("segment-4", {}, counts), counts) < 1e-3);
  }
}

TEST_CASE("memory follows the corpus, not the alphabet") {
  const Model model = trained("utf8:4/onehot", {.hidden = 0, .epochs = 1});
  const std::size_t characters = chain().characters().size();
  CHECK(model.parameters() == 1112071 * characters);
  CHECK(network_of(model).shape().parameters() == characters * characters);
  CHECK_THROWS_WITH(trained("utf8:4/onehot", {.output = Output::sigmoid}), says("past the limit"));
  CHECK_THROWS_WITH(trained("rs-4", {.hidden = 5000}), says("past the limit"));
}

TEST_CASE("the autoencoder's table decodes to every id") {
  for (const Head head : {Head::softmax, Head::sigmoid}) {
    const Codebook book = make_codebook(head == Head::softmax ? "coprime-2" : "choose-2");
    const Compressed result = compress(book);
    CHECK(result.output == (head == Head::softmax ? Output::multi_softmax : Output::sigmoid));
    CHECK(result.correct == 2054);
    CHECK(result.table.row(marker::pad).isZero());
    Matrix<float> logits = result.table.lazyProduct(result.decoder.topRows(32));
    logits.rowwise() += result.decoder.row(32);
    const std::vector<Id> ids = book.decode_ids(Logits{logits, head});
    std::vector<Id> all(book.size());
    std::iota(all.begin(), all.end(), 0);
    CHECK(std::equal(ids.begin() + 1, ids.end(), all.begin() + 1));
  }
}

TEST_CASE("a table that is too narrow says so") {
  const Compressed result = compress(make_codebook("coprime-2"), {.dimension = 1, .epochs = 1});
  CHECK(result.epochs == 1);
  CHECK(result.correct < 100);
  CHECK_THROWS_WITH(compress(make_codebook("rs-4"), {.dimension = 256}), says("past the limit"));
}

}  // namespace bigram_tests
