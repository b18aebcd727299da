// A vocabulary is a list of tokens that can be searched for the nearest spelling.
#pragma once

#include <Eigen/Core>

#include "runebook/base/parallel.hpp"
#include "runebook/compose/composer.hpp"
#include "runebook/compose/symbol_table.hpp"
#include "runebook/compose/word_index.hpp"
#include "runebook/compose/word_search.hpp"

namespace runebook {

/// A vector, array or span of numbers.
template <class T>
concept TokenCounts =
    std::ranges::sized_range<const T> && std::is_arithmetic_v<std::ranges::range_value_t<T>>;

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
      : composer_(std::move(composer)), index_(composer_.dimension()) {}

  template <Tokens T>
  explicit Vocabulary(const T& tokens, Composer composer = {}) : Vocabulary(std::move(composer)) {
    append(tokens);
  }

  template <Tokens T, TokenCounts C>
  Vocabulary(const T& tokens, const C& counts, Composer composer = {})
      : Vocabulary(std::move(composer)) {
    append(tokens, counts);
  }
  Vocabulary(std::initializer_list<TextView> tokens) : Vocabulary() { append(tokens); }

  [[nodiscard]] const Composer& composer() const& { return composer_; }
  [[nodiscard]] Composer composer() const&& { return composer_; }
  [[nodiscard]] Id size() const { return static_cast<Id>(symbols().size()); }
  [[nodiscard]] Column dimension() const { return composer_.dimension(); }
  /// Returns the tokens as they were given, indexed by id.
  [[nodiscard]] const std::vector<std::string>& symbols() const& { return table_.symbols(); }
  [[nodiscard]] std::vector<std::string> symbols() const&& { return symbols(); }

  /// Returns the id of exactly these characters, or `no_id`.
  [[nodiscard]] Id find(TextView token) const {
    return detail::with_utf8(token, [&](std::string_view bytes) { return table_.find(bytes); });
  }

  [[nodiscard]] Id symbol2int(TextView token) const {
    return detail::with_utf8(token, [&](std::string_view bytes) {
      const Id id = table_.find(bytes);
      if (id == no_id) throw TextError(excerpt(bytes) + " is not in the vocabulary", 0);
      return id;
    });
  }

  [[nodiscard]] const std::string& int2symbol(Id id) const& {
    if (id >= size()) {
      throw RowError(fmt::format("id {} is not in a vocabulary of {} tokens", id, size()), 0);
    }
    return symbols()[id];
  }

  [[nodiscard]] std::string int2symbol(Id id) const&& { return int2symbol(id); }
  /// Returns the sum of the counts that a token was given, or 0.
  [[nodiscard]] double count(Id id) const { return counts_.count(id); }

  /// Computes the code of each token, with a row for each id.
  [[nodiscard]] Matrix<float> matrix() const { return composer_.matrix(symbols()); }

  /// Returns the token's id, new or old. No other id or row changes.
  Id append(TextView token, double count = 0) {
    return detail::with_utf8(token, [&](std::string_view bytes) {
      const std::vector<std::string> own = {std::string(bytes)};
      try {
        add(own, {count});
      } catch (const TextError& error) {
        throw error.in_string(std::nullopt);
      }
      return table_.find(own[0]);
    });
  }

  /// Appends the tokens that are new. If one is bad, none is appended.
  template <Tokens T>
  void append(const T& tokens) {
    add_copies(tokens, {});
  }

  /// Appends tokens with how often each occurs, which makes searches prefer the common ones. The
  /// counts of a repeated token add up. They may be fractions, since only their ratios matter.
  template <Tokens T, TokenCounts C>
  void append(const T& tokens, const C& counts) {
    if (std::ranges::size(counts) != std::ranges::size(tokens)) {
      detail::fail<SizeError>("there are {} counts for {} tokens", std::ranges::size(counts),
                              std::ranges::size(tokens));
    }
    add_copies(tokens, std::vector<double>(std::ranges::begin(counts), std::ranges::end(counts)));
  }

  /// Finds the tokens with the highest cosine, weighted by their counts, exactly and best first. A
  /// token in the list finds itself first. Other ties go to the spelling closer to the query's
  /// before case folding, then to the lower id. The empty token resembles nothing else.
  [[nodiscard]] std::vector<Match> nearest(TextView token,
                                           const SearchOptions& options = {}) const {
    return std::move(search(1, options, [&](std::size_t, detail::RowMaker& maker) {
      return detail::with_utf8(token,
                               [&](std::string_view bytes) { return query_of(bytes, maker); });
    })[0]);
  }

  /// Gives the results of `nearest` for each token, much more quickly than a call for each.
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

  /// Finds the nearest tokens to each row, the lower id first on a tie. A row of zeros has none.
  template <class Derived>
  [[nodiscard]] std::vector<std::vector<Match>> decode(const Eigen::MatrixBase<Derived>& vectors,
                                                       const SearchOptions& options = {}) const {
    if (std::cmp_not_equal(vectors.cols(), dimension())) {
      detail::fail<SizeError>("the vectors have {} columns, but a token's code has {}",
                              vectors.cols(), dimension());
    }
    const detail::StridedRows rows(vectors);
    return search(rows.rows(), options, [&](std::size_t i, detail::RowMaker&) {
      std::vector<double> scratch(dimension());
      const double* values = rows.row(i, scratch.data());
      return detail::WordQuery::of_vector({values, values + dimension()}, i);
    });
  }

 private:
  /// So many queries share one pass over the rows.
  static constexpr std::size_t batch = 128;

  /// A shorter list is quick to search however close its rows are.
  static constexpr std::size_t least_to_sample = 4096;

  /// The tokens may be views of this list's own strings, which move as it grows.
  template <Tokens T>
  void add_copies(const T& tokens, const std::vector<double>& counts) {
    std::vector<std::string> copies(std::ranges::size(tokens));
    for (std::size_t i = 0; i < copies.size(); ++i) {
      detail::with_token(tokens, i, [&](std::string_view token) { copies[i] = token; });
    }
    try {
      add(copies, counts);
    } catch (const TextError& error) {
      // This gives the offset in the code units of the caller's token.
      detail::with_token(tokens, error.string().value(), [&](std::string_view) { throw error; });
    }
  }

  void add(const std::vector<std::string>& tokens, const std::vector<double>& counts) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (detail::is_within(counts[i], 0, limits::token_count)) continue;
      throw RowError(
          fmt::format("the count {} is not from 0 to {}", counts[i], limits::token_count), i);
    }
    const Id before = size();
    try {
      std::vector<Id> ids;
      ids.reserve(tokens.size());
      for (const std::string& token : tokens) ids.push_back(table_.add(token));
      if (std::any_of(counts.begin(), counts.end(), detail::is_positive)) counts_.make_room(size());
      index_from(before, ids);
      for (std::size_t i = 0; i < counts.size(); ++i) counts_.add(ids[i], counts[i]);
    } catch (...) {
      table_.truncate(before);
      index_.truncate(before);
      throw;
    }
  }

  /// Indexes the ids from `first` up. Each time the list has doubled, it is searched for crowds of
  /// similar rows, and indexed anew if it has any. An error names a token by its place in `given`.
  void index_from(Id first, const std::vector<Id>& given) {
    detail::RowMaker maker(composer_, symbols());
    const auto row_of = [&](Id id) {
      try {
        return maker.row(id);
      } catch (const TextError& error) {
        throw error.in_string(std::find(given.begin(), given.end(), id) - given.begin());
      }
    };
    const auto fill = [&](detail::WordIndex& index, Id from) {
      index.reserve(size() - from);
      for (Id id = from; id < size(); ++id) index.add(id, row_of(id), maker.rounded());
    };
    const bool has_doubled = size() >= least_to_sample && std::bit_floor(size()) > first;
    const auto centres = detail::WordIndex::find_centres(has_doubled ? sample(maker) : Sample());
    if (centres.empty()) return fill(index_, first);
    detail::WordIndex centred(dimension(), centres);
    fill(centred, 0);
    index_ = std::move(centred);
  }

  using Sample = std::vector<std::vector<float>>;

  /// Samples the list evenly, by taking one row from each of its equal slices.
  Sample sample(detail::RowMaker& maker) const {
    const std::size_t slice = size() / detail::WordIndex::sample_rows;
    Random random(0);
    Sample rows;
    for (std::size_t i = 0; i < detail::WordIndex::sample_rows; ++i) {
      try {
        const std::span<const float> row =
            maker.row(static_cast<Id>(i * slice + random.below(slice)));
        rows.emplace_back(row.begin(), row.end());
      } catch (const TextError&) {
        return {};  // Indexing will report the first bad token.
      }
    }
    return rows;
  }

  detail::WordQuery query_of(std::string_view token, detail::RowMaker& maker) const {
    const std::span<const float> row = maker.row(token);
    return {{row.begin(), maker.letters().empty() ? row.begin() : row.end()},
            maker.letters(),
            find(token)};
  }

  std::vector<std::vector<Match>> search(
      std::size_t count, SearchOptions options,
      const std::function<detail::WordQuery(std::size_t, detail::RowMaker&)>& query_at) const {
    if (options.k == 0) detail::fail<ConfigError>("k must be at least 1");
    if (detail::is_nan(options.min_score)) detail::fail<ConfigError>("the minimum score is NaN");
    if (!detail::is_within(options.count_weight, 0, 10)) {
      detail::fail<ConfigError>("the weight of counts must be from 0 to 10, not {}",
                                options.count_weight);
    }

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
          searches.emplace_back(maker, query_at(i, maker), counts_, options);
        }
        index_.scan(std::span(searches), counts_, maker.rounded());
        for (std::size_t i = 0; i < searches.size(); ++i) matches[first + i] = searches[i].finish();
      }
    });
    return matches;
  }

  Composer composer_;
  detail::SymbolTable table_;
  detail::WordCounts counts_;
  detail::WordIndex index_;
};

}  // namespace runebook
