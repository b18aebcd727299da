// The learned alternative to a code: a dense table from an autoencoder that is overfitted to it.
#pragma once

#include "runebook/detail/train/initialise.hpp"
#include "runebook/detail/train/tabulate.hpp"
#include "runebook/detail/train/trainer.hpp"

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
  /// A row for each id, from -1 to 1. That of PAD is zero.
  Matrix<float> table;
  /// From a row of the table to the head's logits; the last row is the bias.
  Matrix<float> decoder;
  Output output;
  std::size_t symbols = 0;  ///< All ids but PAD.
  std::size_t correct = 0;  ///< Those whose row decodes to them. Every one is tried.
  std::size_t epochs = 0;   ///< Those that were run.
};

/// Trains code -> `dimension` -> tanh -> code on every id of `book`.
inline Compressed compress(const Codebook& book, const CompressOptions& options = {}) {
  if (options.dimension == 0) detail::fail<ConfigError>("the table needs at least one column");
  if (options.dimension > limits::table_cells / book.size()) {
    detail::fail<ConfigError>("a table of {} x {} cells is past the limit of {}", book.size(),
                              options.dimension, limits::table_cells);
  }
  if (options.output == Output::softmax) {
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

  // A small alphabet goes round several times an epoch, so that an epoch is always worth a check.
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
    // The extra places go to the ids that failed. In a million, the few with rare columns would
    // otherwise be seen once an epoch.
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
