// Learns a dense table in place of a code, by overfitting an autoencoder to that code.
//
//     const Matrix<float> table = train::compress(book, {.dimension = 32}).table;
#pragma once

#include "runebook/train/initialise.hpp"
#include "runebook/train/network.hpp"
#include "runebook/train/trainer.hpp"

namespace runebook::detail {

/// Fills in `table` for `chosen`, and returns those of them that do not decode to themselves.
inline std::vector<Symbol> tabulate(const Network& network, const Symbols& symbols,
                                    std::span<const Symbol> chosen,
                                    const std::function<void(std::size_t)>& on_check,
                                    Matrix<float>& table) {
  constexpr std::size_t rows = 1024;
  Activations values(network.shape(), rows);
  std::vector<Symbol> wrong;
  for (std::size_t first = 0; first < chosen.size(); first += rows) {
    const auto piece = chosen.subspan(first, std::min(rows, chosen.size() - first));
    network.forward(symbols.inputs(), piece, values);
    const Matrix<float> logits = values.logits.top(piece.size(), values.logits.all());
    const std::vector<Id> decoded = symbols.book().decode_ids(Logits{logits, symbols.head()});
    for (std::size_t row = 0; row < piece.size(); ++row) {
      const Id id = symbols.ids()[piece[row]];
      std::copy_n(values.hidden[row], table.cols(), &table(id, 0));
      if (decoded[row] != id) wrong.push_back(piece[row]);
    }
    if (on_check) on_check(first + piece.size());
  }
  return wrong;
}

}  // namespace runebook::detail

namespace runebook::train {

struct CompressOptions {
  std::size_t dimension = 32;
  /// By default a sigmoid if the code has a k-hot block, and otherwise multi-softmax. A softmax
  /// must share its probability evenly among k columns, and the last ids then take long to learn.
  std::optional<Output> output{};
  /// Training stops sooner, once every id decodes.
  std::size_t epochs = 20;
  std::size_t batch = 256;
  double rate = 0.01;
  std::uint64_t seed = 0;
  OnStep on_step{};
  /// Called while the ids are decoded after an epoch, with the number done.
  std::function<void(std::size_t done)> on_check{};
};

struct Compressed {
  /// It has a row for each id, from -1 to 1. PAD's is zero.
  Matrix<float> table;
  /// It maps a table row to the head's logits, and its last row is the bias.
  Matrix<float> decoder;
  Output output;
  std::size_t symbols = 0;  ///< The number of ids but PAD.
  std::size_t correct = 0;  ///< How many of them decode from their rows.
  std::size_t epochs = 0;   ///< The number of epochs that were run.
};

/// Trains an autoencoder with `dimension` tanh units to reproduce the row of every id of `book`.
inline Compressed compress(const Codebook& book, const CompressOptions& options = {}) {
  if (options.dimension == 0) detail::fail<ConfigError>("the table needs at least one column");
  if (options.dimension > limits::table_cells / book.size()) {
    detail::fail<ConfigError>("a table of {} x {} cells is past the limit of {}", book.size(),
                              options.dimension, limits::table_cells);
  }
  if (options.output == Output::softmax || options.output == Output::chain) {
    detail::fail<ConfigError>("the autoencoder needs a code-sized head: multi-softmax or sigmoid");
  }
  std::vector<Id> ids(book.size() - 1);
  std::iota(ids.begin(), ids.end(), marker::pad + 1);
  const bool k_hot = std::any_of(book.blocks().begin(), book.blocks().end(),
                                 [](const Block& block) { return block.is_k_hot(); });
  const detail::Symbols symbols(
      book, std::move(ids),
      options.output.value_or(k_hot ? Output::sigmoid : Output::multi_softmax));
  detail::Network network(detail::shape_for(symbols, options.dimension));
  Random random(options.seed);
  detail::initialise(network, symbols, {}, random);

  // A small alphabet is repeated within an epoch, so that checking never costs more than training.
  constexpr std::size_t least_pairs = 1U << 16;
  const std::size_t usual = symbols.size() * ((least_pairs - 1) / symbols.size() + 1);
  const std::size_t extra = usual / 8;
  detail::Trainer trainer(
      network, symbols,
      {options.rate, detail::steps_for(usual + extra, options.batch, options.epochs), 0.5}, false,
      options.on_step);
  Compressed result{detail::new_matrix<float>(book.size(), options.dimension),
                    {},
                    symbols.output(),
                    symbols.size()};
  result.table.row(marker::pad).setZero();
  std::vector<detail::Pair> pairs(usual + extra);
  std::vector<Symbol> all(symbols.size());
  std::iota(all.begin(), all.end(), Symbol{0});
  std::vector<Symbol> wrong;
  while (result.epochs < options.epochs && result.correct < result.symbols) {
    // The ids that failed last time fill the spare places. Among a million ids, the few with rare
    // columns would otherwise be seen only once an epoch.
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto symbol = i >= usual && !wrong.empty() ? wrong[random.below(wrong.size())]
                                                       : static_cast<Symbol>(i % symbols.size());
      pairs[i] = {symbol, symbol};
    }
    trainer.epoch(pairs, options.batch, random);
    if (!network.is_bounded())
      detail::fail<TrainingError>("training diverged; lower the learning rate");
    // Half-learned logits can be slow to decode, so the last failures and a sample must pass
    // before all ids are tried.
    if (++result.epochs < options.epochs) {
      std::vector<Symbol> some(all.size() / 64);
      for (Symbol& symbol : some) symbol = static_cast<Symbol>(random.below(all.size()));
      some.insert(some.end(), wrong.begin(), wrong.end());
      if (!detail::tabulate(network, symbols, some, options.on_check, result.table).empty())
        continue;
    }
    wrong = detail::tabulate(network, symbols, all, options.on_check, result.table);
    result.correct = result.symbols - wrong.size();
  }
  result.decoder = network.layers().back().matrix();
  return result;
}

}  // namespace runebook::train
