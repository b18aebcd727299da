// Exact best-first search over the key of a code.
//
// A state takes, for each one of the key, the n-th largest column of its block. Its bound assumes
// the best for the rest of the row. States are visited in falling order of bound and turned into
// ids, until no bound reaches the best row found. On a clean vector that is after the first.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "runebook/decode/key_layout.hpp"
#include "runebook/decode/ranking.hpp"
#include "runebook/decode/top_columns.hpp"

namespace runebook::detail {

class KeySearch {
 public:
  KeySearch(const BoundCode& code, const Candidates& candidates, Metric metric)
      : code_(code), candidates_(candidates), metric_(metric), key_(code) {
    if (!key_.exists()) return;
    for (const std::vector<Pick>& picks : key_.shapes()) {
      Shape& shape = shapes_.emplace_back();
      for (const Pick& pick : picks) add_slots(shape, pick);
    }
    record_.resize(code.record_size());
    ones_.resize(code.record_size());
    if (key_.has_rest()) scratch_.resize(std::min(key_.rest_most(), limits::weight));
  }

  /// Fills `best`. Gives up and returns false after about `budget` states.
  bool run(const float* vector, std::size_t budget, Ranking& best) {
    if (!key_.exists()) return false;
    vector_ = vector;
    spent_ = 0;
    best.clear();
    rank_blocks();
    queue_.clear();
    places_.clear();

    // The best first state skips the queue, and most often leaves no other worth queueing.
    State state{};
    for (std::uint32_t i = 0; i < shapes_.size() && shapes_.size() > 1; ++i) {
      shapes_[i].first_bound = bound(gather(shapes_[i], shapes_[i].first.data()), shapes_[i]);
      if (shapes_[i].first_bound > shapes_[state.shape].first_bound) state.shape = i;
    }
    visit(state.shape, shapes_[state.shape].first, shapes_[state.shape].first.size(), best);
    for (std::uint32_t i = 0; i < shapes_.size(); ++i) {
      if (i == state.shape || shapes_[i].first_bound < best.bar()) continue;
      push(shapes_[i].first_bound, i, shapes_[i].first, shapes_[i].first.size());
    }

    while (!queue_.empty() && queue_.front().bound >= best.bar()) {
      if (spent_ > budget) return false;
      std::pop_heap(queue_.begin(), queue_.end());
      state = queue_.back();
      queue_.pop_back();
      const auto first = places_.begin() + state.places;
      current_.assign(first, first + std::ssize(shapes_[state.shape].first));
      visit(state.shape, current_, state.movable, best);
    }
    return true;
  }

 private:
  /// Columns that picks draw from, and their largest values as far as they are needed.
  struct Range {
    Column offset;
    Column width;
    std::uint32_t needed = 0;
    std::uint32_t known = 0;
    std::vector<ColumnValue> top{};
  };

  struct Slot {
    std::uint32_t range;
    bool last_of_pick;
  };

  struct Shape {
    std::vector<Slot> slots;
    std::vector<std::uint32_t> first;  ///< The places, in the ranges' orders, of the best state.
    double first_bound = 0;
  };

  /// Only the first `movable` slots may move on, so that each state is reached by one path.
  struct State {
    double bound;
    std::uint32_t shape;
    std::uint32_t movable;
    std::ptrdiff_t places;

    bool operator<(const State& other) const { return bound < other.bound; }
  };

  void add_slots(Shape& shape, const Pick& pick) {
    const auto same = [&](const Range& r) {
      return r.offset == pick.offset && r.width == pick.width;
    };
    const auto index = static_cast<std::uint32_t>(
        std::find_if(ranges_.begin(), ranges_.end(), same) - ranges_.begin());
    if (index == ranges_.size()) ranges_.push_back({pick.offset, pick.width});
    Range& range = ranges_[index];
    range.needed = std::max(range.needed, std::min(pick.count + 1, pick.width));
    range.top.resize(range.needed);
    for (std::uint32_t i = 0; i < pick.count; ++i) {
      shape.slots.push_back({index, i + 1 == pick.count});
      shape.first.push_back(i);
    }
  }

  void rank_blocks() {
    simd::dispatch([this]<class Set>(Set) RUNEBOOK_INLINE {
      const float* key = vector_ + key_.offset();
      for (Range& range : ranges_) {
        top_columns<Set>(key, range.offset, range.width, range.needed, range.top.data());
        range.known = range.needed;
      }
      rest_bound_ = key_.rest_bound<Set>(vector_, scratch_.data());
    });
  }

  void rank_further(Range& range) {
    range.known = std::min(range.width, 2 * range.known + 2);
    if (range.top.size() < range.known) range.top.resize(range.known);
    top_columns(vector_ + key_.offset(), range.offset, range.width, range.known, range.top.data());
    spent_ += std::size_t{range.known} * range.width / 256;
  }

  /// Puts a state's columns in `ones_` and returns the sum of their values.
  double gather(const Shape& shape, const std::uint32_t* places) {
    double sum = 0;
    Column* ones = ones_.data();
    for (const Slot& slot : shape.slots) {
      const ColumnValue& picked = ranges_[slot.range].top[*places++];
      *ones++ = picked.column;
      sum += picked.value;
    }
    return sum;
  }

  [[nodiscard]] double bound(double key_sum, const Shape& shape) const {
    // The margin covers sums taken in another order, so that no tie is missed.
    const double most = key_sum + rest_bound_ + 1e-12 * (std::abs(key_sum) + std::abs(rest_bound_));
    const auto weight = static_cast<std::uint32_t>(shape.slots.size());
    return merit(metric_, most, weight + (most >= 0 ? key_.rest_least() : key_.rest_most()));
  }

  void push(double bound, std::uint32_t shape, std::span<const std::uint32_t> places,
            std::size_t movable) {
    queue_.push_back({bound, shape, static_cast<std::uint32_t>(movable), std::ssize(places_)});
    std::push_heap(queue_.begin(), queue_.end());
    places_.insert(places_.end(), places.begin(), places.end());
    spent_ += places.size() / 16;
  }

  /// Offers the ids of a state, and queues the states one step worse that can still win.
  void visit(std::uint32_t shape_index, std::span<std::uint32_t> places, std::size_t movable,
             Ranking& best) {
    const Shape& shape = shapes_[shape_index];
    const double sum = gather(shape, places.data());
    offer_ids(sum, places.size(), best);
    for (std::size_t i = 0; i < movable; ++i) {
      Range& range = ranges_[shape.slots[i].range];
      const std::uint32_t next = places[i] + 1;
      if (next == (shape.slots[i].last_of_pick ? range.width : places[i + 1])) continue;
      if (next == range.known) rank_further(range);
      const double loss = double{range.top[next - 1].value} - range.top[next].value;
      const double next_bound = bound(sum - loss, shape);
      if (next_bound < best.bar()) continue;
      ++places[i];
      push(next_bound, shape_index, places, i + 1);
      --places[i];
    }
  }

  void offer_ids(double key_sum, std::size_t key_weight, Ranking& best) {
    ++spent_;
    const Id size = code_.alphabet().size();
    for (std::uint64_t next = key_.invert({ones_.data(), key_weight}); next < size;
         next += key_.period()) {
      const auto id = static_cast<Id>(next);
      if (!candidates_.contains(id)) continue;
      if (!key_.has_rest()) {
        best.offer(id, merit(metric_, key_sum, static_cast<std::uint32_t>(key_weight)));
        continue;
      }
      code_.write({&id, 1}, record_.data());
      const Record record(record_.data());
      best.offer(id, merit(metric_, dot(record, vector_), record.weight()));
      ++spent_;
    }
  }

  const BoundCode& code_;
  const Candidates& candidates_;
  Metric metric_;
  KeyLayout key_;
  std::vector<Range> ranges_;
  std::vector<Shape> shapes_;

  const float* vector_ = nullptr;
  double rest_bound_ = 0;
  std::size_t spent_ = 0;
  std::vector<State> queue_;
  std::vector<std::uint32_t> places_;  ///< Of every queued state, back to back.
  std::vector<std::uint32_t> current_;
  std::vector<Column> ones_;
  std::vector<Column> record_;
  std::vector<ColumnValue> scratch_;
};

}  // namespace runebook::detail
