// Invisible characters and wide strings in word search.
#include "runebook/compose.hpp"
#include "support/catch.hpp"
#include "support/thrown.hpp"

namespace invisible_tests {

using namespace runebook;

TEST_CASE("a new configuration ignores invisible characters, and an older one keeps them") {
  const Composer fresh;
  CHECK(fresh.vector(U"re\u00ADcei\u200Bve\uFEFF") == fresh.vector("receive"));
  CHECK(Composer(WordConfig::parse(fresh.config().line())).vector(U"a\u00AD") == fresh.vector("a"));
  const std::string old = "words:1;unicode=15.0.0;fields=sum;characters=utf8:4/coprime:31,32,33,35";
  CHECK(Composer(WordConfig::parse(old)).vector(U"a\u00AD").sum() == 8);
  CHECK_THROWS_AS(WordConfig::parse(old + ";invisible=yes"), ConfigError);
  CHECK(Vocabulary{"a", "b"}.nearest(U"\u200B").empty());
}

TEST_CASE("wide tokens are the same tokens, and errors count their code units") {
  Vocabulary words(std::vector<std::u16string>{u"Straße", u"молоко"});
  CHECK(words.find("молоко") == 1);
  CHECK(words.append(L"Straße") == 0);
  CHECK(words.nearest(U"малоко").at(0).id == 1);
  Vocabulary small(Composer({.characters = make_codebook("coprime-2")}));
  const auto error = support::thrown<TextError>([&] {
    small.append(std::vector<std::u16string>{u"a", u"мо中"});
  });
  CHECK(std::string(error.value().what()).starts_with("string 1, offset 2:"));
}

}  // namespace invisible_tests
