// The minimum Hamming distance of a codebook.
//
// The generators prove a lower bound for each gap between two ids. Only the gaps whose bound is
// under the closest pair found so far need checking, and a pair that meets the bound ends the work.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "runebook/codebook.hpp"

namespace runebook {

struct Distance {
  std::uint32_t bits;  ///< No two rows other than PAD differ in fewer columns.
  bool exact;          ///< Two rows differ in just so many. Otherwise `bits` is a lower bound.
};

namespace detail {

inline std::uint32_t hamming(Record a, Record b) {
  std::uint32_t shared = 0;
  for (const Column *x = a.begin(), *y = b.begin(); x != a.end() && y != b.end();) {
    const Column left = *x;
    const Column right = *y;
    shared += left == right ? 1 : 0;
    x += left <= right ? 1 : 0;
    y += right <= left ? 1 : 0;
  }
  return a.weight() + b.weight() - 2 * shared;
}

/// For each gap that two ids other than PAD can have, the distance that is proved for it.
inline std::vector<std::uint16_t> bounds_by_gap(const BoundCode& code) {
  std::vector<std::uint16_t> bounds(code.alphabet().size() - 1);
  const auto for_each_separation = [&](const auto& visit) {
    for (const BoundCode::BoundPart& part : code.parts()) {
      for (const Separation& s : part.facts.separations)
        visit(s, static_cast<std::uint16_t>(s.distance));
    }
  };
  for_each_separation([&](const Separation& s, std::uint16_t distance) {
    if (s.least_gap < bounds.size()) bounds[s.least_gap] += distance;
  });
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  for_each_separation([&](const Separation& s, std::uint16_t distance) {
    for (std::uint64_t gap = s.period; gap < bounds.size(); gap += s.period)
      bounds[gap] -= distance;
  });
  return bounds;
}

/// The least distance of the pairs (a + i * step_a, b + i), for i below `count`.
class PairChecker {
 public:
  static constexpr Id run = 256;

  explicit PairChecker(const BoundCode& code)
      : code_(code), ids_(2 * run), records_(ids_.size() * code.record_size()) {}

  std::uint32_t closest(Id a, Id step_a, Id b, Id count) {
    for (Id i = 0; i < count; ++i) {
      ids_[2 * i] = a + i * step_a;
      ids_[2 * i + 1] = b + i;
    }
    code_.write({ids_.data(), 2 * std::size_t{count}}, records_.data());
    std::uint32_t least = UINT32_MAX;
    for (std::size_t i = 0; i < count; ++i) {
      const Column* first = &records_[2 * i * code_.record_size()];
      least = std::min(least, hamming(Record(first), Record(first + code_.record_size())));
    }
    return least;
  }

 private:
  const BoundCode& code_;
  std::vector<Id> ids_;
  std::vector<Column> records_;
};

}  // namespace detail

/// `effort` is about the most ones to look at; the default is enough for every preset to be exact.
inline Distance minimum_distance(const Codebook& book, std::size_t effort = 60'000'000) {
  using detail::PairChecker;
  const std::vector<std::uint16_t> bounds = detail::bounds_by_gap(book.code());
  std::uint32_t level = *std::min_element(bounds.begin() + 1, bounds.end());
  std::size_t pairs_left = effort / book.code().record_size();
  PairChecker checker(book.code());
  std::uint32_t closest = UINT32_MAX;

  // A linear code shows its distance from any one row, and the last id has every digit in play.
  const Id last = book.size() - 1;
  const auto probes = static_cast<Id>(std::min<std::size_t>({last, pairs_left / 2, 65536}));
  for (Id id = 1; id < probes && closest > level; id += PairChecker::run) {
    closest =
        std::min(closest, checker.closest(last, 0, id, std::min(PairChecker::run, last - id)));
  }
  for (; closest > level; ++level) {
    for (Id gap = 1; gap < bounds.size() && closest > level; ++gap) {
      if (bounds[gap] != level) continue;
      for (Id id = 1; id + gap <= last && closest > level; id += PairChecker::run) {
        const Id count = std::min(PairChecker::run, last - gap - id + 1);
        if (pairs_left < count) return {level, false};
        pairs_left -= count;
        closest = std::min(closest, checker.closest(id, 1, id + gap, count));
      }
    }
  }
  return {closest, true};
}

}  // namespace runebook
