// The input of n-gram codes and text embeddings: ids, and where each of their sequences starts.
#pragma once

#include "runebook/batch/layout.hpp"
#include "runebook/output/encode.hpp"

namespace runebook {

namespace detail {
struct Sequences;
}

/// The last ids of a sequence that arrives in chunks. It starts empty.
class NgramHistory {
 private:
  friend struct detail::Sequences;
  std::vector<Id> ids_;
};

namespace detail {

/// Valid ids, in sequences that lie back to back.
struct Sequences {
  std::vector<Id> ids;
  std::vector<std::size_t> starts;  ///< Where each sequence starts, and then the number of ids.
  std::size_t first_row = 0;        ///< The ids before this index are history, and get no row.

  Sequences() : starts{0} {}

  /// Reads one sequence.
  Sequences(const Alphabet& alphabet, const Source& source, EncodeOptions options,
            const NgramHistory& history = {})
      : ids(history.ids_), first_row(ids.size()) {
    options.threads = 1;  // Reading the ids is a small part of the work.
    visit_ids(
        alphabet, source, options, [&](std::size_t count) { reserve(ids, ids.size() + count); },
        [&](std::span<const Id> run) { ids.insert(ids.end(), run.begin(), run.end()); });
    starts = {0, ids.size()};
  }

  Sequences(const Alphabet& alphabet, const Batch& batch) : Sequences(alphabet, batch.ids, {}) {
    starts = batch.offsets.empty() ? std::vector<std::size_t>{0} : batch.offsets;
    if (!std::is_sorted(starts.begin(), starts.end()) || starts[0] != 0 ||
        starts.back() != ids.size())
      fail<SizeError>("the batch's offsets do not ascend from 0 to its {} ids", ids.size());
  }

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t rows() const { return ids.size() - first_row; }

  /// It keeps enough ids for any code, so that several codes may take turns with one history.
  void remember(NgramHistory& history) const {
    const auto kept = std::min<std::ptrdiff_t>(std::ssize(ids), limits::ngram - 1);
    history.ids_.assign(ids.end() - kept, ids.end());
  }
};

}  // namespace detail
}  // namespace runebook
