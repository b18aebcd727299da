// Keeps the tokens of a vocabulary with their counts and their index, and searches them.
#pragma once

#include <unordered_map>

#include "runebook/base/parallel.hpp"
#include "runebook/compose/word_index.hpp"
#include "runebook/compose/word_list.hpp"
#include "runebook/compose/word_search.hpp"

namespace runebook::detail {

class IndexedWords final : public WordList {
 public:
  explicit IndexedWords(TokenCoder coder) : coder_(std::move(coder)), index_(coder_.dimension) {}

  [[nodiscard]] std::unique_ptr<WordList> clone() const override {
    return std::make_unique<IndexedWords>(*this);
  }

  [[nodiscard]] const std::vector<std::string>& symbols() const override { return symbols_; }
  [[nodiscard]] double count(Id id) const override { return counts_.count(id); }

  [[nodiscard]] Id find(std::string_view token) const override {
    const auto found = ids_.find(token);
    return found == ids_.end() ? no_id : found->second;
  }

  void add(const std::vector<std::string>& tokens, const std::vector<double>& counts) override {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (is_within(counts[i], 0, limits::token_count)) continue;
      throw RowError(
          fmt::format("the count {} is not from 0 to {}", counts[i], limits::token_count), i);
    }
    const Id before = size();
    try {
      std::vector<Id> ids;
      ids.reserve(tokens.size());
      for (const std::string& token : tokens) ids.push_back(id_for(token));
      if (std::any_of(counts.begin(), counts.end(), is_positive)) counts_.make_room(size());
      index_from(before, ids);
      for (std::size_t i = 0; i < counts.size(); ++i) counts_.add(ids[i], counts[i]);
    } catch (...) {
      for (; size() > before; symbols_.pop_back()) ids_.erase(symbols_.back());
      index_.truncate(before);
      throw;
    }
  }

  [[nodiscard]] Matches nearest(std::size_t count, TokenAt token_at,
                                const SearchOptions& options) const override {
    return search(count, options, [&](std::size_t i, RowMaker& maker) {
      WordQuery query;
      token_at(i, [&](std::string_view token) { query = query_of(token, maker); });
      return query;
    });
  }

  [[nodiscard]] Matches decode(const InputRows& vectors,
                               const SearchOptions& options) const override {
    return search(vectors.rows, options, [&](std::size_t i, RowMaker&) {
      std::vector<double> scratch(vectors.columns);
      const double* values = vectors.doubles(i, scratch.data());
      return WordQuery::of_vector({values, values + vectors.columns}, i);
    });
  }

 private:
  /// So many queries share one pass over the rows.
  static constexpr std::size_t batch = 128;

  /// A shorter list is quick to search however close its rows are.
  static constexpr std::size_t least_to_sample = 4096;

  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  [[nodiscard]] Id size() const { return static_cast<Id>(symbols_.size()); }

  /// Returns the token's id, new or old.
  Id id_for(std::string_view token) {
    if (const Id known = find(token); known != no_id) return known;
    const auto id = static_cast<Id>(symbols_.size());
    if (id == no_id) fail<SizeError>("a vocabulary holds at most {} tokens", no_id);
    symbols_.emplace_back(token);
    try {
      ids_.emplace(symbols_.back(), id);
    } catch (...) {
      symbols_.pop_back();
      throw;
    }
    return id;
  }

  /// Indexes the ids from `first` up. Each time the list has doubled, it is searched for crowds of
  /// similar rows, and indexed anew if it has any. An error names a token by its place in `given`.
  void index_from(Id first, const std::vector<Id>& given) {
    RowMaker maker(coder_, symbols());
    const auto row_of = [&](Id id) {
      try {
        return maker.row(id);
      } catch (const TextError& error) {
        throw error.in_string(std::find(given.begin(), given.end(), id) - given.begin());
      }
    };
    const auto fill = [&](WordIndex& index, Id from) {
      index.reserve(size() - from);
      for (Id id = from; id < size(); ++id) index.add(id, row_of(id), maker.rounded());
    };
    const bool has_doubled = size() >= least_to_sample && std::bit_floor(size()) > first;
    const auto centres = WordIndex::find_centres(has_doubled ? sample(maker) : Sample());
    if (centres.empty()) return fill(index_, first);
    WordIndex centred(coder_.dimension, centres);
    fill(centred, 0);
    index_ = std::move(centred);
  }

  using Sample = std::vector<std::vector<float>>;

  /// Samples the list evenly, by taking one row from each of its equal slices.
  Sample sample(RowMaker& maker) const {
    const std::size_t slice = size() / WordIndex::sample_rows;
    Random random(0);
    Sample rows;
    for (std::size_t i = 0; i < WordIndex::sample_rows; ++i) {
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

  WordQuery query_of(std::string_view token, RowMaker& maker) const {
    const std::span<const float> row = maker.row(token);
    return {{row.begin(), maker.letters().empty() ? row.begin() : row.end()},
            maker.letters(),
            find(token)};
  }

  Matches search(std::size_t count, SearchOptions options,
                 FunctionRef<WordQuery(std::size_t, RowMaker&)> query_at) const {
    if (options.k == 0) fail<ConfigError>("k must be at least 1");
    if (is_nan(options.min_score)) fail<ConfigError>("the minimum score is NaN");
    if (!is_within(options.count_weight, 0, 10)) {
      fail<ConfigError>("the weight of counts must be from 0 to 10, not {}", options.count_weight);
    }

    options.k = std::min<std::size_t>(options.k, std::max<Id>(size(), 1));
    Matches matches(count);
    const std::size_t pieces = piece_count(options.threads, count, batch);
    for_each_piece(pieces, [&](std::size_t piece) {
      RowMaker maker(coder_, symbols());
      std::vector<WordSearch> searches;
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

  TokenCoder coder_;
  std::vector<std::string> symbols_;
  std::unordered_map<std::string, Id, Hash, std::equal_to<>> ids_;
  WordCounts counts_;
  WordIndex index_;
};

RUNEBOOK_API std::unique_ptr<WordList> make_word_list(const TokenCoder& coder) {
  return std::make_unique<IndexedWords>(coder);
}

}  // namespace runebook::detail
