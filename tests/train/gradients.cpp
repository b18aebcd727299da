#include <cmath>
#include <vector>

#include "train/fixtures.hpp"

namespace gradient_tests {

using namespace fixtures;

/// More rows than go through at once, with several targets each.
Examples random_examples(const Symbols& symbols, Random& random) {
  Examples examples;
  for (Symbol row = 0; row < Activations::piece + 11; ++row) {
    for (int i = 0; i < 2; ++i) {
      examples.add(row % static_cast<Symbol>(symbols.size()),
                   {static_cast<Symbol>(random.below(symbols.size())),
                    static_cast<float>(random.uniform() / 75)});
    }
  }
  return examples;
}

Network random_network(const Shape& shape, Random& random) {
  Network network(shape);
  for (Grid& layer : network.layers()) {
    for (std::size_t row = 0; row < layer.rows(); ++row) {
      for (float& weight : std::span(layer[row], layer.columns())) {
        weight = static_cast<float>(random.uniform() - 0.5);
      }
    }
  }
  return network;
}

void check_gradient(const char* line, Output output, std::size_t hidden) {
  INFO(line << ", head " << static_cast<int>(output) << ", hidden " << hidden);
  Random random(hidden);
  const Symbols symbols = symbols_for(make_codebook(line), chain().characters(), output);
  const Examples examples = random_examples(symbols, random);
  Network network = random_network(shape_for(symbols, hidden), random);
  Network gradient(network.shape());
  Network unused(network.shape());
  Backpropagation backpropagation(symbols, network.shape());
  const double loss = backpropagation.run(network, examples, gradient);
  support::on_every_isa([&] {
    Network same(network.shape());
    CHECK(backpropagation.run(network, examples, same) == Approx(loss).epsilon(1e-5));
    for (std::size_t i = 0; i < same.layers().size(); ++i) {
      CHECK(same.layers()[i].matrix().isApprox(gradient.layers()[i].matrix(), 1e-4F));
    }
  });
  for (std::size_t layer = 0; layer < network.layers().size(); ++layer) {
    Grid& weights = network.layers()[layer];
    for (int trial = 0; trial < 4; ++trial) {
      // The last row is the bias, and the last column lies in a register that is partly filled.
      const std::size_t row = trial < 2 ? weights.rows() - 1 : random.below(weights.rows());
      const std::size_t column =
          trial % 2 == 0 ? weights.columns() - 1 : random.below(weights.columns());
      const float kept = weights[row][column];
      const auto loss_at = [&](float shift) {
        weights[row][column] = kept + shift;
        return backpropagation.run(network, examples, unused);
      };
      const double slope = (loss_at(0.02F) - loss_at(-0.02F)) / 0.04;
      weights[row][column] = kept;
      CHECK(gradient.layers()[layer][row][column] == Approx(slope).epsilon(0.005).margin(2e-4));
    }
  }
}

TEST_CASE("gradients match finite differences, on every instruction set") {
  // Absent, k-hot and free blocks.
  for (const char* line : {"segment-4", "choose-coprime-4", "utf8:4/binary:21"}) {
    for (const Output output : every_output) {
      for (const std::size_t hidden : {0, 19}) check_gradient(line, output, hidden);
    }
  }
  // Steps that are absent, and steps that start anywhere in a register.
  for (const char* line : {"chars:A,21-7E,E9,436-44F,20AC,4E16,754C,1F600-1F60E/segment",
                           "chars:A,21-7E,E9,436-44F,20AC,4E16,754C,1F600-1F60E/coprime:3,5,17"})
    check_gradient(line, Output::chain, 19);
}

TEST_CASE("a code-sized head is trained on the log-probabilities that the core decodes by") {
  const Codebook book = make_codebook("utf8:4/segment+coprime:3,17+binary:5");
  support::on_every_isa([&] {
    for (const Output output : {Output::multi_softmax, Output::sigmoid}) {
      Random random(3);
      Model model = make_model(symbols_for(book, chain().characters(), output), 9, 'a');
      network_of(model) = random_network(network_of(model).shape(), random);
      const Symbols& symbols = symbols_of(model);
      Network gradient(network_of(model).shape());
      Backpropagation backpropagation(symbols, gradient.shape());
      const Matrix<float> row = model.logits(model.characters()[2]);
      for (Symbol target = 0; target < symbols.size(); ++target) {
        Examples one;
        one.add(2, {target, 1});
        const std::vector<double> expected =
            log_probabilities(book, Logits{row, symbols.head()}, {&symbols.ids()[target], 1});
        CHECK(backpropagation.run(network_of(model), one, gradient) ==
              Approx(-expected[0]).epsilon(1e-5));
      }
    }
  });
}

TEST_CASE("the layers compute what Eigen does") {
  const Codebook book = make_codebook("utf8:4/utf8bits");
  support::on_every_isa([&] {
    Random random(4);
    Model model = make_model(symbols_for(book, chain().characters(), Output::softmax), 37, 'a');
    network_of(model) = random_network(network_of(model).shape(), random);
    const Matrix<float> first = network_of(model).layers()[0].matrix();
    const Matrix<float> second = network_of(model).layers()[1].matrix();
    const Matrix<float> code = book.dense<float>("😎");
    Eigen::RowVectorXf sums = first.bottomRows(1);
    Eigen::Index input = 0;
    for (const Column column : symbols_of(model).columns())
      sums += code(column) * first.row(input++);
    Eigen::RowVectorXf expected = second.bottomRows(1);
    for (Eigen::Index i = 0; i < 37; ++i) expected += std::tanh(sums[i]) * second.row(i);
    CHECK((model.logits(U'😎') - expected).cwiseAbs().maxCoeff() < 1e-5F);
  });
}

TEST_CASE("Adam follows the published rule") {
  support::on_every_isa([] {
    const Shape shape{1, 0, 1};
    Network network(shape);
    Network gradient(shape);
    Adam adam(shape, 0.999F, false);
    Random random(5);
    double weight = 0;
    double mean = 0;
    double square = 0;
    for (int step = 1; step <= 50; ++step) {
      const double slope = random.normal() * 1e-3;
      gradient.layers()[0][0][0] += static_cast<float>(slope);
      adam.step(network, gradient, 0.01);
      mean = 0.9 * mean + 0.1 * slope;
      square = 0.999 * square + 0.001 * slope * slope;
      weight -= 0.01 * mean / (1 - std::pow(0.9, step)) /
                (std::sqrt(square / (1 - std::pow(0.999, step))) + 1e-8);
      CHECK(network.layers()[0][0][0] == Approx(weight).margin(1e-6));
    }
  });
}

}  // namespace gradient_tests
