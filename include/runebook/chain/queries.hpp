// The questions that a chain answers about a model.
#pragma once

#include "runebook/chain/prefixes.hpp"
#include "runebook/chain/tree.hpp"
#include "runebook/decode/input_rows.hpp"
#include "runebook/heads/sampling.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

// Any model goes behind this one interface, so that the searches are compiled once.
using ReadLogits = FunctionRef<void(const InputRows&)>;
/// Runs a model, and hands its logits to the second argument.
using AskModel = FunctionRef<void(const Prefixes&, ReadLogits)>;

template <ChainModel Model>
auto asking(Model& model) {
  return [&model](const Prefixes& prefixes, ReadLogits read) {
    const auto& logits = model(prefixes);
    read(DenseInput(logits, prefixes.width));
  };
}

RUNEBOOK_API std::vector<double> chain_log_probabilities(const ChainTree& tree, AskModel ask,
                                                         std::span<const Id> ids);

/// Writes `k` ids and scores for each row.
RUNEBOOK_API void chain_top_k(const ChainTree& tree, AskModel ask, std::size_t rows, std::size_t k,
                              Id* ids, float* scores);

RUNEBOOK_API std::vector<Id> chain_sample(const ChainTree& tree, AskModel ask, std::size_t rows,
                                          Random& random, Sampling sampling);

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/chain/queries-inl.hpp"
#endif
