// Continues prompts one id at a time, over a caller's model.
//
//     const auto texts = head.generate(prompts, step, {.max_new_ids = 80, .beams = 4});
#pragma once

#include "runebook/chain/queries.hpp"

namespace runebook {

struct Generation {
  std::size_t max_new_ids = 256;
  /// A text ends after any of these ids.
  std::vector<Id> stop = {marker::etx, marker::eot};
  /// With this, each id is drawn. Without it, the search is greedy or has beams.
  std::optional<Sampling> sampling{};
  std::uint64_t seed = 0;
  std::size_t beams = 1;
  /// Beam search ranks a finished text by its log-probability over its new ids to this power.
  double length_penalty = 1;
  const IdSet* allowed = nullptr;
};

/// What a step function gets. It returns a state for each sequence, from which the next id follows.
/// The spans last only for the call.
struct GenerationStep {
  /// The unfinished sequences, each with its prompt.
  std::span<const std::vector<Id>> sequences;
  /// This is empty in the first call. Later, sequence i is one id longer than the sequence
  /// `parents[i]` of the call before, so a model goes on from the state or cache of that row.
  std::span<const std::size_t> parents;
};

namespace detail {

using RunStep = FunctionRef<void(const GenerationStep&, UseModel)>;

/// Returns the new ids of each prompt.
RUNEBOOK_API std::vector<std::vector<Id>> generate(const ChainTree& tree, RunStep step,
                                                   std::vector<std::vector<Id>> prompts,
                                                   const Generation& options);

}  // namespace detail
}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/chain/generation-inl.hpp"
#endif
