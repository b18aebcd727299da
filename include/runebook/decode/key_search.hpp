// Finds the best ids by an exact best-first search over the key of a code (see `Key`).
//
// The columns of each of the key's blocks are ranked by score. A state gives each one of the key a
// rank: 0 for the best column of its block, 1 for the next, and so on. Its bound is the sum of
// those columns plus the most that the other blocks can add. Raising a rank never raises the bound,
// so states can be visited by falling bound, each turned into the ids that have its columns, until
// no bound reaches the k-th best score so far. For a clean vector that is after the first state.
#pragma once

#include "runebook/decode/key_layout.hpp"
#include "runebook/decode/ranking.hpp"
#include "runebook/decode/top_columns.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND class KeySearch {
 public:
  KeySearch(const BoundCode& code, const Candidates& candidates, const Similarity& similarity)
      : code_(code),
        candidates_(candidates),
        similarity_(similarity),
        key_(code),
        rounding_((code.max_weight() + 4) * 0x1p-51) {
    if (!key_.exists()) return;
    shapes_ = std::vector<Shape>(key_.shapes().size());
    for (std::size_t i = 0; i < shapes_.size(); ++i) {
      for (const Pick& pick : key_.shapes()[i]) add_slots(shapes_[i], pick);
    }
    index_row_.resize(code.index_row_size());
    ones_.resize(code.index_row_size());
    for (const RankedRange& range : ranges_) first_counts_.push_back(range.count);
  }

  /// Fills `best`. Gives up and returns false after about `budget` states.
  bool run(Scores vector, std::size_t budget, TopK<>& best) {
    if (!key_.exists()) return false;
    vector_ = vector;
    spent_ = 0;
    best.clear();
    rank_blocks();
    queue_.clear();
    ranks_.clear();

    // The best first state skips the queue, and most often leaves no other worth queueing.
    State state{};
    for (std::uint32_t i = 0; i < shapes_.size() && shapes_.size() > 1; ++i) {
      shapes_[i].first_bound = bound(gather(shapes_[i], shapes_[i].first.data()), shapes_[i]);
      if (shapes_[i].first_bound > shapes_[state.shape].first_bound) state.shape = i;
    }
    visit(state.shape, shapes_[state.shape].first, shapes_[state.shape].first.size(), best);
    for (std::uint32_t i = 0; i < shapes_.size(); ++i) {
      if (i == state.shape || shapes_[i].first_bound < best.threshold()) continue;
      push(shapes_[i].first_bound, i, shapes_[i].first, shapes_[i].first.size());
    }

    while (!queue_.empty() && queue_.front().bound >= best.threshold()) {
      if (spent_ > budget) return false;
      if (++steps_ % 1024 == 0) check_interrupt();
      std::pop_heap(queue_.begin(), queue_.end());
      state = queue_.back();
      queue_.pop_back();
      current_.resize(shapes_[state.shape].first.size());
      std::copy_n(ranks_.data() + state.ranks, current_.size(), current_.data());
      visit(state.shape, current_, state.movable, best);
    }
    return true;
  }

 private:
  /// One of the ones of a shape.
  struct Slot {
    std::uint32_t range;  ///< The index in `ranges_` of the columns that it can take.
    bool last_of_pick;    ///< Otherwise its rank must stay below that of the next slot.
  };

  struct Shape {
    std::vector<Slot> ones;
    std::vector<std::uint32_t> first;  ///< The ranks of the best state.
    double first_bound = 0;            ///< That state's bound.
  };

  struct State {
    double bound;
    std::uint32_t shape;
    /// Only the ranks of the first `movable` slots may rise, so one path leads to each state.
    std::uint32_t movable;
    std::ptrdiff_t ranks;  ///< The index of its first rank in `ranks_`.

    bool operator<(const State& other) const { return bound < other.bound; }
  };

  void add_slots(Shape& shape, const Pick& pick) {
    const auto same = [&](const RankedRange& r) {
      return r.offset == pick.offset && r.width == pick.width;
    };
    const auto index = static_cast<std::uint32_t>(
        std::find_if(ranges_.begin(), ranges_.end(), same) - ranges_.begin());
    if (index == ranges_.size()) ranges_.push_back({pick.offset, pick.width, 0});
    RankedRange& range = ranges_[index];
    range.count = std::max(range.count, std::min(pick.count + 1, pick.width));
    range.top.resize(range.count);
    for (std::uint32_t i = 0; i < pick.count; ++i) {
      shape.ones.push_back({index, i + 1 == pick.count});
      shape.first.push_back(i);
    }
  }

  void rank(std::span<RankedRange> ranges) const {
    if (vector_.floats != nullptr) return top_columns(vector_.floats + key_.offset(), ranges);
    top_columns(vector_.doubles + key_.offset(), ranges);
  }

  void rank_blocks() {
    for (std::size_t i = 0; i < ranges_.size(); ++i) ranges_[i].count = first_counts_[i];
    rank(ranges_);
    rest_bound_ = vector_.floats != nullptr ? key_.rest_bound(vector_.floats)
                                            : key_.rest_bound(vector_.doubles);
  }

  RUNEBOOK_NOINLINE void rank_further(RankedRange& range) {
    range.count = std::min(range.width, 2 * range.count + 2);
    if (range.top.size() < range.count) range.top.resize(range.count);
    rank({&range, 1});
    spent_ += std::size_t{range.count} * range.width / 256;
  }

  /// Puts a state's columns in `ones_` and returns the most that a row with them can add up to.
  Sum gather(const Shape& shape, const std::uint32_t* ranks) {
    Sum sum = rest_bound_;
    Column* ones = ones_.data();
    for (const Slot& slot : shape.ones) {
      const ColumnValue& picked = ranges_[slot.range].top[*ranks++];
      *ones++ = picked.column;
      sum.add(picked.value);
    }
    return sum;
  }

  /// With its share of the rounding error added, a value v counts as v + rounding * |v|. That rises
  /// with v, so the bound also holds for every state whose values are lower.
  [[nodiscard]] double bound(Sum sum, const Shape& shape) const {
    const double most = sum.value + rounding_ * sum.magnitude;
    const auto weight = static_cast<std::uint32_t>(shape.ones.size());
    return similarity_(most, weight + (most >= 0 ? key_.rest_least() : key_.rest_most()));
  }

  void push(double bound, std::uint32_t shape, std::span<const std::uint32_t> ranks,
            std::size_t movable) {
    queue_.push_back({bound, shape, static_cast<std::uint32_t>(movable), std::ssize(ranks_)});
    std::push_heap(queue_.begin(), queue_.end());
    for (const std::uint32_t each : ranks) ranks_.push_back(each);
    spent_ += ranks.size() / 16;
  }

  /// Offers the ids of a state, and queues the states one step worse that can still win.
  void visit(std::uint32_t shape_index, std::span<std::uint32_t> ranks, std::size_t movable,
             TopK<>& best) {
    const Shape& shape = shapes_[shape_index];
    const Sum sum = gather(shape, ranks.data());
    offer_ids(sum, ranks.size(), best);
    for (std::size_t i = 0; i < movable; ++i) {
      RankedRange& range = ranges_[shape.ones[i].range];
      const std::uint32_t next = ranks[i] + 1;
      if (next == (shape.ones[i].last_of_pick ? range.width : ranks[i + 1])) continue;
      if (next == range.count) rank_further(range);
      Sum next_sum{sum.value - range.top[next - 1].value, sum.magnitude};
      next_sum.add(range.top[next].value);
      const double next_bound = bound(next_sum, shape);
      if (next_bound < best.threshold()) continue;
      ++ranks[i];
      push(next_bound, shape_index, ranks, i + 1);
      --ranks[i];
    }
  }

  void offer_ids(Sum sum, std::size_t key_weight, TopK<>& best) {
    ++spent_;
    // Floats of like size add up exactly in a double, so in any order they give the row's own sum.
    const bool sum_is_exact =
        vector_.floats != nullptr && !key_.has_rest() && sum.smallest >= sum.magnitude * 0x1p-28;
    const Id size = code_.alphabet().size();
    for (std::uint64_t next = key_.invert({ones_.data(), key_weight}); next < size;
         next += key_.period()) {
      const auto id = static_cast<Id>(next);
      if (!candidates_.contains(id)) continue;
      if (sum_is_exact) {
        best.offer({similarity_(sum.value, static_cast<std::uint32_t>(key_weight)), id});
        continue;
      }
      if (key_.has_rest()) {
        code_.write({&id, 1}, index_row_.data());
        ++spent_;
      } else {
        index_row_from_key(key_weight);
      }
      const IndexRow index_row(index_row_.data());
      best.offer({similarity_(dot(index_row, vector_), index_row.weight()), id});
    }
  }

  /// Builds the index row by sorting the key's ones, which is quicker than generating the row.
  void index_row_from_key(std::size_t weight) {
    const std::span<const Column> ones(ones_.data(), weight);
    Column* const index_row = index_row_.data();
    index_row[0] = static_cast<Column>(weight);
    const Column offset = key_.offset();
    const bool sorted = std::is_sorted(ones.begin(), ones.end());
    for (std::size_t i = 0; i < weight; ++i) {
      std::size_t place = sorted ? i : 0;
      for (std::size_t j = 0; !sorted && j < weight; ++j) place += ones[j] < ones[i] ? 1 : 0;
      index_row[1 + place] = offset + ones[i];
    }
  }

  const BoundCode& code_;
  const Candidates& candidates_;
  const Similarity& similarity_;
  KeyLayout<> key_;
  double rounding_;  ///< A bound on the relative error of a sum, both ours and that of `dot`.
  std::vector<RankedRange> ranges_;  ///< The distinct column ranges of the picks.

  /// How many columns of each range are ranked at first.
  std::vector<std::uint32_t> first_counts_;
  std::vector<Shape> shapes_;

  Scores vector_;
  Sum rest_bound_;                      ///< The most that the blocks outside the key can add.
  std::size_t spent_ = 0;               ///< The work done for this vector, in states.
  std::size_t steps_ = 0;               ///< The states that all runs have taken from the queue.
  std::vector<State> queue_;            ///< A heap with the highest bound on top.
  std::vector<std::uint32_t> ranks_;    ///< The ranks of every queued state, back to back.
  std::vector<std::uint32_t> current_;  ///< The ranks of the state that is being visited.
  std::vector<Column> ones_;            ///< That state's columns, counted from the key's offset.
  std::vector<Column> index_row_;
};

}  // namespace runebook::detail
