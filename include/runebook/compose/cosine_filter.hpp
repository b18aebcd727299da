// Bounds the cosine of a query with every row, from a copy of the rows at a byte a cell.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "runebook/base/memory.hpp"
#include "runebook/compose/byte_dots.hpp"
#include "runebook/compose/dot.hpp"
#include "runebook/text/markers.hpp"

namespace runebook::detail {

/// A vector's direction as `step * (level - zero)`, which is `error` away from the true one.
class Rounded {
 public:
  static constexpr int zero = 128;

  /// `values` are finite. Levels stay within `most` of `zero`.
  void assign(std::span<const float> values, int most) {
    const std::size_t padded = (values.size() + run - 1) / run * run;
    values_.assign(values.begin(), values.end());
    values_.resize(padded);
    levels_.assign(padded, zero);
    step_ = error_ = 0;
    const double length = std::sqrt(exact_dot(values, values));
    if (length == 0) return;
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      const double unit = Set::magnitude(values.data(), values.size()) / static_cast<double>(most);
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

 private:
  static constexpr std::size_t run = 64;

  std::vector<float> values_;
  std::vector<std::uint8_t> levels_;
  float step_ = 0;
  float error_ = 0;
};

/// With unit vectors x and q rounded to within e and f, Cauchy-Schwarz puts the rounded product
/// within e + f (1 + e) of x . q. So a row that the filter passes over cannot be among the best.
class CosineFilter {
 public:
  struct Query {
    std::vector<Term> terms;
    std::int32_t bias = 0;  ///< What the rows' `Rounded::zero` adds to each product.
    float step = 0;
    float error = 0;
  };

  explicit CosineFilter(std::size_t columns)
      : quads_((columns + quad_columns - 1) / quad_columns) {}

  /// Makes room for `rows` in all, which saves growing step by step.
  void reserve(std::size_t rows) {
    const std::size_t tiles = (rows + tile_rows - 1) / tile_rows;
    if (tiles * quads_ > cells_.capacity()) {
      detail::reserve(cells_, std::max(tiles, 2 * scales_.size()), quads_);
    }
  }

  void set(std::size_t row, std::span<const float> values, Rounded& scratch) {
    const std::size_t tile = row / tile_rows;
    const std::size_t lane = row % tile_rows;
    if (tile >= scales_.size()) {
      reserve(row + 1);
      cells_.resize((tile + 1) * quads_);
      scales_.resize(tile + 1);
    }
    scratch.assign(values, 127);
    const std::uint8_t* from = scratch.quad(0);
    for (Quad& quad : std::span(&cells_[tile * quads_], quads_)) {
      std::memcpy(&quad.cells[lane * quad_columns], from, quad_columns);
      from += quad_columns;
    }
    scales_[tile].steps[lane] = scratch.step();
    scales_[tile].errors[lane] = scratch.error();
  }

  [[nodiscard]] Query prepare(std::span<const float> values, Rounded& scratch) const {
    scratch.assign(values, Term::most);
    Query query{{}, 0, scratch.step(), scratch.error()};
    for (std::uint32_t quad = 0; quad < quads_; ++quad) {
      Term term{quad, {}};
      for (std::size_t i = 0; i < quad_columns; ++i) {
        term.values[i] = static_cast<std::int8_t>(scratch.quad(quad)[i] - Rounded::zero);
        query.bias += term.values[i] * Rounded::zero;
      }
      query.terms.push_back(term);
    }
    // Past this point, sharing loads with other dense queries gains more than skipping zeros.
    const auto is_zero = [](const Term& term) { return term.values == Term{}.values; };
    const auto zeros = std::count_if(query.terms.begin(), query.terms.end(), is_zero);
    if (8 * static_cast<std::size_t>(zeros) > quads_) std::erase_if(query.terms, is_zero);
    return query;
  }

  /// Calls `search.consider(row, least, most)` for each of the first `rows` rows whose cosine with
  /// `search.query()` may reach `search.bar()`. A tile stays in cache for all the searches.
  template <class Search>
  void scan(std::size_t rows, std::span<Search> searches) const {
    std::vector<Search*> dense;
    std::vector<Search*> alone;
    for (Search& search : searches) {
      if (!search.done())
        (search.query().terms.size() == quads_ ? dense : alone).push_back(&search);
    }
    for (; dense.size() % group != 0; dense.pop_back()) alone.push_back(dense.back());
    for (std::size_t first = 0; first < rows; first += tile_rows) {
      const std::size_t count = std::min(tile_rows, rows - first);
      for (std::size_t i = 0; i < dense.size(); i += group) visit<group>(first, count, &dense[i]);
      for (Search* search : alone) visit<1>(first, count, &search);
    }
  }

 private:
  /// Covers the float rounding in the bounds themselves, which is under 1e-5.
  static constexpr float slack = 1e-4F;
  static constexpr std::size_t group = 4;

  struct Scales {
    std::array<float, tile_rows> steps;
    std::array<float, tile_rows> errors;
  };

  struct Bounds {
    std::array<float, tile_rows> middle;
    std::array<float, tile_rows> reach;
  };

  template <std::size_t N, class Search>
  void visit(std::size_t first, std::size_t count, Search* const* searches) const {
    const std::size_t tile = first / tile_rows;
    TermGroup<N> terms;
    for (std::size_t i = 0; i < N; ++i) terms[i] = searches[i]->query().terms;
    std::array<Bounds, N> bounds;
    std::array<bool, N> reached{};
    simd::dispatch([&](auto set) RUNEBOOK_INLINE {
      std::array<TileDots, N> dots;
      group_dots(set, &cells_[tile * quads_], terms, dots);
      for (std::size_t i = 0; i < N; ++i) {
        reached[i] =
            bound(dots[i], scales_[tile], searches[i]->query(), searches[i]->bar(), bounds[i]);
      }
    });
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t row = 0; reached[i] && row < count; ++row) {
        const float middle = bounds[i].middle[row];
        const float reach = bounds[i].reach[row];
        if (middle + reach < searches[i]->bar()) continue;
        searches[i]->consider(static_cast<Id>(first + row), middle - reach, middle + reach);
      }
    }
  }

  /// Whether any row of the tile may reach `bar`. If none does, `out` is left alone.
  RUNEBOOK_INLINE static bool bound(const TileDots& dots, const Scales& scales, const Query& query,
                                    float bar, Bounds& out) {
    Bounds bounds;  // A local cannot alias the inputs, which lets the loop be vectorised.
    int reaching = 0;
    for (std::size_t i = 0; i < tile_rows; ++i) {
      bounds.middle[i] = static_cast<float>(dots[i] - query.bias) * query.step * scales.steps[i];
      bounds.reach[i] = scales.errors[i] * (1 + query.error) + (query.error + slack);
      reaching += bounds.middle[i] + bounds.reach[i] >= bar ? 1 : 0;
    }
    if (reaching != 0) out = bounds;
    return reaching != 0;
  }

  std::size_t quads_;
  std::vector<Quad> cells_;
  std::vector<Scales> scales_;
};

}  // namespace runebook::detail
