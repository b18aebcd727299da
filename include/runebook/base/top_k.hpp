// Keeps the k best of a stream of entries.
#pragma once

#include "runebook/base/numeric.hpp"

namespace runebook::detail {

/// An index or id with its score. Of two with the same score, the lower one is better.
struct RankedId {
  double score;
  std::uint32_t id;

  [[nodiscard]] bool wins_tie(const RankedId& other) const { return id < other.id; }
};

struct IsBetter {
  template <class Entry>
  bool operator()(const Entry& a, const Entry& b) const {
    return a.score > b.score || (a.score == b.score && a.wins_tie(b));
  }
};

/// `Entry` has the members `score` and `wins_tie`. An entry with an impossible score is never kept.
template <class Entry = RankedId>
class TopK {
 public:
  explicit TopK(std::size_t k) : entries_(k) {}

  void clear() {
    size_ = 0;
    threshold_ = least_possible;
  }

  /// An entry with a lower score than this cannot enter.
  [[nodiscard]] double threshold() const { return threshold_; }

  /// Returns the entry that a new one must beat, or null while there is room.
  [[nodiscard]] const Entry* worst() const {
    return size_ == entries_.size() ? entries_.data() : nullptr;
  }

  void offer(const Entry& entry) {
    if (entry.score < threshold_) return;
    if (size_ == entries_.size()) {
      if (!IsBetter{}(entry, entries_[0])) return;
      if (size_-- > 1) std::pop_heap(entries_.begin(), entries_.end(), IsBetter{});
    }
    entries_[size_++] = entry;
    if (size_ > 1) std::push_heap(entries_.data(), entries_.data() + size_, IsBetter{});
    if (size_ == entries_.size()) threshold_ = entries_[0].score;
  }

  /// Returns the entries, the best first. Nothing more may be offered until `clear`.
  std::span<const Entry> sorted() {
    if (size_ > 1) std::sort_heap(entries_.data(), entries_.data() + size_, IsBetter{});
    return {entries_.data(), size_};
  }

 private:
  std::vector<Entry> entries_;  ///< A heap with the worst entry on top.
  std::size_t size_ = 0;
  double threshold_ = least_possible;
};

}  // namespace runebook::detail
