// The word search against a plain scan in double precision, where its filter is under strain. These
// tests are also built with -O3 -ffast-math.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "compose/tokens.hpp"
#include "runebook/text/character_counts.hpp"

namespace search_precision {

using namespace runebook;
using support::says;

/// Checks that `matches` have the highest combined scores among the cosines that are high enough.
void check_against_scan(const Vocabulary& words, const Matrix<float>& rows, const double* query,
                        const std::vector<Match>& matches, const SearchOptions& options,
                        double margin) {
  std::vector<double> scores(words.size());
  std::vector<double> wanted;
  for (Id id = 0; id < words.size(); ++id) {
    double dot = 0;
    double squares = 0;
    double query_squares = 0;
    const float* row = &rows(id, 0);
    for (Column c = 0; c < words.dimension(); ++c) {
      dot += query[c] * row[c];
      squares += double{row[c]} * row[c];
      query_squares += query[c] * query[c];
    }
    const double cosine = dot / std::sqrt(squares * query_squares);
    scores[id] = cosine + options.count_weight * std::log(std::max(words.count(id), 1.0));
    if (cosine >= options.min_score) wanted.push_back(scores[id]);
  }
  std::sort(wanted.rbegin(), wanted.rend());
  REQUIRE(matches.size() == std::min(options.k, wanted.size()));
  for (std::size_t i = 0; i < matches.size(); ++i)
    REQUIRE(std::abs(scores[matches[i].id] - wanted[i]) <= margin);
}

/// Folding is the only step that lengthens ß, and the weight goes by the length before it.
std::size_t decomposed_length(std::string_view token) {
  const std::u32string written = characters_of(token);
  return normalize(token).size() - std::count(written.begin(), written.end(), U'ß');
}

void check_tokens(const Vocabulary& words, const std::vector<std::string>& queries,
                  const SearchOptions& options) {
  const auto answers = words.nearest_each(queries, options);
  support::on_every_isa([&] { CHECK(words.nearest_each(queries, options) == answers); });
  const Matrix<float> rows = words.matrix();
  const Matrix<double> vectors = words.composer().matrix(queries).cast<double>();
  for (Eigen::Index i = 0; i < vectors.rows(); ++i) {
    SearchOptions own = options;
    own.count_weight /=
        static_cast<double>(std::max<std::size_t>(decomposed_length(queries[i]), 3));
    check_against_scan(words, rows, &vectors(i, 0), answers[i], own, 1e-7);
  }
}

TEST_CASE("counts weigh the ranking, and the search stays exact") {
  const std::vector<std::string> tokens = support::random_tokens(900, 1);
  Random random(2);
  std::vector<double> counts(tokens.size());
  for (double& count : counts) count = std::floor(std::exp(20 * random.uniform() - 1));
  const Vocabulary words(tokens, counts);
  std::vector<std::string> queries = support::random_tokens(8, 3);
  for (std::string& query : queries) query += 'x';
  for (const SearchOptions options : {SearchOptions{1}, {9}, {5, 0.7F, 1, 0.05}, {3, -1, 1, 1}}) {
    check_tokens(words, queries, options);
  }
  CHECK(words.nearest_each(queries, {.k = 4, .count_weight = 0}) ==
        Vocabulary(tokens).nearest_each(queries, {4}));
}

TEST_CASE("a common word wins, but never over the query itself") {
  Vocabulary words{"tech", "the"};
  CHECK(words.int2symbol(words.nearest("teh")[0].id) == "tech");
  words.append(std::array{"tech", "the", "the"}, std::array{40, 4000, 1000});
  CHECK(words.count(1) == 5000);
  CHECK(words.int2symbol(words.nearest("teh")[0].id) == "the");
  CHECK(words.nearest("tech", {.k = 2, .count_weight = 1})[0] == Match{0, 1});
  CHECK_THROWS_WITH(words.append(std::array{"a", "b"}, std::array{1, -1}),
                    says("row 1: the count -1"));
  CHECK_THROWS_AS(words.append(std::array{"a", "b"}, std::array{1}), SizeError);
  CHECK_THROWS_AS(words.nearest("a", {.count_weight = -1}), ConfigError);
  CHECK(words.size() == 2);
}

TEST_CASE("tokens with a long common part are searched exactly") {
  std::vector<std::string> tokens = support::random_tokens(6000, 4);
  const auto lengthen = [](std::size_t i, const std::string& token) {
    if (i % 5 == 0) return token;
    return i % 2 == 0 ? "https://example.org/a/long/path/" + token + std::to_string(i)
                      : token + std::to_string(i) + support::repeated("_suffix", 9);
  };
  for (std::size_t i = 0; i < tokens.size(); ++i) tokens[i] = lengthen(i, tokens[i]);
  const Composer composer =
      support::composer_of("order:2@1+pairs:40@1", "utf8:4/coprime:3,7,11,13,17,23");
  Vocabulary words(std::span{tokens}.first(5000), composer);
  CHECK_THROWS_WITH(words.append(std::array{tokens[5001], std::string("\xFF")}), says("string 1"));
  words.append(tokens);
  std::vector<std::string> queries = support::random_tokens(6, 5);
  for (std::size_t i = 0; i < queries.size(); ++i) queries[i] = lengthen(i, queries[i] + 'x');
  check_tokens(words, queries, {4});
}

TEST_CASE("vectors of any scale and offset find their words as in double precision") {
  const Vocabulary words(support::random_tokens(300, 6), support::composer_of("sum"));
  const Matrix<float> rows = words.matrix();
  Random random(7);
  for (const double offset : {0.0, 1e9}) {
    Eigen::RowVectorXd x(words.dimension());
    for (double& value : x) value = offset + random.normal();
    for (const double scale : {1.0, 1e-290, 1e290}) {
      check_against_scan(words, rows, x.data(), words.decode(x * scale, {5})[0], {5}, 1e-14);
    }
  }
  Matrix<float> bad = rows.topRows(2);
  bad(1, 3) = detail::minus_infinity<float>();
  CHECK_THROWS_WITH(words.decode(bad), says("row 1"));
}

}  // namespace search_precision
