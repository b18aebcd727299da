// The saved form.
#include "compose/tokens.hpp"

namespace config_tests {

using runebook::WordConfig;
using support::says;

TEST_CASE("the default's saved form spells everything out") {
  CHECK(WordConfig{}.line() == "words:1;unicode=" + std::string(utf8proc_unicode_version()) +
                                   ";fields=order:4@48+pairs:211@40+length:24@9+casing@2+class@1"
                                   ";characters=utf8:4/coprime:31,32,33,35;invisible=ignore");
}

TEST_CASE("a saved configuration gives the same vectors") {
  const WordConfig config{runebook::parse_fields(support::every_field),
                          runebook::make_codebook("european"), runebook::Unknown::unk};
  const WordConfig loaded = WordConfig::parse("\xEF\xBB\xBF" + config.line() + "\r\n\r\n");
  CHECK(loaded.line() == config.line());
  const auto tokens = support::random_tokens(20, 3);
  CHECK(runebook::Composer(loaded).matrix(tokens) == runebook::Composer(config).matrix(tokens));
}

TEST_CASE("a configuration opens under any Unicode version") {
  const auto under = [](const std::string& version) {
    return runebook::Composer(
        WordConfig::parse("# A note.\nwords:1;" + version + "fields=sum;characters=coprime-4"));
  };
  const std::string unassigned = "é\U000D0000";
  CHECK(under("unicode=4.1.0;").vector(unassigned) == under("").vector(unassigned));
  const runebook::Composer newer = under("unicode=100.0.0;");
  CHECK(newer.vector("Élan\uFFFF") == under("").vector("Élan\uFFFF"));
  CHECK_THROWS_WITH(newer.vector(unassigned), says("byte offset 2") && says("lacks U+D0000"));
  CHECK_THAT(newer.config().line(), says("unicode=100.0.0"));
  CHECK_THROWS_AS(under("unicode=new;"), runebook::ConfigError);
}

TEST_CASE("a bad saved form names its fault") {
  CHECK_THROWS_WITH(WordConfig::parse(""), says("starts with 'words:1;'"));
  CHECK_THROWS_WITH(WordConfig::parse("words:2;fields=sum"), says("not 'words:2'"));
  CHECK_THROWS_WITH(WordConfig::parse("words:1;fields=sum"), says("lacks 'characters='"));
  CHECK_THROWS_WITH(WordConfig::parse("words:1;characters=rs-4"), says("lacks 'fields='"));
  CHECK_THROWS_WITH(WordConfig::parse("words:1;fields=sum;fields=sum"), says("twice"));
  CHECK_THROWS_WITH(WordConfig::parse("words:1;feilds=sum"), says("offset 8"));
  CHECK_THROWS_WITH(WordConfig::parse("words:1;fields=sum;characters=rs-4;unknown=drop"),
                    says("error or unk"));
}

TEST_CASE("bad fields name their fault") {
  using support::composer_of;
  CHECK_THROWS_WITH(composer_of("sum+"), says("offset 4"));
  CHECK_THROWS_WITH(composer_of("linear"), says("the most characters"));
  CHECK_THROWS_WITH(composer_of("sum:3"), says("takes no size"));
  CHECK_THROWS_WITH(composer_of("pairs:0"), says("start at 1"));
  CHECK_THROWS_WITH(composer_of("sum@0.5"), says("expected a decimal number"));
  CHECK_THROWS_WITH(composer_of("bare-casing"), says("no bare form"));
  CHECK_THROWS_WITH(composer_of("linear:600"), says("limit of 65536 columns"));
  CHECK_THROWS_WITH(composer_of("pairs:65536+class"), says("limit of 65536 columns"));
  CHECK_THROWS_WITH(composer_of(support::repeated("class+", 64) + "class"), says("1 to 64"));
  CHECK_THROWS_WITH(runebook::Composer(WordConfig{.fields = {}}), says("1 to 64"));
  CHECK_THROWS_WITH(runebook::Composer(WordConfig{.fields = {{runebook::Field::Kind::order}}}),
                    says("slots"));
}

}  // namespace config_tests
