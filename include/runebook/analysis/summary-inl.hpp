// The minimum Hamming distance of a codebook.
//
// The generators prove a lower bound for each gap between two ids. Only the gaps whose bound is
// under the closest pair found so far need checking, and a pair that meets the bound ends the work.
#pragma once

#include "runebook/analysis/summary.hpp"
#include "runebook/decode/ranking.hpp"

namespace runebook {

namespace detail {

inline std::uint32_t hamming(IndexRow a, IndexRow b) {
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

/// Returns the proved distance for each difference that two ids other than PAD can have.
inline std::vector<std::uint16_t> bounds_by_gap(const BoundCode& code) {
  std::vector<std::uint16_t> bounds(code.alphabet().size() - 1);
  const auto for_each_separation = [&](const auto& visit) {
    for (const BoundCode::BoundPart& part : code.parts()) {
      for (const Separation& s : part.facts.separations)
        visit(s, static_cast<std::uint16_t>(s.distance));
    }
  };
  for_each_separation([&](const Separation& s, std::uint16_t distance) {
    if (s.least_gap < bounds.size()) bounds[static_cast<std::size_t>(s.least_gap)] += distance;
  });
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  for_each_separation([&](const Separation& s, std::uint16_t distance) {
    for (std::uint64_t gap = s.period; gap < bounds.size(); gap += s.period)
      bounds[static_cast<std::size_t>(gap)] -= distance;
  });
  return bounds;
}

/// Finds the least distance of the pairs (a + i * step_a, b + i), for i below `count`.
class PairChecker {
 public:
  static constexpr Id run = 256;

  explicit PairChecker(const BoundCode& code)
      : code_(code), ids_(2 * run), index_rows_(ids_.size() * code.index_row_size()) {}

  std::uint32_t closest(Id a, Id step_a, Id b, Id count) {
    check_interrupt();
    for (Id i = 0; i < count; ++i) {
      ids_[2 * i] = a + i * step_a;
      ids_[2 * i + 1] = b + i;
    }
    code_.write({ids_.data(), 2 * std::size_t{count}}, index_rows_.data());
    std::uint32_t least = UINT32_MAX;
    for (std::size_t i = 0; i < count; ++i) {
      const Column* first = &index_rows_[2 * i * code_.index_row_size()];
      least = std::min(least, hamming(IndexRow(first), IndexRow(first + code_.index_row_size())));
    }
    return least;
  }

 private:
  const BoundCode& code_;
  std::vector<Id> ids_;
  std::vector<Column> index_rows_;
};

}  // namespace detail

RUNEBOOK_API Distance minimum_distance(const Codebook& book, std::size_t effort) {
  using detail::PairChecker;
  const std::vector<std::uint16_t> bounds = detail::bounds_by_gap(detail::code_of(book));
  std::uint32_t level = *std::min_element(bounds.begin() + 1, bounds.end());
  std::size_t pairs_left = effort / detail::code_of(book).index_row_size();
  PairChecker checker(detail::code_of(book));
  std::uint32_t closest = UINT32_MAX;

  // In a linear code, any one row shows the distance. The last id is used as it has all digits.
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

RUNEBOOK_API Summary summarize(const Codebook& book, Distance distance) {
  const std::uint32_t weight = book.max_weight();
  if (detail::code_of(book).constant_weight()) {
    return {book, distance, weight, weight, std::uint64_t{weight} * (book.size() - 1)};
  }
  Summary summary{book, distance, weight, 0, 0};
  const detail::Candidates all(detail::code_of(book), nullptr);
  all.for_each_run([&](std::span<const Id> ids, const Column* index_rows) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::uint32_t ones =
          detail::IndexRow(index_rows + i * detail::code_of(book).index_row_size()).weight();
      summary.min_weight = std::min(summary.min_weight, ones);
      summary.max_weight = std::max(summary.max_weight, ones);
      summary.ones += ones;
    }
  });
  return summary;
}

RUNEBOOK_API Summary summarize(const Codebook& book) {
  return summarize(book, minimum_distance(book));
}

}  // namespace runebook
