// Ids, appending, and the search against a plain scan.
#include <algorithm>
#include <limits>

#include "compose/tokens.hpp"

namespace vocabulary_tests {

using runebook::Id;
using runebook::Match;
using runebook::Vocabulary;
using Rows = runebook::Matrix<float>;
using Answers = std::vector<std::vector<Match>>;
using support::says;

std::string best(const Vocabulary& words, std::string_view query) {
  return words.int2symbol(words.nearest(query).at(0).id);
}

/// Each answer must hold the highest cosines of all, in order, and each under its own id.
void check_against_scan(const Answers& answers, const runebook::Matrix<double>& cosines,
                        const runebook::SearchOptions& options) {
  REQUIRE(std::ssize(answers) == cosines.rows());
  for (Eigen::Index query = 0; query < cosines.rows(); ++query) {
    CAPTURE(query, options.k);
    std::vector<double> wanted(cosines.row(query).begin(), cosines.row(query).end());
    std::erase_if(wanted, [&](double score) { return score < options.min_score; });
    std::sort(wanted.rbegin(), wanted.rend());
    REQUIRE(answers[query].size() == std::min(options.k, wanted.size()));
    std::vector<int> seen(cosines.cols());
    bool right = true;
    for (std::size_t i = 0; i < answers[query].size(); ++i) {
      const auto [id, score] = answers[query][i];
      right &= std::abs(score - wanted[i]) < 1e-7 && std::abs(score - cosines(query, id)) < 1e-7;
      right &= seen[id]++ == 0;
    }
    REQUIRE(right);
  }
}

runebook::Matrix<double> cosines_of(const Rows& queries, const Rows& rows) {
  const runebook::Matrix<double> a = queries.cast<double>().rowwise().normalized();
  const runebook::Matrix<double> b = rows.cast<double>().rowwise().normalized();
  return a.lazyProduct(b.transpose());
}

TEST_CASE("ids follow first appearance") {
  Vocabulary words{"é", "ing", "é", "e\u0301", ""};
  CHECK(words.symbols() == std::vector<std::string>{"é", "ing", "e\u0301", ""});
  CHECK(words.symbol2int("ing") == 1);
  CHECK(words.int2symbol(2) == "e\u0301");
  CHECK(words.find("ING") == runebook::no_id);
  CHECK_THROWS_WITH(words.symbol2int("ed"), says("'ed' is not in"));
  CHECK_THROWS_WITH(words.int2symbol(4), says("id 4"));
  CHECK(words.append("ing") == 1);
  CHECK(words.append("ed") == 4);
  CHECK(words.matrix().row(4) == words.composer().vector("ed"));
}

TEST_CASE("appending leaves old rows alone, and equals building at once") {
  const auto tokens = support::random_tokens(300, 4);
  Vocabulary grown(std::span{tokens}.first(70));
  const Rows before = grown.matrix();
  for (std::size_t i = 70; i < 140; ++i) grown.append(tokens[i]);
  grown.append(tokens);
  grown.append(grown.symbols());
  // `matrix()` composes its rows anew, so only a search shows what the index holds.
  const Answers found = grown.decode(before);
  for (Eigen::Index id = 0; id < before.rows(); ++id) {
    REQUIRE(found[id].at(0).score == 1);
    REQUIRE(std::cmp_less_equal(found[id][0].id, id));
  }
  const auto queries = support::random_tokens(50, 5);
  CHECK(grown.nearest_each(queries, {3}) == Vocabulary(tokens).nearest_each(queries, {3}));
}

TEST_CASE("the tokens to append may be views of the list itself") {
  runebook::Vocabulary words{"walking", "talking"};
  std::vector<std::string_view> pieces;
  for (const std::string_view word : words.symbols()) {
    for (std::size_t size = 1; size < word.size(); ++size) pieces.push_back(word.substr(0, size));
  }
  words.append(pieces);
  CHECK(words.size() == 14);
  CHECK(words.nearest("talk")[0].id == words.symbol2int("talk"));
}

TEST_CASE("a bad token appends nothing") {
  Vocabulary words{"one"};
  CHECK_THROWS_WITH(words.append(std::array{"two", "one", "two", "\xFF"}), says("string 3"));
  CHECK_THROWS_AS(words.append("\xFF"), runebook::TextError);
  CHECK(words.find("two") == runebook::no_id);
  CHECK(words.nearest("two", {5}).size() == 1);
  CHECK(words.append("three") == 1);
  CHECK(best(words, "thre") == "three");
}

TEST_CASE("misspellings find their word, in any script") {
  const Vocabulary words{"dog",     "god",    "definitely", "delicately", "молоко",
                         "молоток", "Straße", "Strafe",     "café",       "ありがとう"};
  CHECK(best(words, "dogg") == "dog");
  CHECK(best(words, "godd") == "god");
  CHECK(best(words, "definately") == "definitely");
  CHECK(best(words, "малоко") == "молоко");
  CHECK(best(words, "STRASSE") == "Straße");
  CHECK(best(words, "cafe") == "café");
  CHECK(best(words, "ありかとう") == "ありがとう");
}

TEST_CASE("a word finds itself where codes merge") {
  const Vocabulary words{"Masse", "Maße", "Füsse", "Füße"};
  CHECK(words.nearest("Maße", {2}) == std::vector<Match>{{1, 1}, {0, 1}});
  CHECK(words.nearest("Masse", {2}) == std::vector<Match>{{0, 1}, {1, 1}});
  CHECK(best(words, "Fu\u0308ße") == "Füße");
  CHECK(best(words, "Maßee") == "Maße");
  CHECK(words.decode(words.matrix())[1] == std::vector<Match>{{0, 1}});

  const Vocabulary bare(std::array{"dog", "god", "\u0301"}, support::composer_of("bare-sum"));
  for (Id id = 0; id < bare.size(); ++id) {
    CHECK(bare.nearest(bare.int2symbol(id)) == std::vector<Match>{{id, 1}});
  }
  CHECK(bare.nearest("odg", {3}) == std::vector<Match>{{0, 1}, {1, 1}, {2, 0}});
}

TEST_CASE("the search agrees with a plain scan on every instruction set") {
  for (const std::string_view fields :
       {runebook::default_word_fields, std::string_view("sum"), std::string_view("circular"),
        std::string_view("order:2+pairs:7@1"), std::string_view("length:3")}) {
    CAPTURE(fields);
    const Vocabulary words(support::random_tokens(700, 6), support::composer_of(fields));
    const auto tokens = support::random_tokens(12, 7);
    const Rows clean = words.composer().matrix(tokens);
    Rows noisy = clean.rowwise().normalized();
    runebook::Random random(8);
    for (float& value : noisy.reshaped()) value += static_cast<float>(0.05 * random.normal());
    noisy.row(0) *= -1;
    noisy.row(1) *= 1e30F;
    noisy.row(2) *= 1e-38F;
    noisy(3, 0) = 300;  // Rounds all the other columns to zero.
    noisy.row(4).setOnes();
    const auto clean_cosines = cosines_of(clean, words.matrix());
    const auto noisy_cosines = cosines_of(noisy, words.matrix());
    for (const runebook::SearchOptions options :
         {runebook::SearchOptions{1}, {7}, {40, 0.613F}, {1000}}) {
      const Answers answers = words.decode(noisy, options);
      check_against_scan(answers, noisy_cosines, options);
      support::on_every_isa([&] {
        check_against_scan(words.nearest_each(tokens, options), clean_cosines, options);
        CHECK(words.decode(noisy, options) == answers);
      });
    }
  }
}

TEST_CASE("any Eigen expression decodes") {
  const Vocabulary words{"one", "two", "three"};
  const Eigen::MatrixXf by_columns = words.matrix();
  CHECK(words.decode(by_columns) == Answers{{{0, 1}}, {{1, 1}}, {{2, 1}}});
  Rows rows = words.matrix();
  Eigen::Map<Rows, 0, Eigen::OuterStride<>> broadcast(rows.data(), 2, 768, Eigen::OuterStride<>(0));
  CHECK(words.decode(broadcast) == Answers{{{0, 1}}, {{0, 1}}});
  CHECK_THROWS_AS(words.composer().matrix_into(std::array{"a", "b"}, broadcast),
                  runebook::SizeError);
  CHECK(words.decode(by_columns.row(1)) == Answers{{{1, 1}}});
  CHECK(words.decode(3 * by_columns.cast<double>().bottomRows(1)) == Answers{{{2, 1}}});
}

TEST_CASE("thousands of ties go to the lowest ids") {
  std::vector<std::string> numbers(6000);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::to_string(i);
  const Vocabulary words(numbers, support::composer_of("class"));
  CHECK(words.decode(Eigen::RowVector4d(1, 0, 0, 0), {2})[0] == std::vector<Match>{{0, 1}, {1, 1}});
}

TEST_CASE("batches and threads change no answer") {
  const Vocabulary words(support::random_tokens(200, 9));
  const auto queries = support::random_tokens(300, 10);
  Answers singly;
  for (const std::string& query : queries) singly.push_back(words.nearest(query, {2}));
  CHECK(words.nearest_each(queries, {2}) == singly);
  CHECK(words.nearest_each(queries, {.k = 2, .threads = 2}) == singly);
}

TEST_CASE("nothing in, nothing out") {
  const Vocabulary words{"a", "-"};
  CHECK(words.nearest("").empty());
  CHECK(words.decode(Rows::Zero(1, 768)) == Answers(1));
  CHECK(words.decode(Rows(0, 768)).empty());
  CHECK(Vocabulary().nearest("a").empty());
  CHECK(words.nearest("a", {2, 1}) == std::vector<Match>{{0, 1}});
}

TEST_CASE("bad searches are refused") {
  const Vocabulary words{"a", "b"};
  Rows rows = words.matrix();
  for (const float bad : {std::numeric_limits<float>::infinity(), std::nanf("")}) {
    rows(1, 767) = bad;
    CHECK_THROWS_WITH(words.decode(rows), says("row 1"));
  }
  CHECK_THROWS_AS(words.decode(Rows::Ones(1, 5)), runebook::SizeError);
  CHECK_THROWS_AS(words.nearest("a", {0}), runebook::ConfigError);
  CHECK_THROWS_AS(words.nearest("a", {1, std::nanf("")}), runebook::ConfigError);
  CHECK_THROWS_WITH(words.nearest_each(std::array{"a", "b\x80"}), says("string 1, byte offset 1"));
}

}  // namespace vocabulary_tests
