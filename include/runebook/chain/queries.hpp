// The questions that a chain answers about a model.
#pragma once

#include "runebook/chain/prefixes.hpp"
#include "runebook/chain/tree.hpp"
#include "runebook/decode/input_rows.hpp"
#include "runebook/heads/sampling.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

/// Any model goes behind this one interface, so that the searches are compiled once. It gets some
/// prefixes with their nodes, and writes the logits of those nodes' children back to back.
using AskModel = FunctionRef<void(const Prefixes&, std::span<const ChainTree::Node>, double*)>;

/// Takes the logits of the children from those of all the columns.
RUNEBOOK_API void select_logits(const ChainTree& tree, const InputRows& logits,
                                const Prefixes& prefixes, std::span<const ChainTree::Node> nodes,
                                double* out);

template <ChainModel Model>
auto asking(const ChainTree& tree, Model& model) {
  return [&](const Prefixes& prefixes, std::span<const ChainTree::Node> nodes, double* out) {
    const auto& logits = model(prefixes);
    select_logits(tree, DenseInput(logits, prefixes.width), prefixes, nodes, out);
  };
}

/// A model for a batch of rows. With `allowed`, its distributions are conditional on that set.
struct ChainQuery {
  const ChainTree& tree;
  AskModel ask;
  std::size_t rows;
  const IdSet* allowed = nullptr;

  [[nodiscard]] RUNEBOOK_API std::vector<double> log_probabilities(std::span<const Id> ids) const;
  [[nodiscard]] RUNEBOOK_API std::vector<Id> sample(Random& random, Sampling sampling) const;
  /// Returns `k`, or the number of ids if that is less.
  [[nodiscard]] RUNEBOOK_API std::size_t at_most(std::size_t k) const;
  RUNEBOOK_API void write_top_k(std::size_t k, Id* ids, float* scores) const;
  RUNEBOOK_API void write_log_softmax(float* logs) const;

  [[nodiscard]] Ranked top_k(std::size_t k) const {
    k = at_most(k);
    Ranked best{new_matrix<Id>(rows, k), new_matrix<float>(rows, k)};
    write_top_k(k, best.ids.data(), best.scores.data());
    return best;
  }

  [[nodiscard]] Matrix<float> log_softmax() const {
    Matrix<float> logs = new_matrix<float>(rows, allowed->ids().size());
    write_log_softmax(logs.data());
    return logs;
  }
};

/// A model lasts only as long as the call that it is handed to.
using UseModel = FunctionRef<void(AskModel, std::size_t rows)>;

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/chain/queries-inl.hpp"
#endif
