// Which spellings share a code, and which fields tell the others apart.
#include <initializer_list>
#include <utility>

#include "compose/tokens.hpp"

namespace unicode_tests {

using runebook::Casing;
using runebook::normalize;
using runebook::TokenClass;
using Pairs = std::initializer_list<std::pair<const char*, const char*>>;

/// The fields in which two tokens differ, as a list.
std::string differences(std::string_view a, std::string_view b) {
  static const runebook::Composer composer = support::composer_of(support::every_field);
  const Eigen::RowVectorXf gap = composer.vector(a) - composer.vector(b);
  std::vector<runebook::Field> fields;
  for (std::size_t i = 0; i < composer.places().size(); ++i) {
    const auto [offset, width] = composer.places()[i];
    if (!gap.segment(offset, width).isZero(0)) fields.push_back(composer.config().fields[i]);
  }
  return runebook::detail::line_of(fields);
}

template <class Enum>
Enum hot(std::string_view field, std::string_view token) {
  const Eigen::RowVectorXf row = support::composer_of(field).vector(token);
  Eigen::Index column = 0;
  REQUIRE(row.maxCoeff(&column) == 1);
  REQUIRE(row.sum() == 1);
  return static_cast<Enum>(column);
}

TEST_CASE("equivalent spellings have equal codes") {
  for (const auto& [a, b] : Pairs{{"caf\u00E9", "cafe\u0301"},
                                  {"\uD55C\uAE00", "\u1112\u1161\u11AB\u1100\u1173\u11AF"},
                                  {"o\uFB03ce", "office"},
                                  {"\u01C5ep", "Dz\u030Cep"},
                                  {"\uFF21\uFF22\u00B2", "AB2"},
                                  {"\uFF76\uFF9E", "\u30AC"},
                                  {"\u212B", "\u00C5"},
                                  {"q\u0307\u0323", "q\u0323\u0307"},
                                  {"\u1EC7", "e\u0302\u0323"},
                                  {"\u1FB3\u0301", "\u1FB4"},
                                  {"\u03B1\u0345\u0301", "\u1FB4"}}) {
    CAPTURE(a, b);
    CHECK(differences(a, b).empty());
  }
  // Marks of one class do not commute.
  CHECK(normalize("a\u0301\u0308") != normalize("a\u0308\u0301"));
}

TEST_CASE("case and accents show only in their own fields") {
  const std::string marked = "sum+linear:20+circular+order:3+pairs:50+";
  CHECK(differences("É", "é") == "casing");
  CHECK(differences("é", "e") == marked + "length:20");
  CHECK(differences("É", "e") == marked + "casing+length:20");
}

TEST_CASE("the default keeps marks that make another letter") {
  const runebook::Composer standard;
  const auto bare = support::composer_of("bare-order:4+bare-length:9+bare-circular+bare-linear:2");
  for (const auto& [a, b] : Pairs{{"が", "か"}, {"й", "и"}, {"कुल", "कल"}, {"काल", "कल"}}) {
    CAPTURE(a, b);
    CHECK(support::cosine(standard.vector(a), standard.vector(b)) < 0.9);
    CHECK(bare.vector(a) == bare.vector(b));
  }
}

TEST_CASE("folding is full and follows no locale") {
  CHECK(differences("Maße", "Masse").empty());
  CHECK(differences("MAẞE", "maße") == "casing");
  CHECK(differences("οδός", "οδόσ").empty());
  CHECK(differences("ΟΔΌΣ", "οδός") == "casing");
  CHECK(normalize("İ") == U"i\u0307");
  CHECK(normalize("Iı") == U"iı");
  CHECK(normalize("\u2122\u3392") == U"tmmhz");
  CHECK(differences("İz", "Iz").find("bare") == std::string::npos);
}

TEST_CASE("normalising twice changes nothing") {
  const auto alphabet = runebook::Alphabet::utf8(4);
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const std::u32string once = normalize(support::random_text(alphabet, 2000, seed));
    std::string text;
    for (const char32_t c : once) runebook::utf8::append(text, c);
    REQUIRE(normalize(text) == once);
  }
}

TEST_CASE("emoji sequences keep every part") {
  const runebook::Composer standard;
  const std::string technologist = "👩\u200D💻";
  CHECK(normalize(technologist) == U"👩\u200D💻");
  CHECK(standard.vector(technologist) != standard.vector("👩💻"));
  CHECK(standard.vector("🇸🇪") != standard.vector("🇪🇸"));
  CHECK(support::cosine(standard.vector("👍🏽"), standard.vector("👍")) >
        support::cosine(standard.vector("👍🏽"), standard.vector("🐍")));
}

TEST_CASE("a lone mark is a character, and nothing once bare") {
  CHECK(support::composer_of("sum").vector("\u0301").sum() == 4);
  CHECK(support::composer_of("bare-sum@5+bare-circular+bare-pairs:9").vector("\u0301").isZero(0));
}

TEST_CASE("the empty token has no characters, no case and length 0") {
  CHECK(support::composer_of("sum@9+linear:2+circular+order:2+pairs:9").vector("").isZero(0));
  Eigen::RowVectorXf expected(14);
  expected << 0, 0, 0, 0, 1, 0, 0, 0, 1, 4, 3, 2, 1, 0;
  CHECK(support::composer_of("casing+class+length:5").vector("") == expected);
}

TEST_CASE("casing") {
  const auto expect = [](Casing casing, std::initializer_list<const char*> tokens) {
    for (const char* token : tokens) {
      CAPTURE(token);
      CHECK(hot<Casing>("casing", token) == casing);
    }
  };
  expect(Casing::upper, {"NASA", "É", "R2D2", "ДА"});
  expect(Casing::lower, {"straße", "x86", "οδός"});
  expect(Casing::title, {"Paris", "'Tis", "\u01C5", "İzmir"});
  expect(Casing::mixed, {"iPhone", "McCoy", "New York"});
  expect(Casing::none, {"42", "漢字", "\u0301", "🙂"});
}

TEST_CASE("class") {
  const auto expect = [](TokenClass kind, std::initializer_list<const char*> tokens) {
    for (const char* token : tokens) {
      CAPTURE(token);
      CHECK(hot<TokenClass>("class", token) == kind);
    }
  };
  expect(TokenClass::numeric, {"2024", "٣", "²"});
  expect(TokenClass::alphabetic, {"élan", "कुल", "漢字", "می\u200Cروم"});
  expect(TokenClass::alphanumeric, {"x86", "H₂O"});
  expect(TokenClass::other, {"3.5", "it's", "\u0301", "🙂", "1\uFE0F\u20E3"});
}

TEST_CASE("bad tokens name their cause and place") {
  const std::vector<std::string> tokens = {"fine", "caf\xE9!"};
  CHECK_THROWS_WITH(runebook::Composer().matrix(tokens),
                    support::says("string 1, byte offset 3: ill-formed UTF-8"));

  runebook::WordConfig ascii{runebook::parse_fields("sum"), runebook::make_codebook("coprime-1")};
  CHECK_THROWS_WITH(runebook::Composer(ascii).vector("\uFB01é"),
                    support::says("byte offset 3") && support::says("U+0301"));
  CHECK(support::composer_of("bare-sum+casing", "coprime-1").vector("é").sum() == 4);
  ascii.unknown = runebook::Unknown::unk;
  CHECK(runebook::Composer(ascii).vector("ж") ==
        ascii.characters.dense(std::array{runebook::marker::unk}));
}

}  // namespace unicode_tests
