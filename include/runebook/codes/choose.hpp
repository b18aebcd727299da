#pragma once

#include "runebook/codes/parameters.hpp"
#include "runebook/codes/structure.hpp"

namespace runebook {

/// `choose:N,k`: the id-th k-subset of N columns, in lexicographic order.
///
///     const runebook::Codebook book{runebook::Alphabet::utf8(1), runebook::Choose{17, 2}};
///
/// Counted back from the last subset, a rank is a sum of one binomial for each one: the j-th from
/// the right, lying s columns left of its rightmost place, adds C(s + j - 1, j).
class Choose {
 public:
  template <class... Arguments>
  requires Parameters<Arguments...>
  explicit Choose(const Arguments&... n_and_k) : parameters_(n_and_k...) { tabulate(); }

  [[nodiscard]] std::vector<Block> blocks() const { return {Block::k_hot(n(), k())}; }

  void ones(Id id, OnesLike auto& row) const {
    place_ones(std::array{id}, [&](std::uint32_t, std::size_t, Column column) { row.add(column); });
  }

  /// Calls `set(one, i, column)` for each one of each id. It takes one level for all ids before the
  /// next, so that their searches overlap.
  template <std::size_t Count, class Set>
  void place_ones(const std::array<Id, Count>& ids, const Set& set) const {
    const std::uint64_t count = count_;
    const Column last = n() - 1;
    std::array<std::uint64_t, Count> ranks;
    for (std::size_t i = 0; i < Count; ++i)
      ranks[i] = count - 1 - (ids[i] < count ? ids[i] : ids[i] % static_cast<Id>(count));
    auto left = static_cast<std::uint32_t>(levels_.size());
    std::uint32_t one = 0;
    for (const std::uint32_t fixed = k() - left - 1; one < fixed; ++one) {
      for (std::size_t i = 0; i < Count; ++i) set(one, i, one);
    }
    for (; left != 0; --left, ++one) {
      const std::uint64_t* const binomials = levels_[left - 1].binomials.data();
      const std::uint32_t* const guide = levels_[left - 1].guide.data();
      const unsigned guide_shift = levels_[left - 1].guide_shift;
      for (std::size_t i = 0; i < Count; ++i) {
        std::size_t shift = guide[ranks[i] >> guide_shift];
        while (binomials[shift + 1] <= ranks[i]) ++shift;
        ranks[i] -= binomials[shift];
        set(one, i, last - left - static_cast<Column>(shift));
      }
    }
    for (std::size_t i = 0; i < Count; ++i) set(one, i, last - static_cast<Column>(ranks[i]));
  }

  /// Writes the next id's row if it differs from `before` only in its last one. The columns of
  /// `before` count from `offset`.
  bool follow(const Column* before, Column offset, OnesLike auto& row) const {
    const std::uint32_t last = k() - 1;
    if (before[last] - offset == n() - 1) return false;
    for (std::uint32_t i = 0; i < last; ++i) row.add(before[i] - offset);
    row.add(before[last] - offset + 1);
    return true;
  }

  [[nodiscard]] std::uint64_t period() const {
    return count_ < limits::capacity ? count_ : complete;
  }

  [[nodiscard]] std::string line() const { return parameters_.line("choose"); }

  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    std::uint64_t rank = 0;
    for (const Column column : ones) {
      std::uint32_t j = 0;
      for (const Column other : ones) j += other >= column ? 1 : 0;
      const std::uint32_t shift = n() - j - column;
      if (j <= levels_.size() + 1) {
        rank += j == 1 ? shift : levels_[j - 2].binomials[shift];
      } else if (column != k() - j) {
        return no_id;
      }
    }
    return count_ - 1 - rank;
  }

 private:
  friend class detail::PartOf<Choose>;

  void describe(detail::PartFacts& facts) const {
    facts.pattern = detail::Pattern::subsets;
    facts.add_shapes(n(), k(), k());
    facts.key.period = period();
    facts.add_separation({2, period()});
  }

  struct Level {
    std::vector<std::uint64_t> binomials;  ///< binomials[s] = C(s + j - 1, j), for the j-th one.
    std::vector<std::uint32_t> guide;      ///< A rank's top bits index a shift to search from.
    unsigned guide_shift = 0;
  };

  [[nodiscard]] std::uint32_t n() const { return parameters_.get()[0]; }
  [[nodiscard]] std::uint32_t k() const { return parameters_.get()[1]; }

  RUNEBOOK_NOINLINE void tabulate() {
    parameters_.check("choose:N,k", 2);
    if (k() > n()) detail::fail<ConfigError>("{} is impossible: k is more than N", line());
    if (k() > limits::weight) {
      detail::fail<ConfigError>("{} is past the limit of {} ones a row", line(), limits::weight);
    }
    // With enough ones on the right to number every id, those on the left never move.
    count_ = n() - k() + 1;
    while (levels_.size() + 1 < k() && count_ < limits::capacity) add_level();
  }

  RUNEBOOK_COLD void add_level() {
    const std::size_t places = n() - k() + 1;
    Level level;
    level.binomials.resize(places + 1);
    for (std::size_t s = 1; s <= places; ++s) {
      level.binomials[s] =
          level.binomials[s - 1] + (levels_.empty() ? s : levels_.back().binomials[s]);
    }
    count_ = level.binomials.back();
    while (count_ >> level.guide_shift > std::min<std::size_t>(128 * places, 4096)) {
      ++level.guide_shift;
    }
    std::uint32_t shift = 0;
    for (std::uint64_t rank = 0; rank < count_; rank += std::uint64_t{1} << level.guide_shift) {
      while (level.binomials[shift + 1] <= rank) ++shift;
      level.guide.push_back(shift);
    }
    levels_.push_back(std::move(level));
  }

  detail::ParameterList parameters_;
  std::vector<Level> levels_;  ///< levels_[j - 2] serves the j-th one from the right.
  std::uint64_t count_ = 0;    ///< The number of ways to place the ones that move.
};

}  // namespace runebook
