// Groups the rows of a vocabulary so that the filter can tell them apart.
//
// Tokens with a long common part, such as URLs, have nearly the same row, and a byte a cell is too
// coarse for their differences. Such rows are stored as their difference from a nearby centre,
// whose rounding error is smaller in proportion. An ordinary word list needs no centres.
#pragma once

#include "runebook/compose/cosine_filter.hpp"
#include "runebook/compose/dot.hpp"

namespace runebook::detail {

class WordIndex {
 public:
  /// How many rows `find_centres` should be given.
  static constexpr std::size_t sample_rows = 256;

  explicit WordIndex(std::size_t columns, const std::vector<std::vector<float>>& centres = {}) {
    filters_.emplace_back(columns);
    for (const std::vector<float>& centre : centres) filters_.emplace_back(columns, centre);
  }

  /// Picks the rows of a sample that have a close neighbour and no centre about as close. Any group
  /// that is large enough to slow a search is likely to show in the sample.
  static std::vector<std::vector<float>> find_centres(std::vector<std::vector<float>> sample) {
    for (std::vector<float>& row : sample) {
      const double length = std::sqrt(exact_dot(row, row));
      for (float& value : row) value = length == 0 ? 0 : static_cast<float>(value / length);
    }
    std::vector<std::vector<float>> centres;
    for (std::size_t i = 0; i < sample.size() && centres.size() < most_centres; ++i) {
      const auto gap_to = [&](std::span<const std::vector<float>> rows) {
        double gap = 1;
        for (const auto& row : rows) gap = std::min(gap, 1 - exact_dot(sample[i], row));
        return std::max(gap, 1e-6);
      };
      const double gap = gap_to(std::span(sample).subspan(i + 1));
      if (gap < crowded_gap && gap_to(centres) > 8 * gap) centres.push_back(sample[i]);
    }
    return centres;
  }

  /// Makes room for more rows, which saves growing step by step.
  void reserve(std::size_t more) {
    if (filters_.size() == 1) filters_[0].reserve(more);
  }

  /// Ids must be added in ascending order.
  void add(Id id, std::span<const float> row, Rounded& scratch) {
    CosineFilter* nearest = filters_.data();
    double best = filters_.size() == 1 ? 0 : (1 - 4 * crowded_gap) * std::sqrt(exact_dot(row, row));
    for (CosineFilter& filter : std::span(filters_).subspan(1)) {
      const double product = exact_dot(row, filter.centre());
      if (product <= best) continue;
      best = product;
      nearest = &filter;
    }
    nearest->add(id, row, scratch);
  }

  /// Forgets the ids from `size` up.
  void truncate(Id size) {
    for (CosineFilter& filter : filters_) filter.truncate(size);
  }

  template <class Search>
  void scan(std::span<Search> searches, const WordCounts& counts, Rounded& scratch) const {
    for (const CosineFilter& filter : filters_) filter.scan(searches, counts, scratch);
  }

 private:
  static constexpr std::size_t most_centres = 64;
  /// Rows whose cosine is within this of 1 are too close for the plain filter.
  static constexpr double crowded_gap = 0.05;

  std::vector<CosineFilter> filters_;  ///< The first has no centre.
};

}  // namespace runebook::detail
