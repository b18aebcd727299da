#include <fstream>
#include <sstream>

#include "support/samples.hpp"
#include "support/thrown.hpp"
#include "tokenizer/texts.hpp"

namespace tokenizer_tests {

using support::thrown;

/// Returns the five columns of Unicode's NormalizationTest.txt, with a line feed after each case.
std::array<std::u32string, 5> conformance_columns() {
  std::array<std::u32string, 5> columns;
  std::ifstream file(RUNEBOOK_NORMALIZATION_TEST);
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#' || line[0] == '@') continue;
    std::array<std::u32string, 5> cells;
    std::istringstream fields(line);
    bool known = true;  // The file may be newer than utf8proc.
    for (std::u32string& cell : cells) {
      std::string field;
      std::getline(fields, field, ';');
      std::istringstream numbers(field);
      for (unsigned c = 0; numbers >> std::hex >> c; cell += char32_t{c})
        known &= utf8proc_category(static_cast<utf8proc_int32_t>(c)) != UTF8PROC_CATEGORY_CN;
    }
    for (std::size_t i = 0; known && i < cells.size(); ++i) columns[i] += cells[i] + U'\n';
  }
  return columns;
}

TEST_CASE("Unicode's NormalizationTest passes in one call, in streams and in shards") {
  const std::array<std::u32string, 5> columns = conformance_columns();
  if (columns[0].empty()) {
    WARN("not tested, since Debian's unicode-data is missing: NormalizationTest.txt");
    return;
  }
  REQUIRE(std::count(columns[0].begin(), columns[0].end(), U'\n') > 18000);
  const Codebook book = make_codebook();
  Random random(1);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string text = utf8_of(columns[i]);
    for (const Normalization form : {Normalization::nfc, Normalization::nfkc}) {
      CAPTURE(i, name_of(form));
      const Tokenizer tokenizer(book, {form});
      const std::vector<Id> expected =
          book.ids(columns[form == Normalization::nfc && i < 3 ? 1 : 3]);
      CHECK(bool{tokenizer.ids(text) == expected});
      CHECK(bool{streamed(tokenizer, text, 9, random) == expected});
      std::vector<Id> joined;
      for (std::size_t begin = 0, wish = 0; begin < text.size();) {
        wish += random.below(200);
        const std::size_t end = tokenizer.boundary(text, wish);
        for (const Id id : tokenizer.ids(text.substr(begin, end - begin))) joined.push_back(id);
        begin = end;
      }
      CHECK(bool{joined == expected});
    }
  }
}

TEST_CASE("each character alone normalises as utf8proc says", "[exhaustive]") {
  std::string text;
  for (char32_t c = 0; c <= utf8::last_character; ++c) {
    if (utf8::is_character(c)) (utf8::append(text, c), text += '\n');
  }
  for (const Normalization form : forms)
    CHECK(bool{normalize(text, form) == reference(text, form)});
}

TEST_CASE("tricky texts normalise alike in every encoding, on every instruction set") {
  const Codebook book = make_codebook();
  Random random(2);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const std::u32string wide = tricky_text(seed < 8 ? 150 : 3000, seed);
    const std::string text = utf8_of(wide);
    for (const Normalization form : forms) {
      CAPTURE(seed, name_of(form));
      const Tokenizer tokenizer(book, {form});
      const std::string normal = reference(text, form);
      const std::vector<Id> expected = book.ids(normal);
      support::on_every_isa([&] {
        CHECK(tokenizer.ids(text) == expected);
        CHECK(tokenizer.ids(normal) == expected);
        CHECK(tokenizer.ids(wide) == expected);
      });
      CHECK(streamed(tokenizer, text, 1, random) == expected);
      CHECK(streamed(tokenizer, utf16_of(wide), 5, random) == expected);
      CHECK(normalize(wide, form) == normal);
    }
  }
}

TEST_CASE("the quick check misses no pair of neighbours") {
  std::u32string alphabet = tricky_text(3000, 1);
  std::sort(alphabet.begin(), alphabet.end());
  alphabet.erase(std::unique(alphabet.begin(), alphabet.end()), alphabet.end());
  std::u32string pairs;
  for (const char32_t first : alphabet) {
    for (const char32_t second : alphabet) pairs += {first, second, U'.'};
  }
  for (const Normalization form : forms)
    CHECK(bool{normalize(pairs, form) == reference(utf8_of(pairs), form)});
}

TEST_CASE("known normal forms") {
  CHECK(normalize(U"\u1112\u1161\u11AB\u1100\u1173\u11AF", Normalization::nfc) == "한글");
  CHECK(normalize(U"\uAC00\u11A7", Normalization::nfc) == utf8_of(U"\uAC00\u11A7"));
  CHECK(normalize("ﬁ①Ａ", Normalization::nfc) == "ﬁ①Ａ");
  CHECK(normalize("ﬁ①Ａ", Normalization::nfkc) == "fi1A");
  CHECK(normalize("Straße ΣΟΦΟΣ Ａ", Normalization::nfkc_casefold) == "strasse σοφοσ a");
  CHECK(normalize(U"e\u0301", Normalization::none) == utf8_of(U"e\u0301"));
  // Case folding removes nothing, so emoji keep their joiners and variation selectors.
  CHECK(normalize(U"\u2764\uFE0F\u200D", Normalization::nfkc_casefold) ==
        utf8_of(U"\u2764\uFE0F\u200D"));
}

TEST_CASE("threads and a long run of marks change nothing") {
  std::u32string text = tricky_text(300000, 5) + U"a";
  std::u32string expected = U"\u1EA1";
  for (int i = 0; i < 200000; ++i) text += U"\u0301\u0323";
  expected.append(199999, 0x323).append(200000, 0x301);
  const std::string bytes = utf8_of(text + U"z");
  const Tokenizer tokenizer;
  const std::vector<Id> ids = tokenizer.ids(bytes);
  const std::vector<Id> tail = tokenizer.codebook().ids(expected + U"z");
  CHECK(std::equal(tail.rbegin(), tail.rend(), ids.rbegin()));
  CHECK(bool{tokenizer.ids(bytes, 3) == ids});
  Random random(3);
  CHECK(bool{streamed(tokenizer, bytes, 40, random) == ids});
  const auto error = thrown<TextError>([&] { return tokenizer.ids(bytes + "\xFF", 3); });
  CHECK(error.value().offset() == bytes.size());
}

TEST_CASE("an alphabet needs only the characters of the normal form") {
  const Tokenizer latin("chars:21-7E,E9/onehot");
  CHECK(latin.ids(U"cafe\u0301") == latin.codebook().ids("café"));
  const std::string text = utf8_of(U"e\u0301e\u0301o\u0301") + "\xFF";
  const TextError error = thrown<TextError>([&] { return latin.encode({"", text}); }).value();
  CHECK(error.string() == 1U);
  CHECK(error.offset() == 6);
  CHECK(error.cause().starts_with("after normalisation, the character U+00F3"));

  const Tokenizer lenient("chars:21-7E,E9/onehot", {.invalid = Invalid::replace});
  CHECK(lenient.ids("a\xFF") == std::vector<Id>{latin.codebook().char2int('a'), marker::unk});
  CHECK(thrown<TextError>([&] { return lenient.ids("\xFF\xEF\xBF\xBD"); }).value().offset() == 1);
  // This ideograph's normal form lies outside the Basic Multilingual Plane.
  CHECK(Tokenizer("coprime-3", {.unknown = Unknown::unk}).ids(U"\uFA6C") ==
        std::vector{marker::unk});
}

TEST_CASE("offsets index the original text") {
  const std::vector<std::string> texts = {utf8_of(U"e\u0301\uFB01") + "\xE4\xB8!"};
  const Tokenizer tokenizer(
      "wide-4", {Normalization::nfkc, Invalid::replace, {}, {.stx = true, .etx = true}});
  CHECK(offset_mapping(tokenizer.encode(texts), texts) ==
        std::vector<Span>{{0, 0}, {0, 3}, {3, 6}, {3, 6}, {6, 8}, {8, 9}, {9, 9}});
  const std::vector<std::u16string> wide = {u"\U0001F600e\u0301", u""};
  CHECK(offset_mapping(tokenizer.encode(wide), wide) ==
        std::vector<Span>{{0, 0}, {0, 2}, {2, 4}, {4, 4}, {0, 0}, {0, 0}, {}, {}});
  CHECK_THROWS_AS(offset_mapping(tokenizer.encode(wide), {u"a", u""}), SizeError);
}

TEST_CASE("spans run forwards, cover the text, and hold their character") {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const std::vector<std::u32string> texts = {tricky_text(300, seed)};
    for (const Normalization form : forms) {
      const Tokenizer tokenizer("wide-4", {form});
      const Batch batch = tokenizer.encode(texts);
      const std::vector<Span> spans = offset_mapping(batch, texts);
      // Where no span crosses a place, the text since the last such place gives these very rows.
      std::vector<Id> joined;
      std::int64_t start = 0;
      for (std::size_t i = 0; i < spans.size(); ++i) {
        const Span next = i + 1 < spans.size() ? spans[i + 1] : Span{spans[i].end, spans[i].end};
        REQUIRE((spans[i].begin <= next.begin && next.begin <= spans[i].end &&
                 spans[i].end <= next.end));
        if (next.begin < spans[i].end) continue;
        for (const Id id : tokenizer.ids(texts[0].substr(
                 static_cast<std::size_t>(start), static_cast<std::size_t>(next.begin - start))))
          joined.push_back(id);
        REQUIRE(joined.size() == i + 1);
        start = next.begin;
      }
      CHECK(start == std::ssize(texts[0]));
      CHECK(joined == batch.ids);
    }
  }
}

TEST_CASE("truncation counts normalised characters, however long the text is") {
  const std::u32string text = tricky_text(9000, 7);
  const std::vector<Id> all = Tokenizer("wide-4", {Normalization::nfkc}).ids(text);
  for (const std::size_t length : {1, 2047, 2048, 5000}) {
    const Tokenizer cutting(
        "wide-4",
        {Normalization::nfkc, {}, {}, {.max_length = length, .overflow = Overflow::truncate}});
    const std::vector<Id> expected(all.begin(), all.begin() + length);
    CHECK(cutting.encode({text}).ids == expected);
    Random random(length);
    CHECK(streamed(cutting, text, 4000, random) == expected);
  }
  const Tokenizer strict("wide-4", {.batch = {.max_length = 2}});
  CHECK(strict.encode({U"e\u0301e\u0301"}).width == 2);
  CHECK(thrown<TextError>([&] { return strict.encode({U"e\u0301e\u0301e"}); }).value().offset() ==
        4);
  Random random(0);
  CHECK(thrown<TextError>([&] { return streamed(strict, U"e\u0301e\u0301e", 1, random); })
            .value()
            .offset() == 4);
}

}  // namespace tokenizer_tests
