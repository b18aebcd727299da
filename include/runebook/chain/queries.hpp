// The questions that a chain answers about a model.
#pragma once

#include "runebook/chain/model.hpp"
#include "runebook/chain/tree.hpp"
#include "runebook/heads/sampling.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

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
