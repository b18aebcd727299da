// How often each token of a vocabulary occurs, and what that adds to its score.
#pragma once

#include "runebook/text/markers.hpp"

namespace runebook::detail {

class WordCounts {
 public:
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] double count(Id id) const { return id < entries_.size() ? entries_[id].count : 0; }

  /// After this, `add` cannot fail for the first `size` ids.
  void make_room(Id size) { entries_.resize(std::max<std::size_t>(entries_.size(), size)); }

  void add(Id id, double count) {
    if (count == 0) return;
    Entry& entry = entries_[id];
    entry.count += count;
    entry.log = std::log(entry.count);
    least_log_ = std::min(least_log_, std::log(count));
  }

  /// Returns ln(count / least count). A token without a count ranks with the rarest.
  [[nodiscard]] double log_ratio(Id id) const {
    return count(id) == 0 ? 0 : entries_[id].log - least_log_;
  }

 private:
  struct Entry {
    double count = 0;
    double log = 0;
  };

  std::vector<Entry> entries_;
  double least_log_ = std::numeric_limits<double>::max();
};

}  // namespace runebook::detail
