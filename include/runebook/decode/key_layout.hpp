// Splits a code's blocks into the key, whose ones determine the id up to a multiple of its period,
// and the rest. `Key` in codes/structure.hpp explains shapes and picks.
#pragma once

#include "runebook/codes/bound_code.hpp"
#include "runebook/decode/top_columns.hpp"

namespace runebook::detail {

/// A sum, with the sum of its terms' magnitudes, which bounds its rounding error. If the terms are
/// floats and none is much smaller than that, there is no error at all.
struct Sum {
  double value = 0;
  double magnitude = 0;
  double smallest = std::numeric_limits<double>::max();  ///< The least magnitude of a term.

  void add(double term) {
    value += term;
    magnitude += std::abs(term);
    smallest = std::min(smallest, std::abs(term));
  }
};

RUNEBOOK_ON_DEMAND class KeyLayout {
 public:
  explicit KeyLayout(const BoundCode& code) {
    // A longer period leaves fewer ids for each state. Of equal periods, the fewest shapes win.
    for (const BoundCode::BoundPart& bound : code.parts()) {
      const Key& key = bound.facts.key;
      const Id period =
          static_cast<Id>(std::min<std::uint64_t>(key.period, code.alphabet().size()));
      if (key.shapes.empty() || period < period_) continue;
      if (period == period_ && part_ != nullptr && key.shapes.size() >= shapes().size()) continue;
      part_ = &bound;
      period_ = period;
    }
    if (part_ == nullptr) return;
    for (const Block& block : code.blocks()) {
      if (in_key(block)) continue;
      rest_.push_back({block.offset, block.width, std::min(block.max_ones, limits::weight),
                       /*only_largest=*/block.max_ones == 1});
      rest_required_.push_back(block.min_ones);
      rest_least_ += block.min_ones;
      rest_most_ += block.max_ones;
    }
  }

  /// User-defined generators, `cycle` and `length` have no key.
  [[nodiscard]] bool exists() const { return part_ != nullptr; }
  /// Returns the column from which the picks' offsets count.
  [[nodiscard]] Column offset() const { return part_->placement.offset; }
  [[nodiscard]] const std::vector<std::vector<Pick>>& shapes() const {
    return part_->facts.key.shapes;
  }
  /// Ids that are this far apart have the same key.
  [[nodiscard]] Id period() const { return period_; }
  /// Returns the lowest id with these ones in its key, or at least `no_id` if there is none.
  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    return part_->part->invert(ones);
  }

  [[nodiscard]] bool has_rest() const { return !rest_.empty(); }
  [[nodiscard]] std::uint32_t rest_least() const { return rest_least_; }
  [[nodiscard]] std::uint32_t rest_most() const { return rest_most_; }

  /// Returns the most that the blocks outside the key can add to a row's dot product.
  template <class Float>
  Sum rest_bound(const Float* vector) {
    Sum bound;
    if (!has_rest()) return bound;
    top_columns(vector, std::span(rest_));
    const std::uint32_t* required = rest_required_.data();
    for (const RankedRange& range : rest_) {
      for (std::uint32_t i = 0; i < range.count && (i < *required || range.top[i].value > 0); ++i) {
        bound.add(range.top[i].value);
      }
      ++required;
    }
    return bound;
  }

 private:
  [[nodiscard]] bool in_key(const Block& block) const {
    // An optional block of this part that no pick touches is absent from every row.
    const bool of_part =
        block.offset >= offset() && block.offset <= part_->placement.blocks.back().offset;
    if (of_part && block.may_be_absent()) return true;
    for (const std::vector<Pick>& shape : shapes()) {
      for (const Pick& pick : shape) {
        // A pick before the block wraps around to a large difference.
        if (offset() + pick.offset - block.offset < block.width) return true;
      }
    }
    return false;
  }

  const BoundCode::BoundPart* part_ = nullptr;
  Id period_ = 0;
  std::vector<RankedRange> rest_;             ///< The blocks outside the key.
  std::vector<std::uint32_t> rest_required_;  ///< The least number of ones in each of those.
  std::uint32_t rest_least_ = 0;  ///< The least and the most ones in all of them together.
  std::uint32_t rest_most_ = 0;
};

}  // namespace runebook::detail
