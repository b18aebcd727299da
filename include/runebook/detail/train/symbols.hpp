// How a set of ids enters and leaves a network.
#pragma once

#include "runebook/codebook.hpp"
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

  /// Returns the code's column for each of the network's inputs, in ascending order.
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

 private:
  [[nodiscard]] SparseRows inputs_of(const Matrix<Column>& code) const {
    SparseRows rows;
    for (const auto& row : code.rowwise()) {
      for (const Column column : row) {
        const auto found = std::lower_bound(columns_.begin(), columns_.end(), column);
        if (found == columns_.end() || *found != column) continue;
        rows.add(static_cast<Column>(found - columns_.begin()));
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
