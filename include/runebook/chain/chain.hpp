// A chain predicts an id in steps, one block of its code at a time.
#pragma once

#include "runebook/chain/queries.hpp"
#include "runebook/codebook/codebook.hpp"

namespace runebook {

class Chain;

namespace detail {
inline const ChainTree& tree_of(const Chain& chain);
}

/// The steps of a codebook's ids. Immutable, cheap to copy, and safe to share between threads.
class Chain {
 public:
  /// The chain covers the `allowed` ids, or else all but PAD. It throws a `ConfigError` unless the
  /// code has one-hot blocks that tell all ids apart.
  explicit Chain(const Codebook& book, const IdSet* allowed = nullptr)
      : tree_(std::make_shared<const detail::ChainTree>(book, allowed)) {}

  /// Tests whether a code's one-hot blocks tell all ids apart, by what its generators promise.
  static bool suits(const Codebook& book) {
    return !detail::chain_blocks(detail::code_of(book)).empty();
  }

  // Moving copies, so that no chain is ever left empty.
  Chain(const Chain&) = default;
  Chain& operator=(const Chain&) = default;

  [[nodiscard]] Codebook codebook() const { return tree_->book(); }
  /// Returns the allowed ids, or null if all are. The set lasts as long as the chain.
  [[nodiscard]] const IdSet* allowed() const { return tree_->allowed(); }
  /// Returns the number of ids that the chain covers.
  [[nodiscard]] std::size_t size() const { return tree_->size(detail::ChainTree::root); }
  /// Returns the code's block for each step. Redundant blocks are left out.
  [[nodiscard]] const std::vector<Block>& blocks() const& { return tree_->blocks(); }
  [[nodiscard]] std::vector<Block> blocks() const&& { return blocks(); }

  /// Returns the number of logits in all the steps together.
  [[nodiscard]] Column outputs() const {
    Column sum = 0;
    for (const Block& block : blocks()) sum += block.width;
    return sum;
  }

  /// Returns a row for each character, with its column within each step's block. The steps after
  /// its last, and all those of PAD, are `ignore_index`.
  [[nodiscard]] Matrix<std::int64_t> steps(const Source& source,
                                           const EncodeOptions& options = {}) const {
    const std::vector<Id> ids = tree_->book().ids(source, options);
    Matrix<std::int64_t> result = detail::new_matrix<std::int64_t>(ids.size(), blocks().size());
    std::int64_t* out = result.data();
    for (const Column column : tree_->paths(ids))
      *out++ = column == detail::ChainTree::no_column ? ignore_index : column;
    return result;
  }

  /// Returns the ascending columns that can follow the first steps of an id. There are none if
  /// `prefix` is a whole id, or the start of none. The span lasts as long as the chain.
  [[nodiscard]] std::span<const Column> next(std::span<const Column> prefix) const& {
    const auto node = tree_->find(prefix);
    return node == detail::ChainTree::no_node ? std::span<const Column>() : tree_->next(node);
  }
  void next(std::span<const Column> prefix) const&& = delete;

  /// Returns the id that has exactly these steps, or `no_id`.
  [[nodiscard]] Id find(std::span<const Column> steps) const {
    const auto node = tree_->find(steps);
    return node != detail::ChainTree::no_node && tree_->is_leaf(node) ? tree_->id(node) : no_id;
  }

 private:
  friend const detail::ChainTree& detail::tree_of(const Chain& chain);

  std::shared_ptr<const detail::ChainTree> tree_;
};

inline const detail::ChainTree& detail::tree_of(const Chain& chain) { return *chain.tree_; }

// In the functions below, each step is a softmax over the columns that can follow. A logit of minus
// infinity is a mask. NaN, plus infinity, or a step with only masks is a `RowError`. An `allowed`
// set in a call works as a mask on one softmax over all ids would.

/// Returns the natural logarithm of the probability that row i gives `ids[i]`. It is 0 for PAD, and
/// minus infinity for an id that is masked or not allowed.
template <ChainModel Model>
std::vector<double> log_probabilities(const Chain& chain, Model&& model, std::span<const Id> ids,
                                      const IdSet* allowed = nullptr) {
  const detail::ChainTree& tree = detail::tree_of(chain);
  return detail::ChainQuery{tree, detail::asking(tree, model), ids.size(), allowed}
      .log_probabilities(ids);
}

/// Returns the log-probabilities of all the allowed ids, with a column for each in ascending order.
/// The model is asked once about each prefix.
template <ChainModel Model>
Matrix<float> log_softmax(const Chain& chain, Model&& model, std::size_t rows,
                          const IdSet& allowed) {
  const detail::ChainTree& tree = detail::tree_of(chain);
  return detail::ChainQuery{tree, detail::asking(tree, model), rows, &allowed}.log_softmax();
}

/// Returns exactly the `k` likeliest ids of each row with their log-probabilities, or all ids if
/// there are fewer.
template <ChainModel Model>
Ranked top_k(const Chain& chain, Model&& model, std::size_t rows, std::size_t k,
             const IdSet* allowed = nullptr) {
  const detail::ChainTree& tree = detail::tree_of(chain);
  return detail::ChainQuery{tree, detail::asking(tree, model), rows, allowed}.top_k(k);
}

/// Draws one id for each row.
template <ChainModel Model>
std::vector<Id> sample(const Chain& chain, Model&& model, std::size_t rows, Random& random,
                       const Sampling& sampling = {}, const IdSet* allowed = nullptr) {
  const detail::ChainTree& tree = detail::tree_of(chain);
  return detail::ChainQuery{tree, detail::asking(tree, model), rows, allowed}.sample(random,
                                                                                     sampling);
}

}  // namespace runebook
