// Classifies each line of the standard input with a model from python/train_classifier.py. It
// prints the likeliest label and its probability.
#include <fmt/format.h>

#include <iostream>
#include <sstream>

#include "runebook/text_embedding.hpp"
#include "runebook/tokenizer.hpp"

namespace classify {

using runebook::Matrix;

struct Classifier {
  explicit Classifier(runebook::Safetensors file)
      : embedding(runebook::TextEmbedding::load(file, "embedding")),
        encoder(runebook::Tokenizer(runebook::parse_settings(file.metadata("tokenizer")))
                    .batch_encoder()),
        weight(file.matrix("output.weight")),
        bias(file.matrix("output.bias").reshaped()) {
    std::istringstream names(file.metadata("labels"));
    for (std::string name; std::getline(names, name);) labels.push_back(runebook::printable(name));
    if (labels.empty() || weight.rows() != std::ssize(labels) || bias.size() != weight.rows() ||
        std::cmp_not_equal(weight.cols(), embedding.width())) {
      throw runebook::FileError("the model's output layer does not suit its labels and embedding");
    }
  }

  /// Returns the likeliest label and its probability.
  std::pair<std::string_view, float> operator()(std::string_view text) {
    const Matrix<float> pooled = embedding.by_text(encoder.encode({text}));
    logits.noalias() = weight * pooled.row(0).transpose();
    logits += bias;
    Eigen::Index best = 0;
    const float highest = logits.maxCoeff(&best);
    return {labels[best], 1 / (logits.array() - highest).exp().sum()};
  }

  runebook::TextEmbedding embedding;
  runebook::BatchEncoder encoder;
  Matrix<float> weight;
  Eigen::VectorXf bias;
  Eigen::VectorXf logits;
  std::vector<std::string> labels;
};

}  // namespace classify

int main(int argc, char** argv) try {
  if (argc != 2 || argv[1][0] == '-') {
    std::cerr << "usage: classify MODEL.safetensors < LINES\n";
    return 2;
  }
  classify::Classifier classifier{runebook::Safetensors(argv[1])};
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  std::string line;
  for (std::size_t number = 1; std::getline(std::cin, line); ++number) try {
      if (number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);  // A byte order mark.
      if (line.ends_with('\r')) line.pop_back();
      if (number == 1 && std::cin.eof() && line.find('\r') != std::string::npos) {
        throw runebook::Error("the lines end in CR alone; save them with LF or CRLF");
      }
      const auto [label, probability] = classifier(line);
      std::cout << fmt::format("{}\t{:.5f}\n", label, probability);
      if (std::cin.rdbuf()->in_avail() <= 0) std::cout.flush();  // The writer may wait for this.
    } catch (const runebook::TextError& error) {
      throw runebook::Error(fmt::format("line {}, {}", number, error.in_string({}).what()));
    }
  if (std::cin.bad() || !std::cout.flush()) throw runebook::Error("reading or writing failed");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
