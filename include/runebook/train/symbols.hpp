// How a set of ids enters and leaves a network.
#pragma once

#include "runebook/chain/chain.hpp"
#include "runebook/simd/grid.hpp"
#include "runebook/train/limits.hpp"
#include "runebook/train/options.hpp"

namespace runebook::detail {

using train::Output;
using train::Symbol;

/// Binary rows, each as the columns of its ones.
class SparseRows {
 public:
  void add(Column column) { columns_.push_back(column); }
  void end_row() { starts_.push_back(columns_.size()); }

  std::span<const Column> operator[](std::size_t row) const {
    return {columns_.data() + starts_[row], columns_.data() + starts_[row + 1]};
  }

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<Column> columns_;
};

/// Returns every id but the markers and special tokens.
inline IdSet all_characters(const Codebook& book) {
  std::vector<Id> ids(book.size());
  std::iota(ids.begin(), ids.end(), Id{0});
  std::erase_if(ids, [&](Id id) { return book.alphabet().is_token(id); });
  return IdSet(ids);
}

/// The input and the target row of each id. Only the columns that these ids set become inputs: no
/// other could ever learn, and so even one-hot over all of Unicode costs only what a corpus uses.
class Symbols {
 public:
  Symbols(const Codebook& book, std::vector<Id> ids, Output output)
      : book_(book), ids_(std::move(ids)), output_(output), blocks_(book.blocks()) {
    if (output != Output::softmax && book.dimension() > train::limits::head_columns) {
      fail<ConfigError>(
          "a code-sized head of {} columns is past the limit of {}; use a shorter code",
          book.dimension(), train::limits::head_columns);
    }
    const Matrix<Column> code = book.indices<Column>(ids_);
    std::vector<bool> used(book.dimension() + 1);
    for (const Column column : code.reshaped<Eigen::RowMajor>()) used[column] = true;
    for (Column column = 0; column < book.dimension(); ++column) {
      if (used[column]) columns_.push_back(column);
    }
    inputs_ = inputs_of(code);
    if (output == Output::chain) {
      lay_out_chain();
      return;
    }
    if (output == Output::softmax) blocks_ = {Block::one_hot(static_cast<Column>(size()))};
    for (Symbol symbol = 0; symbol < size(); ++symbol) {
      if (output == Output::softmax) {
        targets_.add(symbol);
      } else {
        for (const Column input : inputs_[symbol]) targets_.add(columns_[input]);
      }
      targets_.end_row();
    }
  }

  [[nodiscard]] const Codebook& book() const { return book_; }
  [[nodiscard]] const std::vector<Id>& ids() const { return ids_; }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }
  [[nodiscard]] Output output() const { return output_; }
  [[nodiscard]] Head head() const {
    return output_ == Output::sigmoid ? Head::sigmoid : Head::softmax;
  }

  /// Returns the code's column for each of the network's inputs, in ascending order. A chain also
  /// takes its earlier steps as input, for which it counts its outputs on from the code's last
  /// column.
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] const SparseRows& inputs() const { return inputs_; }
  /// Returns the input row of any id of the codebook, without the columns that no symbol sets.
  [[nodiscard]] SparseRows input_of(Id id) const {
    return inputs_of(book_.indices<Column>(IdRange{id, 1}));
  }

  /// The blocks of the output layer.
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] std::size_t outputs() const { return blocks_.back().offset + blocks_.back().width; }
  [[nodiscard]] const SparseRows& targets() const { return targets_; }

  // Only a chain head has these. Its blocks are its steps, and a symbol has one target in each.
  [[nodiscard]] const Chain& chain() const { return *chain_; }
  [[nodiscard]] const ChainTree& tree() const { return tree_of(*chain_); }
  [[nodiscard]] Slice slice(std::size_t step) const {
    return {blocks_[step].offset, blocks_[step].width};
  }
  /// Returns the node before each step of each symbol.
  [[nodiscard]] const SparseRows& prefixes() const { return prefixes_; }
  /// Returns the network's input for each step but the last of each symbol.
  [[nodiscard]] const SparseRows& step_inputs() const { return step_inputs_; }
  /// Returns a symbol's place in the lexicographic order of the steps.
  [[nodiscard]] Symbol leaf_rank(Symbol symbol) const { return leaf_ranks_[symbol]; }

  /// Adds the network's input for a column of `columns()` to a row, if there is one.
  void add_input(Column column, SparseRows& rows) const {
    const auto found = std::lower_bound(columns_.begin(), columns_.end(), column);
    if (found != columns_.end() && *found == column)
      rows.add(static_cast<Column>(found - columns_.begin()));
  }

 private:
  void lay_out_chain() {
    const IdSet characters = all_characters(book_);
    blocks_ = chain_.emplace(book_, &characters).blocks();
    Column offset = 0;
    for (Block& block : blocks_) block.offset = std::exchange(offset, offset + block.width);
    const std::vector<Column> paths = tree().paths(ids_);
    for (Symbol symbol = 0; symbol < size(); ++symbol) {
      ChainTree::Node node = ChainTree::root;
      for (std::size_t step = 0; !tree().is_leaf(node); ++step) {
        const Column column = paths[symbol * blocks_.size() + step];
        prefixes_.add(node);
        targets_.add(blocks_[step].offset + column);
        node = tree().child(node, column);
        if (!tree().is_leaf(node))
          columns_.push_back(book_.dimension() + blocks_[step].offset + column);
      }
      prefixes_.end_row();
      targets_.end_row();
    }
    std::sort(columns_.begin(), columns_.end());
    columns_.erase(std::unique(columns_.begin(), columns_.end()), columns_.end());
    std::vector<Symbol> order;
    for (Symbol symbol = 0; symbol < size(); ++symbol) {
      for (const Column target : targets_[symbol].first(targets_[symbol].size() - 1))
        add_input(book_.dimension() + target, step_inputs_);
      step_inputs_.end_row();
      order.push_back(symbol);
    }
    std::sort(order.begin(), order.end(), [&](Symbol a, Symbol b) {
      return std::lexicographical_compare(targets_[a].begin(), targets_[a].end(),
                                          targets_[b].begin(), targets_[b].end());
    });
    leaf_ranks_.resize(size());
    for (Symbol rank = 0; rank < size(); ++rank) leaf_ranks_[order[rank]] = rank;
  }

  [[nodiscard]] SparseRows inputs_of(const Matrix<Column>& code) const {
    SparseRows rows;
    for (const auto& row : code.rowwise()) {
      for (const Column column : row) {
        if (column != book_.dimension()) add_input(column, rows);
      }
      rows.end_row();
    }
    return rows;
  }

  Codebook book_;
  std::vector<Id> ids_;
  Output output_;
  std::vector<Block> blocks_;
  std::vector<Column> columns_;
  SparseRows inputs_;
  SparseRows targets_;
  std::optional<Chain> chain_;
  SparseRows prefixes_;
  SparseRows step_inputs_;
  std::vector<Symbol> leaf_ranks_;
};

/// The symbols of a model of `characters`.
inline Symbols symbols_for(const Codebook& book, std::u32string_view characters, Output output) {
  if (characters.size() > train::limits::ones / book.max_weight()) {
    fail<ConfigError>("{} characters of {} ones each are past the limit of {} ones",
                      characters.size(), book.max_weight(), train::limits::ones);
  }
  std::vector<Id> ids;
  for (const char32_t c : characters) ids.push_back(book.char2int(c));
  return {book, std::move(ids), output};
}

}  // namespace runebook::detail
