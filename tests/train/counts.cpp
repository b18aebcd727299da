#include <cmath>
#include <string>

#include "train/fixtures.hpp"

namespace counts_tests {

using namespace fixtures;

TEST_CASE("the counted model has the probabilities and the entropy of its text") {
  const Counts counts = counts_of("aaéaéa世");
  CHECK(counts.characters() == U"aé世");
  CHECK(counts.pairs() == 6);
  CHECK(counts.transitions().size() == 4);
  CHECK(counts.row(0) == std::vector<double>{0.25, 0.5, 0.25});
  CHECK(counts.row(2) == std::vector<double>{0, 0, 0});
  CHECK(counts.probability(U'é', 'a') == 1);
  CHECK(counts.probability('z', 'a') == 0);
  CHECK(counts.optimum() == Approx((2 * std::log(4) + 2 * std::log(2)) / 6));
}

TEST_CASE("pairs are counted across the blocks in which text is read") {
  std::string text;
  for (int i = 0; i < 5000; ++i) text += "世\r\n";
  const Counts counts = counts_of(text);
  CHECK(counts.pairs() == 9999);
  CHECK(counts.optimum() == 0);
}

TEST_CASE("how a file was saved changes no count, unless it is read exactly") {
  const Counts clean = counts_of("ab\n\nba\n");
  for (const char* text : {"\uFEFFab\r\n\r\nba\r\n", "ab\r\rba\r"}) {
    const Counts saved = count_pairs(text, Alphabet::utf8(1)).training;
    CHECK(saved.characters() == clean.characters());
    CHECK(saved.totals() == clean.totals());
    CHECK(saved.optimum() == clean.optimum());
  }
  CHECK(count_pairs("\uFEFFa\r\n", Alphabet::utf8(4), {.exact = true}).training.characters() ==
        U"\n\ra\uFEFF");
}

TEST_CASE("the end of the text is held out, and no pair is lost") {
  const Corpus corpus = count_pairs("ababababacc", Alphabet::utf8(1), {.held_out = 0.2});
  CHECK(corpus.training.pairs() == 8);
  CHECK(corpus.held_out.pairs() == 2);
  CHECK(corpus.training.probability('a', 'c') == 0);
  CHECK(corpus.held_out.probability('a', 'c') == 1);
  const Model model = trained("coprime-1", {}, corpus.training);
  const double loss = evaluate(model, corpus.held_out).loss;
  CHECK((std::isfinite(loss) && loss > 2));
  CHECK_THROWS_WITH(evaluate(model, chain()), says("not over the characters"));
}

TEST_CASE("a corpus that cannot be used is refused with its cause") {
  for (const char* text : {"", "世", "\uFEFFa", "\r\n"}) {
    CHECK_THROWS_WITH(count_pairs(text), says("at least two characters"));
  }
  CHECK_THROWS_WITH(count_pairs("\uFEFFabé", Alphabet::utf8(1)), says("byte offset 5"));
  CHECK_THROWS_WITH(count_pairs("ab\xFF"), says("byte offset 2"));
  CHECK_THROWS_WITH(count_pairs("abc", Alphabet::utf8(1), {.held_out = 0.1}), says("too short"));
  CHECK_THROWS_AS(count_pairs("abc", Alphabet::utf8(1), {.held_out = 1}), ConfigError);

  std::string many;
  for (char32_t c = 0x10000; c <= 0x10000 + train::limits::characters; ++c) utf8::append(many, c);
  CHECK_THROWS_WITH(count_pairs(many), says("limit of 65536 distinct"));
}

}  // namespace counts_tests
