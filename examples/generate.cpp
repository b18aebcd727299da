// Continues a prompt greedily, with a model from python/character_model.py.
#include <iostream>
#include <runebook/chain_head.hpp>
#include <runebook/text_embedding.hpp>

namespace generate {

using runebook::Matrix;

/// One layer of torch.nn.GRU. Its weights hold the reset, update and new gates, in that order.
struct Gru {
  Gru(runebook::Safetensors& file, Eigen::Index inputs, Eigen::Index units)
      : input(file.matrix("recurrent.weight_ih_l0")),
        hidden(file.matrix("recurrent.weight_hh_l0")),
        input_bias(file.matrix("recurrent.bias_ih_l0").reshaped()),
        hidden_bias(file.matrix("recurrent.bias_hh_l0").reshaped()) {
    const std::array rows = {input.rows(), hidden.rows(), input_bias.size(), hidden_bias.size()};
    if (input.cols() != inputs || hidden.cols() != units ||
        std::count(rows.begin(), rows.end(), 3 * units) != 4) {
      throw runebook::FileError("the model's GRU does not suit its embedding and its head");
    }
  }

  void advance(const Eigen::VectorXf& x, Eigen::VectorXf& state) const {
    const Eigen::Index n = state.size();
    const Eigen::ArrayXf a = input * x + input_bias;
    const Eigen::ArrayXf b = hidden * state + hidden_bias;
    const Eigen::ArrayXf gates = (a + b).head(2 * n).logistic();
    const Eigen::ArrayXf fresh = (a.tail(n) + gates.head(n) * b.tail(n)).tanh();
    state = fresh + gates.tail(n) * (state.array() - fresh);
  }

  Matrix<float> input;
  Matrix<float> hidden;
  Eigen::VectorXf input_bias;
  Eigen::VectorXf hidden_bias;
};

}  // namespace generate

int main(int argc, char** argv) try {
  if (argc != 3 || argv[2][0] == '\0') {
    std::cerr << "usage: generate MODEL.safetensors PROMPT\n";
    return 2;
  }
  runebook::Safetensors file(argv[1]);
  const auto embedding = runebook::TextEmbedding::load(file, "embedding");
  const auto head = runebook::ChainHead::load(file, "head");
  const runebook::Codebook book = head.chain().codebook();
  Eigen::VectorXf state = Eigen::VectorXf::Zero(static_cast<Eigen::Index>(head.inputs()));
  const generate::Gru gru(file, static_cast<Eigen::Index>(embedding.width()), state.size());

  // With one prompt and no beams, there is one sequence, and so one state to keep.
  runebook::NgramHistory history;
  const auto step = [&](const runebook::GenerationStep& given) {
    const std::span<const runebook::Id> ids = given.sequences[0];
    const auto vectors = embedding(history, given.parents.empty() ? ids : ids.last(1));
    for (const auto& vector : vectors.rowwise()) gru.advance(vector.transpose(), state);
    return state;
  };
  const std::string text = argv[2] + book.decode(head.generate({book.ids(argv[2])}, step)[0]);
  for (const runebook::Id id : book.ids(text)) {
    const char32_t c = book.int2char(id);
    std::cout << (c == '\n' ? "\n" : runebook::printable(c));
  }
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
