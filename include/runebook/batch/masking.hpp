// Hides characters of a batch, for training a masked model.
#pragma once

#include "runebook/base/numeric.hpp"
#include "runebook/batch/batch.hpp"
#include "runebook/random.hpp"

namespace runebook {

/// Replaces each character by MSK with the given probability; markers, special tokens and padding
/// stay. Returns the labels: the id that each row had if it was masked, and `ignore_index`
/// otherwise.
///
/// A sequence's draws come from the seed and its own ids, so its neighbours and its place in the
/// batch change nothing. Use a new seed for each epoch.
inline std::vector<std::int64_t> mask_characters(Batch& batch, double probability,
                                                 std::uint64_t seed) {
  if (!detail::is_within(probability, 0, 1)) {
    detail::fail<ConfigError>("the probability of masking must be from 0 to 1, not {}",
                              probability);
  }
  std::vector<std::int64_t> labels(batch.ids.size(), ignore_index);
  const detail::IdReader* const reader = detail::reader_of(batch);
  const Id first_special = reader != nullptr ? reader->alphabet().first_special() : no_id;
  std::size_t seen = 0;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const std::size_t first = batch.first_row(i);
    const std::span<Id> ids = std::span(batch.ids).subspan(first, batch.lengths[i]);
    std::uint64_t own_seed = Random(seed).next();
    for (const Id id : ids) own_seed = Random::mix(own_seed + id);
    Random random(own_seed);
    for (std::size_t j = 0; j < ids.size(); ++j) {
      if (++seen % 4096 == 0) detail::check_interrupt();
      if (is_marker(ids[j]) || ids[j] >= first_special || random.uniform() >= probability) continue;
      labels[first + j] = ids[j];
      ids[j] = marker::msk;
    }
  }
  return labels;
}

}  // namespace runebook
