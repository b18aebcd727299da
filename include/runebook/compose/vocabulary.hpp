// A compositional codebook: a list of tokens, their codes, and the search for the nearest.
#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runebook/base/parallel.hpp"
#include "runebook/compose/composer.hpp"
#include "runebook/compose/cosine_filter.hpp"
#include "runebook/compose/symbol_table.hpp"
#include "runebook/compose/word_search.hpp"

namespace runebook {

/// Tokens get ids from 0, in the order of their first appearance. Any number of threads may
/// search at once, while none appends.
///
///     const runebook::Vocabulary words{"receive", "recipe", "relieve"};
///     const runebook::Match best = words.nearest("receeve").at(0);
///     const std::string& word = words.int2symbol(best.id);
class Vocabulary {
 public:
  Vocabulary() : Vocabulary(Composer()) {}

  explicit Vocabulary(Composer composer)
      : composer_(std::move(composer)), filter_(composer_.dimension()) {}

  template <Tokens T>
  explicit Vocabulary(const T& tokens, Composer composer = {}) : Vocabulary(std::move(composer)) {
    append(tokens);
  }

  Vocabulary(std::initializer_list<std::string_view> tokens) : Vocabulary() { append(tokens); }

  [[nodiscard]] const Composer& composer() const { return composer_; }
  [[nodiscard]] Id size() const { return static_cast<Id>(symbols().size()); }
  [[nodiscard]] Column dimension() const { return composer_.dimension(); }
  /// The tokens as they were given, by id.
  [[nodiscard]] const std::vector<std::string>& symbols() const { return table_.symbols(); }

  /// The id of exactly these bytes, or `no_id`.
  [[nodiscard]] Id find(std::string_view token) const { return table_.find(token); }

  [[nodiscard]] Id symbol2int(std::string_view token) const {
    const Id id = find(token);
    if (id == no_id) throw TextError(excerpt(token) + " is not in the vocabulary", 0);
    return id;
  }

  [[nodiscard]] const std::string& int2symbol(Id id) const {
    if (id >= size()) {
      throw RowError(fmt::format("id {} is not in a vocabulary of {} tokens", id, size()), 0);
    }
    return symbols()[id];
  }

  /// The code of each token, by id. Computed on each call.
  [[nodiscard]] Matrix<float> matrix() const { return composer_.matrix(symbols()); }

  /// Returns the token's id, new or old. No other id or row changes.
  Id append(std::string_view token) {
    if (const Id id = find(token); id != no_id) return id;
    detail::RowMaker maker(composer_, symbols());
    filter_.set(size(), maker.row(token), maker.rounded());
    return table_.add(std::string(token));
  }

  /// Appends the tokens that are new. If one is bad, none is appended.
  template <Tokens T>
  void append(const T& given) {
    // The tokens may be views of this list's own strings, which move as it grows.
    std::vector<std::string> tokens(std::ranges::size(given));
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      detail::with_token(given, i, [&](std::string_view token) { tokens[i] = token; });
    }
    const Id before = size();
    detail::RowMaker maker(composer_, symbols());
    try {
      for (std::size_t i = 0; i < std::ranges::size(tokens); ++i) {
        detail::with_token(tokens, i, [&](std::string_view token) { table_.add(token); });
      }
      filter_.reserve(size());  // Only now is it known how many are repeats.
      for (std::size_t i = 0, next = before; next < size(); ++i) {
        detail::with_token(tokens, i, [&](std::string_view token) {
          if (token == symbols()[next]) filter_.set(next++, maker.row(token), maker.rounded());
        });
      }
    } catch (...) {
      table_.truncate(before);
      throw;
    }
  }

  /// The tokens with the highest cosine, best first; always exact. A token in the list finds itself
  /// first. Other ties go to the spelling closer to the query's before folding, then to the lower
  /// id. The empty token resembles nothing else.
  [[nodiscard]] std::vector<Match> nearest(std::string_view token,
                                           const SearchOptions& options = {}) const {
    return std::move(search(1, options, [&](std::size_t, detail::RowMaker& maker) {
      return query_of(token, maker);
    })[0]);
  }

  /// `nearest` for each token, and much quicker than a call for each.
  template <Tokens T>
  [[nodiscard]] std::vector<std::vector<Match>> nearest_each(
      const T& tokens, const SearchOptions& options = {}) const {
    return search(std::ranges::size(tokens), options, [&](std::size_t i, detail::RowMaker& maker) {
      detail::WordQuery query;
      detail::with_token(tokens, i,
                         [&](std::string_view token) { query = query_of(token, maker); });
      return query;
    });
  }

  /// The nearest tokens to each row, the lower id first on a tie. A row of zeros has none.
  template <class Derived>
  [[nodiscard]] std::vector<std::vector<Match>> decode(const Eigen::MatrixBase<Derived>& vectors,
                                                       const SearchOptions& options = {}) const {
    if (vectors.cols() != dimension()) {
      detail::fail<SizeError>("the vectors have {} columns, but a token's code has {}",
                              vectors.cols(), dimension());
    }
    const Eigen::Ref<const Matrix<float>> rows(vectors.template cast<float>());
    const auto count = static_cast<std::size_t>(rows.rows());
    return search(count, options, [&](std::size_t i, detail::RowMaker&) {
      const std::span values(rows.row(static_cast<Eigen::Index>(i)).data(), dimension());
      if (!std::isfinite(detail::exact_dot(values, values))) {
        throw RowError("it holds a NaN or an infinity", i);
      }
      return detail::WordQuery{values, {}, no_id};
    });
  }

 private:
  /// Queries that share one pass over the rows.
  static constexpr std::size_t batch = 128;

  detail::WordQuery query_of(std::string_view token, detail::RowMaker& maker) const {
    const std::span<const float> row = maker.row(token);
    return {token.empty() ? row.first(0) : row, maker.letters(), find(token)};
  }

  std::vector<std::vector<Match>> search(
      std::size_t count, SearchOptions options,
      const std::function<detail::WordQuery(std::size_t, detail::RowMaker&)>& query_at) const {
    if (options.k == 0) detail::fail<ConfigError>("k must be at least 1");
    if (std::isnan(options.min_score)) detail::fail<ConfigError>("the minimum score is NaN");
    options.k = std::min<std::size_t>(options.k, std::max<Id>(size(), 1));
    std::vector<std::vector<Match>> matches(count);
    const std::size_t pieces = detail::piece_count(options.threads, count, batch);
    detail::for_each_piece(pieces, [&](std::size_t piece) {
      detail::RowMaker maker(composer_, symbols());
      std::vector<detail::WordSearch> searches;
      const std::size_t end = count * (piece + 1) / pieces;
      for (std::size_t first = count * piece / pieces; first < end; first += batch) {
        searches.clear();
        for (std::size_t i = first; i < std::min(first + batch, end); ++i) {
          searches.emplace_back(filter_, maker, query_at(i, maker), options);
        }
        filter_.scan(size(), std::span(searches));
        for (std::size_t i = 0; i < searches.size(); ++i) matches[first + i] = searches[i].finish();
      }
    });
    return matches;
  }

  Composer composer_;
  detail::SymbolTable table_;
  detail::CosineFilter filter_;
};

}  // namespace runebook
