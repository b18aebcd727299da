// One query's way from the filter's bounds to its exact best matches.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "runebook/compose/composer.hpp"
#include "runebook/compose/cosine_filter.hpp"
#include "runebook/decode/ranking.hpp"

namespace runebook {

struct Match {
  Id id;
  float score;  ///< The cosine.

  friend bool operator==(const Match&, const Match&) = default;
};

struct SearchOptions {
  /// The most matches for a query.
  std::size_t k = 1;
  /// Matches with a lower score are left out.
  float min_score = -1;
  /// The most threads for a batch; 0 for every core. The result never depends on it.
  unsigned threads = 1;
};

namespace detail {

/// Composes rows again when they are needed. That is about as quick as fetching them from memory,
/// and spares a vocabulary four bytes a cell. One thread's own.
class RowMaker {
 public:
  RowMaker(const Composer& composer, const std::vector<std::string>& symbols)
      : composer_(composer), symbols_(symbols), row_(composer.dimension()) {}

  std::span<const float> row(std::string_view token) {
    composer_.write(token, workspace_, row_);
    return row_;
  }
  std::span<const float> row(Id id) { return row(symbols_[id]); }

  /// The characters of the last row's token before folding, sorted.
  [[nodiscard]] std::u32string letters() const {
    std::u32string sorted(workspace_.form.written());
    std::sort(sorted.begin(), sorted.end());
    return sorted;
  }

  Rounded& rounded() { return rounded_; }

 private:
  const Composer& composer_;
  const std::vector<std::string>& symbols_;
  Workspace workspace_;
  std::vector<float> row_;
  Rounded rounded_;
};

struct WordQuery {
  std::span<const float> values;
  /// For a token: `RowMaker::letters`, which break ties, and its own id if it has one.
  std::optional<std::u32string> letters;
  Id own = no_id;
};

class WordSearch {
 public:
  /// `options.k` is at least 1.
  WordSearch(const CosineFilter& filter, RowMaker& maker, WordQuery query,
             const SearchOptions& options)
      : maker_(maker),
        letters_(std::move(query.letters)),
        own_(query.own),
        k_(options.k),
        min_score_(options.min_score),
        bar_(options.min_score),
        squares_(exact_dot(query.values, query.values)),
        done_(squares_ == 0 || (own_ != no_id && k_ == 1)),
        lower_bounds_(k_) {
    if (own_ != no_id) keep({{own_, 1}, -1});
    if (done_) return;
    values_.assign(query.values.begin(), query.values.end());
    query_ = filter.prepare(values_, maker.rounded());
  }

  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const CosineFilter::Query& query() const { return query_; }
  /// No row with a lower score can be in the answer.
  [[nodiscard]] float bar() const { return bar_; }

  /// Rows wait to be scored, since most are beaten on their bounds alone later in the scan.
  void consider(Id id, float least, float most) {
    lower_bounds_.offer(id, least);
    bar_ = std::max(bar_, static_cast<float>(lower_bounds_.bar()));
    if (id != own_) waiting_.push_back({id, most});
    if (waiting_.size() >= most_waiting + k_) score_waiting();
  }

  /// Best first.
  std::vector<Match> finish() {
    score_waiting();
    std::sort_heap(best_.begin(), best_.end(), better);
    std::vector<Match> matches;
    matches.reserve(best_.size());
    for (const Scored& scored : best_) matches.push_back(scored.match);
    return matches;
  }

 private:
  static constexpr std::size_t most_waiting = 2048;

  struct Scored {
    Match match;
    std::ptrdiff_t
        unshared;  ///< Letters in only one of the two spellings; -1 for the query itself.
  };

  static bool better(const Scored& a, const Scored& b) {
    return std::tie(b.match.score, a.unshared, a.match.id) <
           std::tie(a.match.score, b.unshared, b.match.id);
  }

  static std::ptrdiff_t count_unshared(std::u32string_view a, std::u32string_view b) {
    std::u32string unshared;
    std::set_symmetric_difference(a.begin(), a.end(), b.begin(), b.end(),
                                  std::back_inserter(unshared));
    return static_cast<std::ptrdiff_t>(unshared.size());
  }

  void score_waiting() {
    std::erase_if(waiting_, [&](const Match& row) { return row.score < bar_; });
    std::sort(waiting_.begin(), waiting_.end(),
              [](const Match& a, const Match& b) { return a.score > b.score; });
    for (const auto& [id, most] : waiting_) {
      if (most < bar_) break;
      const std::span<const float> row = maker_.row(id);
      const double lengths = std::sqrt(squares_ * exact_dot(row, row));
      const auto score = static_cast<float>(lengths == 0 ? 0 : exact_dot(values_, row) / lengths);
      if (score < bar_) continue;
      keep({{id, score}, letters_ ? count_unshared(*letters_, maker_.letters()) : 0});
    }
    waiting_.clear();
  }

  void keep(const Scored& scored) {
    if (scored.match.score < min_score_) return;
    best_.push_back(scored);
    std::push_heap(best_.begin(), best_.end(), better);
    if (best_.size() > k_) {
      std::pop_heap(best_.begin(), best_.end(), better);
      best_.pop_back();
    }
    if (best_.size() == k_) bar_ = std::max(bar_, best_[0].match.score);
  }

  RowMaker& maker_;
  std::optional<std::u32string> letters_;
  Id own_;
  std::size_t k_;
  float min_score_;
  float bar_;
  double squares_;
  bool done_;
  std::vector<float> values_;
  CosineFilter::Query query_;
  Ranking lower_bounds_;
  std::vector<Match> waiting_;  ///< With upper bounds for scores.
  std::vector<Scored> best_;    ///< A heap with the worst on top.
};

}  // namespace detail
}  // namespace runebook
