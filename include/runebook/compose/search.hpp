// The options and the results of a search in a vocabulary.
//
//     for (const auto [id, score] : words.nearest("teh", {.k = 3})) use(id, score);
#pragma once

#include "runebook/text/markers.hpp"

namespace runebook {

struct Match {
  Id id;
  float score;  ///< The cosine similarity, without the count's weight.

  friend bool operator==(const Match&, const Match&) = default;
};

struct SearchOptions {
  /// A query gets at most this many matches.
  std::size_t k = 1;
  /// Matches with a lower cosine are left out.
  float min_score = -1;
  /// A batch uses up to this many threads, and 0 means every core. The result is the same.
  unsigned threads = 1;
  /// Tokens rank by `cosine + count_weight * ln(count) / n`. A typo lowers the cosine of a short
  /// word more, so n is the number of characters in the query, and at least 3. A vector has n = 8.
  double count_weight = 0.1;
};

}  // namespace runebook
