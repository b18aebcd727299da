// What a search of a vocabulary takes and gives.
//
//     for (const auto [id, score] : words.nearest("teh", {.k = 3, .min_score = 0.5F})) use(id,
//     score);
#pragma once

#include "runebook/markers.hpp"

namespace runebook {

struct Match {
  Id id;
  float score;  ///< The cosine.

  friend bool operator==(const Match&, const Match&) = default;
};

struct SearchOptions {
  /// The most matches for a query.
  std::size_t k = 1;
  /// Matches with a lower cosine are left out.
  float min_score = -1;
  /// The most threads for a batch; 0 for every core. The result never depends on it.
  unsigned threads = 1;
  /// Tokens rank by `cosine + count_weight * ln(count) / n`. A typo lowers the cosine of a short
  /// word more, so n is the number of characters in the query, and at least 3. A vector has n = 8.
  double count_weight = 0.1;
};

}  // namespace runebook
