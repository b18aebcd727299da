// Bounds the cosine of a query with every row, from a copy of the rows at a byte a cell.
#pragma once

#include "runebook/base/interrupt.hpp"
#include "runebook/base/memory.hpp"
#include "runebook/compose/dot.hpp"
#include "runebook/compose/word_counts.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

using simd::Quad, simd::quad_columns, simd::Term, simd::tile_rows, simd::TileDots;

/// Quantises a unit vector, minus an optional centre, to bytes: each value is `step * (level -
/// zero)`. `length` is the norm of the true difference, and `error` that of the rounding error.
class Rounded {
 public:
  static constexpr int zero = 128;

  /// `values` are finite. Levels stay within `most` of `zero`.
  void assign(std::span<const float> values, std::span<const float> centre, int most) {
    const std::size_t padded = (values.size() + run - 1) / run * run;
    values_.assign(values.begin(), values.end());
    values_.resize(padded);
    levels_.assign(padded, zero);
    step_ = error_ = length_ = 0;
    along_centre_ = 0;
    double length = std::sqrt(exact_dot(values, values));
    if (length == 0) return;
    length_ = 1;
    if (!centre.empty()) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        values_[i] = static_cast<float>(opaque(values[i] / length) - centre[i]);
      }
      values = {values_.data(), values.size()};
      length = 1;
      length_ = static_cast<float>(std::sqrt(exact_dot(values, values)));
      along_centre_ = exact_dot(values, centre);
      if (length_ == 0) return;
    }
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      const double unit =
          simd::magnitude<Set>(values.data(), values.size()) / static_cast<double>(most);
      const double per_unit = 1 / unit;  // As a float, this overflows for a tiny vector.
      std::array<float, run> squares{};
      for (std::size_t at = 0; at < padded; at += run) {
        const float* from = &values_[at];
        std::array<std::uint8_t, run> levels;
        for (std::size_t i = 0; i < run; ++i) {
          const auto exact = static_cast<float>(from[i] * per_unit);
          const auto level = static_cast<int>(exact + (zero + 0.5F));
          const float lost = exact - static_cast<float>(level - zero);
          squares[i] += lost * lost;
          levels[i] = static_cast<std::uint8_t>(level);
        }
        std::memcpy(&levels_[at], levels.data(), run);
      }
      float total = 0;
      for (const float square : squares) total += square;
      step_ = static_cast<float>(unit / length);
      error_ = step_ * std::sqrt(total);
    });
  }

  [[nodiscard]] const std::uint8_t* quad(std::size_t i) const { return &levels_[i * quad_columns]; }
  [[nodiscard]] float step() const { return step_; }
  [[nodiscard]] float error() const { return error_; }
  [[nodiscard]] float length() const { return length_; }
  /// Returns the dot product of the difference with the centre.
  [[nodiscard]] double along_centre() const { return along_centre_; }

 private:
  static constexpr std::size_t run = 64;

  std::vector<float> values_;
  std::vector<std::uint8_t> levels_;
  float step_ = 0;
  float error_ = 0;
  float length_ = 0;
  double along_centre_ = 0;
};

/// For unit vectors c + x and c + q, the cosine is c.(c + q) + c.x + x.q. Only the last term needs
/// the rows. With x and q rounded to within e and f, Cauchy-Schwarz puts the rounded product within
/// e (|q| + f) + f |x| of it. So a row that the filter passes over cannot be among the best.
class CosineFilter {
 public:
  explicit CosineFilter(std::size_t columns, std::vector<float> centre = {})
      : quads_((columns + quad_columns - 1) / quad_columns), centre_(std::move(centre)) {}

  [[nodiscard]] std::span<const float> centre() const { return centre_; }

  void reserve(std::size_t more) {
    const std::size_t tiles = (ids_.size() + more + tile_rows - 1) / tile_rows;
    if (tiles * quads_ > cells_.capacity()) {
      detail::reserve(cells_, std::max(tiles, 2 * scales_.size()), quads_);
    }
  }

  void add(Id id, std::span<const float> values, Rounded& scratch) {
    const std::size_t tile = ids_.size() / tile_rows;
    const std::size_t lane = ids_.size() % tile_rows;
    if (tile >= scales_.size()) {
      reserve(1);
      cells_.resize((tile + 1) * quads_);
      scales_.resize(tile + 1);
    }
    scratch.assign(values, centre_, 127);
    const std::uint8_t* from = scratch.quad(0);
    for (Quad& quad : std::span(&cells_[tile * quads_], quads_)) {
      std::memcpy(&quad.cells[lane * quad_columns], from, quad_columns);
      from += quad_columns;
    }
    Scales& scales = scales_[tile];
    scales.steps[lane] = scratch.step();
    scales.errors[lane] = scratch.error();
    scales.lengths[lane] = scratch.length();
    scales.along_centre[lane] = static_cast<float>(scratch.along_centre());
    ids_.push_back(id);
  }

  void truncate(Id size) {
    ids_.erase(std::lower_bound(ids_.begin(), ids_.end(), size), ids_.end());
  }

  /// Calls `search.consider(id, least, most)` with the bounds of each cosine that, with the term
  /// for its count, may reach `search.threshold()`. A tile stays in cache for all the searches.
  template <class Search>
  void scan(std::span<Search> searches, const WordCounts& counts, Rounded& scratch) const {
    if (ids_.empty()) return;
    std::vector<Query<Search>> queries;
    for (Search& search : searches) {
      if (!search.done()) queries.push_back(prepare(search, scratch));
    }
    const auto is_dense = [&](const Query<Search>& query) { return query.terms.size() == quads_; };
    const auto dense = std::partition(queries.begin(), queries.end(), is_dense) - queries.begin();
    const std::size_t grouped = static_cast<std::size_t>(dense) / group * group;
    TileValues log_counts{};
    for (std::size_t first = 0; first < ids_.size(); first += tile_rows) {
      if (first % (64 * tile_rows) == 0) check_interrupt();
      for (std::size_t i = first; !counts.empty() && i < tile_end(first); ++i) {
        log_counts[i - first] = static_cast<float>(counts.log_ratio(ids_[i]) * (1 + 1e-6));
      }
      for (std::size_t i = 0; i < grouped; i += group) visit<group>(first, log_counts, &queries[i]);
      for (std::size_t i = grouped; i < queries.size(); ++i)
        visit<1>(first, log_counts, &queries[i]);
    }
  }

 private:
  /// These cover the float rounding in the bounds themselves, with room to spare: the
  /// first in proportion to |x| |q|, and the second in the query and in the final score.
  static constexpr float relative_slack = 1e-4F;
  static constexpr float absolute_slack = 1e-6F;
  /// This many dense queries share their loads of a tile.
  static constexpr std::size_t group = 4;

  using TileValues = std::array<float, tile_rows>;
  struct Scales {
    TileValues steps;
    TileValues errors;
    TileValues lengths;
    TileValues along_centre;
  };
  /// Each cosine, minus the query's `base`, lies within `reach` of `middle`.
  struct Bounds {
    TileValues middle;
    TileValues reach;
  };
  template <class Search>
  struct Query {
    Search* search;
    double base;  ///< The query's dot product with the centre.
    float count_weight;
    float step;
    float reach_per_error;
    float reach_per_length;
    std::int32_t bias = 0;  ///< The rows' `Rounded::zero` adds this to each product.
    std::vector<Term> terms{};

    [[nodiscard]] float threshold() const { return static_cast<float>(search->threshold() - base); }
  };

  [[nodiscard]] std::size_t tile_end(std::size_t first) const {
    return std::min(first + tile_rows, ids_.size());
  }

  template <class Search>
  Query<Search> prepare(Search& search, Rounded& scratch) const {
    scratch.assign(search.values(), centre_, Term::most);
    Query<Search> query{&search,
                        scratch.along_centre() + exact_dot(centre_, centre_),
                        static_cast<float>(search.count_weight()),
                        scratch.step(),
                        scratch.length() + scratch.error(),
                        scratch.error() + relative_slack * scratch.length()};
    for (std::uint32_t quad = 0; quad < quads_; ++quad) {
      Term term{quad, {}};
      for (std::size_t i = 0; i < quad_columns; ++i) {
        term.values[i] = static_cast<std::int8_t>(scratch.quad(quad)[i] - Rounded::zero);
        query.bias += term.values[i] * Rounded::zero;
      }
      query.terms.push_back(term);
    }
    // A query with few zeros gains more from sharing loads with others than from skipping zeros.
    const auto is_zero = [](const Term& term) { return term.values == Term{}.values; };
    const auto zeros = std::count_if(query.terms.begin(), query.terms.end(), is_zero);
    if (8 * static_cast<std::size_t>(zeros) > quads_) std::erase_if(query.terms, is_zero);
    return query;
  }

  template <std::size_t N, class Search>
  void visit(std::size_t first, const TileValues& log_counts, const Query<Search>* queries) const {
    const std::size_t tile = first / tile_rows;
    simd::TermGroup<N> terms;
    for (std::size_t i = 0; i < N; ++i) terms[i] = queries[i].terms;
    std::array<Bounds, N> bounds;
    std::array<bool, N> reached{};
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      std::array<TileDots, N> dots;
      Set::byte_dots(&cells_[tile * quads_], terms, dots);
      for (std::size_t i = 0; i < N; ++i) {
        reached[i] = bound(dots[i], scales_[tile], log_counts, queries[i], bounds[i]);
      }
    });
    for (std::size_t i = 0; i < N; ++i) {
      const Query<Search>& query = queries[i];
      for (std::size_t row = 0; reached[i] && first + row < tile_end(first); ++row) {
        const float middle = bounds[i].middle[row];
        const float reach = bounds[i].reach[row];
        if (middle + reach + query.count_weight * log_counts[row] < query.threshold()) continue;
        query.search->consider(ids_[first + row], query.base + middle - reach,
                               query.base + middle + reach);
      }
    }
  }

  /// Tests whether any row of the tile may reach the threshold. If none does, `out` is left alone.
  template <class Search>
  RUNEBOOK_INLINE static bool bound(const TileDots& dots, const Scales& scales,
                                    const TileValues& log_counts, const Query<Search>& query,
                                    Bounds& out) {
    Bounds bounds;  // A local cannot alias the inputs, which lets the loop be vectorised.
    const float threshold = query.threshold();
    int reaching = 0;
    for (std::size_t i = 0; i < tile_rows; ++i) {
      bounds.middle[i] = static_cast<float>(dots[i] - query.bias) * query.step * scales.steps[i] +
                         scales.along_centre[i];
      bounds.reach[i] = scales.errors[i] * query.reach_per_error +
                        scales.lengths[i] * query.reach_per_length + absolute_slack;
      reaching +=
          bounds.middle[i] + bounds.reach[i] + query.count_weight * log_counts[i] >= threshold ? 1
                                                                                               : 0;
    }
    if (reaching != 0) out = bounds;
    return reaching != 0;
  }

  std::size_t quads_;
  std::vector<float> centre_;  ///< The vector that rows are stored relative to, or empty.
  std::vector<Id> ids_;
  std::vector<Quad> cells_;
  std::vector<Scales> scales_;
};

}  // namespace runebook::detail
