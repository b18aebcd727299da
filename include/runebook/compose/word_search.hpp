// Finds the exact best matches of one query among the rows that the filter lets through.
#pragma once

#include "runebook/base/top_k.hpp"
#include "runebook/compose/cosine_filter.hpp"
#include "runebook/compose/search.hpp"
#include "runebook/compose/token_coder-inl.hpp"

namespace runebook::detail {

/// Computes a token's row again when it is needed. That is about as quick as fetching it from
/// memory, and saves four bytes a cell. Each thread needs its own.
class RowMaker {
 public:
  RowMaker(const TokenCoder& coder, const std::vector<std::string>& symbols)
      : writer_(coder), symbols_(symbols), row_(coder.dimension) {}

  std::span<const float> row(std::string_view token) {
    if (++rows_made_ % 64 == 0) check_interrupt();
    writer_.write(token, row_);
    return row_;
  }
  std::span<const float> row(Id id) { return row(symbols_[id]); }

  /// Returns the sorted characters of the last row's token, before case folding.
  [[nodiscard]] std::u32string letters() const {
    std::u32string sorted(writer_.form().written());
    std::sort(sorted.begin(), sorted.end());
    return sorted;
  }

  Rounded& rounded() { return rounded_; }

 private:
  TokenWriter writer_;
  const std::vector<std::string>& symbols_;
  std::vector<float> row_;
  Rounded rounded_;
  std::size_t rows_made_ = 0;
};

struct WordQuery {
  std::vector<float> values;
  /// A token has its `RowMaker::letters`, which break ties, and its own id if it is in the list.
  std::u32string letters{};
  Id own = no_id;
  /// A vector has the exact numbers that `values` are rounded from.
  std::vector<double> exact{};

  /// Scales a vector by a power of two, so that it fits floats and its squares fit doubles.
  static WordQuery of_vector(std::vector<double> exact, std::size_t row) {
    const double largest = simd::magnitude(exact.data(), exact.size());
    if (!is_finite(largest)) throw RowError("it holds a NaN or an infinity", row);
    const int exponent = largest == 0 ? 0 : std::max(std::ilogb(largest), -990);
    const double scale = std::ldexp(1.0, 16 - exponent);
    for (double& value : exact) value *= scale;
    return {{exact.begin(), exact.end()}, {}, no_id, std::move(exact)};
  }
};

class WordSearch {
 public:
  /// `options.k` is at least 1.
  WordSearch(RowMaker& maker, WordQuery query, const WordCounts& counts,
             const SearchOptions& options)
      : maker_(maker),
        query_(std::move(query)),
        counts_(counts),
        count_weight_(options.count_weight /
                      static_cast<double>(query_.exact.empty()
                                              ? std::max<std::size_t>(query_.letters.size(), 3)
                                              : 8)),
        k_(options.k),
        min_score_(options.min_score),
        threshold_(options.min_score),
        squares_(exact_dot(query_.values, query_.values)),
        lower_bounds_(k_),
        best_(k_) {
    if (query_.own != no_id) keep({{query_.own, 1}, largest_score, 0});
  }

  [[nodiscard]] bool done() const { return squares_ == 0 || (query_.own != no_id && k_ == 1); }
  [[nodiscard]] std::span<const float> values() const { return query_.values; }
  [[nodiscard]] double count_weight() const { return count_weight_; }
  /// No row with a lower combined score can be in the answer.
  [[nodiscard]] double threshold() const { return threshold_; }

  /// Scoring is put off, since the bounds of later rows rule out most of the earlier ones.
  void consider(Id id, double least, double most) {
    if (most < min_score_) return;
    const double bonus = count_weight_ * counts_.log_ratio(id);
    if (least >= min_score_) lower_bounds_.offer({least + bonus, id});
    threshold_ = std::max(threshold_, lower_bounds_.threshold());
    if (id != query_.own) waiting_.push_back({most + bonus, id});
    if (waiting_.size() >= most_waiting + k_) score_waiting();
  }

  /// Returns the matches, the best first.
  std::vector<Match> finish() {
    score_waiting();

    std::vector<Match> matches;

    for (const Scored& scored : best_.sorted()) matches.push_back(scored.match);
    return matches;
  }

 private:
  static constexpr std::size_t most_waiting = 2048;

  struct Scored {
    Match match;
    double score;
    std::ptrdiff_t unshared;  ///< The letters that only one of the two spellings has.

    [[nodiscard]] bool wins_tie(const Scored& other) const {
      return std::tie(unshared, match.id) < std::tie(other.unshared, other.match.id);
    }
  };

  static std::ptrdiff_t count_unshared(std::u32string_view a, std::u32string_view b) {
    std::u32string unshared;
    std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(),
                                  std::back_inserter(unshared));
    return static_cast<std::ptrdiff_t>(unshared.size());
  }

  /// A token's cosine is rounded to a float as its row is, so that rows which differ only by their
  /// rounding tie.
  [[nodiscard]] double cosine_with(std::span<const float> row) const {
    const double lengths = std::sqrt(squares_ * exact_dot(row, row));
    if (lengths == 0) return 0;
    if (query_.exact.empty()) return static_cast<float>(exact_dot(query_.values, row) / lengths);
    return std::inner_product(row.begin(), row.end(), query_.exact.begin(), 0.0) / lengths;
  }

  void score_waiting() {
    std::erase_if(waiting_, [&](const RankedId& row) { return row.score < threshold_; });
    std::sort(waiting_.begin(), waiting_.end(),
              [](const auto& a, const auto& b) { return a.score > b.score; });
    for (const auto& [most, id] : waiting_) {
      if (most < threshold_) break;
      const double cosine = cosine_with(maker_.row(id));
      const double score = cosine + count_weight_ * counts_.log_ratio(id);
      if (score < best_.threshold()) continue;
      keep({{id, static_cast<float>(cosine)},
            score,
            query_.exact.empty() ? count_unshared(query_.letters, maker_.letters()) : 0});
    }
    waiting_.clear();
  }

  void keep(const Scored& scored) {
    if (scored.match.score < min_score_) return;
    best_.offer(scored);
    threshold_ = std::max(threshold_, best_.threshold());
  }

  RowMaker& maker_;
  WordQuery query_;
  const WordCounts& counts_;
  double count_weight_;
  std::size_t k_;
  float min_score_;
  double threshold_;
  double squares_;
  TopK<> lower_bounds_;
  std::vector<RankedId> waiting_;  ///< Ids to score, with upper bounds as their scores.
  TopK<Scored> best_;
};

}  // namespace runebook::detail
