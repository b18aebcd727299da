// What "best" means. Both searches report to this, so they cannot disagree.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "runebook/codes/bound_code.hpp"
#include "runebook/decode/id_set.hpp"

namespace runebook::detail {

/// Vectors that resemble rows go by cosine; the log-probabilities of a head just add up.
enum class Metric { cosine, sum };

/// A value that orders rows as the metric does. The cosine is squared with its sign, so that rows
/// of different weights which tie in exact arithmetic tie here too.
inline double merit(Metric metric, double dot, std::uint32_t weight) {
  return metric == Metric::sum ? dot : dot * std::abs(dot) / std::max(weight, 1U);
}

inline double dot(Record record, const float* vector) {
  double sum = 0;
  for (const Column column : record) sum += vector[column];
  return sum;
}

/// The ids that a search may answer with.
class Candidates {
 public:
  Candidates(const BoundCode& code, const IdSet* allowed) : code_(code), allowed_(allowed) {
    if (allowed != nullptr && allowed->ids().back() >= code.alphabet().size()) {
      fail<ConfigError>("among the allowed ids, {}",
                        code.alphabet().why_missing_id(allowed->ids().back()));
    }
  }

  [[nodiscard]] std::size_t size() const {
    return allowed_ != nullptr ? allowed_->ids().size() : code_.alphabet().size() - 1;
  }

  /// For an id of the alphabet.
  [[nodiscard]] bool contains(Id id) const {
    return allowed_ != nullptr ? allowed_->contains(id) : id != marker::pad;
  }

  /// Calls `visit(ids, records)` on all of them in ascending order, a few hundred at a time.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    std::vector<Id> counted(std::min<std::size_t>(size(), 512));
    std::vector<Column> records(counted.size() * code_.record_size());
    for (std::size_t first = 0; first < size(); first += counted.size()) {
      const std::size_t count = std::min(counted.size(), size() - first);
      if (allowed_ == nullptr)
        std::iota(counted.begin(), counted.end(), static_cast<Id>(first + 1));
      const std::span<const Id> ids(allowed_ != nullptr ? &allowed_->ids()[first] : counted.data(),
                                    count);
      code_.write(ids, records.data());
      visit(ids, static_cast<const Column*>(records.data()));
    }
  }

 private:
  const BoundCode& code_;
  const IdSet* allowed_;
};

/// The k best ids so far. Of equals, the lower id is better.
class Ranking {
 public:
  struct Entry {
    double merit;
    Id id;
  };

  explicit Ranking(std::size_t k) : entries_(k) {}

  void clear() {
    size_ = 0;
    bar_ = -std::numeric_limits<double>::infinity();
  }

  /// Whether only the best id is wanted.
  [[nodiscard]] bool sole() const { return entries_.size() == 1; }

  /// No id whose merit is under this can enter.
  [[nodiscard]] double bar() const { return bar_; }

  void offer(Id id, double merit) {
    if (merit < bar_) return;
    const Entry entry{merit, id};
    if (size_ == entries_.size()) {
      if (!Better{}(entry, entries_[0])) return;
      if (size_-- > 1) std::pop_heap(entries_.begin(), entries_.end(), Better{});
    }
    entries_[size_++] = entry;
    if (size_ > 1) std::push_heap(entries_.data(), entries_.data() + size_, Better{});
    if (size_ == entries_.size()) bar_ = entries_[0].merit;
  }

  /// Best first. Offer nothing more until `clear`.
  std::span<const Entry> sorted() {
    if (size_ > 1) std::sort_heap(entries_.data(), entries_.data() + size_, Better{});
    return {entries_.data(), size_};
  }

 private:
  struct Better {
    bool operator()(const Entry& a, const Entry& b) const {
      return a.merit > b.merit || (a.merit == b.merit && a.id < b.id);
    }
  };

  std::vector<Entry> entries_;  ///< A heap with the worst on top.
  std::size_t size_ = 0;
  double bar_ = -std::numeric_limits<double>::infinity();
};

}  // namespace runebook::detail
