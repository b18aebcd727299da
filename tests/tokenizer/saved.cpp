#include "runebook/io/description.hpp"
#include "runebook/runebook.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"
#include "tokenizer/texts.hpp"

namespace tokenizer_tests {

constexpr std::string_view format_2 =
    "utf8:4/"
    "coprime:1051,1061\nformat=2\nfingerprint=7d20e2049a7d4dc5\ninvalid=error\nunknown="
    "unk\npadding=right\n"
    "max_length=8\nfixed_length=false\nmultiple=1\noverflow=truncate\noverlap=0\nstx=false\n"
    "etx=true\nnormalization=nfkc-casefold\ntruncation=only-second\nspace_between_words=false\n";

TEST_CASE("format 2 opens, and is written the same") {
  CHECK(to_text(parse_settings(format_2)) == format_2);
  const Tokenizer tokenizer(parse_settings(format_2));
  CHECK(tokenizer.encode({"Ａ"}, {"bcdefghij"}).ids ==
        std::vector<Id>{'a', 3, 'b', 'c', 'd', 'e', 'f', 3});
}

TEST_CASE("a tokenizer decodes ids, rows and batches to the normal text") {
  const Tokenizer tokenizer(TokenizerOptions{.batch = {.stx = true, .etx = true}});
  const std::vector<Id> ids = tokenizer.ids("Cafe\xCC\x81");
  CHECK(tokenizer.decode(ids) == "Café");
  CHECK(tokenizer.decode(tokenizer.codebook().dense(ids)) == "Café");
  const Batch batch = tokenizer.encode({"a", "世界"});
  CHECK(tokenizer.decode(batch) == std::vector<std::string>{"a", "世界"});
  CHECK(tokenizer.decode(batch, {.show_markers = true})[0] == "◁STX▷a◁ETX▷");
}

TEST_CASE("the defaults are wide-4 and NFC, and format 1 has no normalisation") {
  CHECK(Tokenizer().codebook().line() == make_codebook("wide-4").line());
  CHECK(Tokenizer().normalization() == Normalization::nfc);
  const std::string old = to_text({make_codebook()});
  CHECK(old.find("format=1") != std::string::npos);
  CHECK(Tokenizer(parse_settings(old)).ids(U"e\u0301").size() == 2);
}

TEST_CASE("one text is a batch of one, and a temporary stream loses nothing") {
  const Tokenizer tokenizer({.normalization = Normalization::nfkc});
  CHECK(tokenizer.encode("Ａ").ids == std::vector<Id>{'A'});
  CHECK(tokenizer.encode(std::string("a"), u"b").ids == std::vector<Id>{'a', marker::etx, 'b'});
  CHECK(tokenizer.stream().feed("ab") == std::vector<Id>{'a', 'b'});
}

template <class T>
concept TakesNestedBraces = requires(const T& tokenizer) {
  tokenizer.encode({{"a", "b"}});
};
static_assert(!TakesNestedBraces<Tokenizer>);

TEST_CASE("exact encoders refuse settings that ask for normalisation") {
  const Settings saved = parse_settings(format_2);
  const Codebook& book = saved.codebook;
  CHECK_THROWS_AS(encode_batch(book, {"a"}, saved.batch, saved.encode), ConfigError);
  CHECK_THROWS_AS(StreamEncoder(book, saved.encode), ConfigError);
  CHECK_THROWS_AS(book.indices("a", saved.encode), ConfigError);
  CHECK_THROWS_AS(book.for_each_row(
                      "a", [](auto) {}, saved.encode),
                  ConfigError);
  CHECK(book.indices(book.ids("a"), saved.encode).rows() == 1);
}

TEST_CASE("a saved tokenizer has its version of Unicode, and another one is reported") {
  const support::ScratchFolder folder;
  std::string warning;
  const auto load = [&] {
    return Tokenizer::load(folder / "file", [&](const std::string& text) { warning = text; });
  };
  Tokenizer().save(folder / "file");
  CHECK(load().settings().unicode == unicode_version());
  CHECK(warning.empty());
  std::string format_3 = std::string(format_2) + "unicode=99.0.0\n";
  format_3.replace(format_3.find("format=2"), 8, "format=3");
  save_file(folder / "file", format_3);
  CHECK(to_text(load().settings()) == format_3);
  CHECK_THAT(warning, support::says("file: the tokenizer was saved under Unicode 99.0.0"));
  CHECK_THROWS_AS(parse_settings(format_3.insert(format_3.size() - 1, "\x1B")), Error);
}

TEST_CASE("in format 1, a key that starts with a slash is no JSON Pointer") {
  std::string json = to_json({{make_codebook()}, Form::ids, Records::jsonl, "KEY"});
  CHECK(parse_description(json.replace(json.find("KEY"), 3, "/a~")).key == "/~1a~0");
  CHECK(parse_description(to_json({{make_codebook()}, Form::ids, Records::jsonl, "/a"})).key ==
        "/a");
}

}  // namespace tokenizer_tests
