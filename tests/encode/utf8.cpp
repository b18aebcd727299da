#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "runebook/text/printable.hpp"
#include "support/reference_utf8.hpp"
#include "support/samples.hpp"
#include "support/thrown.hpp"

namespace utf8_tests {

using namespace runebook;
using namespace std::string_view_literals;
using support::says;

/// Whether both policies agree with the reference decoder.
bool agrees(const Codebook& book, std::string_view text) {
  const support::ReferenceText expected = support::reference_decode(text);
  std::vector<Id> ids;
  for (const char32_t c : expected.characters) {
    ids.push_back(book.alphabet().contains(c) ? book.char2int(c) : marker::unk);
  }
  const auto error =
      support::thrown<TextError>([&] { return book.count(text, {.unknown = Unknown::unk}); });
  // A text that the count has found well-formed is then decoded without checks.
  std::vector<Id> unchecked(ids.size());
  if (!error) book.ids_into(text, unchecked, {.unknown = Unknown::unk});
  return book.ids(text, {Invalid::replace, Unknown::unk}) == ids && (error || unchecked == ids) &&
         (error ? error->offset() == expected.first_fault : !expected.first_fault);
}

TEST_CASE("all 1,112,064 characters round-trip through ids") {
  const Codebook book = make_codebook();
  std::string text;
  std::vector<Id> expected;
  Id displaced = 1112064;
  for (char32_t c = 0; c <= 0x10FFFF; c = c == 0xD7FF ? 0xE000 : c + 1) {
    utf8::append(text, c);
    const bool moved = c <= 4 || c == 0x15 || c == 0x1A;
    expected.push_back(moved ? displaced++ : (c < 0xD800 ? c : c - 0x800));
  }
  REQUIRE(expected.size() == 1112064);
  support::on_every_isa([&] { CHECK((book.ids(text) == expected)); });
  CHECK((book.decode(expected) == text));
  CHECK(support::reference_decode(text).characters.size() == expected.size());
  std::size_t wrong = 0;
  for (const Id id : expected) wrong += book.char2int(book.int2char(id)) != id ? 1 : 0;
  CHECK(wrong == 0);
}

TEST_CASE("ill-formed UTF-8 of every kind is found at every offset of a window") {
  constexpr std::array faults = {
      "\x80"sv,     "\xBF"sv,         "\xC0\x80"sv,         "\xC1\xBF"sv,
      "\xC2"sv,     "\xE0\x80\x80"sv, "\xE0\x9F\xBF"sv,     "\xE1"sv,
      "\xE1\x80"sv, "\xED\xA0\x80"sv, "\xED\xBF\xBF"sv,     "\xF0\x8F\xBF\xBF"sv,
      "\xF0"sv,     "\xF1\x80"sv,     "\xF1\x80\x80"sv,     "\xF4\x90\x80\x80"sv,
      "\xFF"sv,     "\xC2\xA9\x80"sv, "\xF5\x80\x80\x80"sv, "\xF8\x88\x80\x80\x80"sv};
  const Codebook book = make_codebook();
  support::on_every_isa([&] {
    for (const std::string_view filler : {"a", "я", "中", "😀"}) {
      for (std::size_t offset = 0; offset < 136; ++offset) {
        // Long texts are counted before they are read, so both routes are taken.
        std::string before(offset % filler.size() + (offset % 2 == 0 ? 0 : 2048), 'a');
        for (std::size_t i = 0; i < offset / filler.size(); ++i) before += filler;
        for (const std::string_view fault : faults) {
          const std::string cut = before + std::string(fault);
          INFO(filler << " x " << offset << ", then " << printable(fault));
          REQUIRE((agrees(book, cut) &&
                   agrees(book, cut + std::string(filler) + std::string(70, 'b'))));
        }
      }
    }
  });
}

TEST_CASE("damaged random text agrees with the reference decoder in every alphabet") {
  support::on_every_isa([] {
    for (const char* name : {"segment-1", "segment-2", "segment-3", "segment-4", "european"}) {
      const Codebook book = make_codebook(name);
      Random random(1);
      for (std::uint64_t seed = 0; seed < 60; ++seed) {
        std::string text = support::random_text(Alphabet::utf8(4), 1 + random.below(3000), seed);
        for (std::uint64_t n = random.below(3) * random.below(30); n > 0; --n) {
          text[random.below(text.size())] = static_cast<char>(random.next());
        }
        INFO(name << ", seed " << seed);
        REQUIRE(agrees(book, text));
      }
    }
  });
}

TEST_CASE("any mix of character lengths agrees with the reference decoder") {
  // The edges of each length, and of the surrogates.
  const std::u32string_view edges = U"a\x7F\x80\x7FF\x800\xD7FF\xE000\xFFFF\x10000\x10FFFF";
  const Codebook book = make_codebook();
  support::on_every_isa([&] {
    Random random(2);
    for (std::size_t kinds = 2; kinds <= edges.size(); ++kinds) {
      for (const std::size_t ascii : {0, 3, 40}) {
        std::string text;
        while (text.size() < 6000) {
          text.append(random.below(ascii + 1), ' ');
          utf8::append(text, edges[kinds - 1 - random.below(1 + random.below(kinds))]);
        }
        REQUIRE(agrees(book, text));
      }
    }
  });
}

TEST_CASE("a custom alphabet finds ASCII of any id, and misses none that it lacks") {
  std::string text;
  for (char c = 0; c < 127; ++c) text += std::string(70, 'a') + static_cast<char>(c + 1);
  // The letters have ids on both sides of 255 in the second alphabet.
  for (const char* line : {"chars:61-7A,21-5F/segment", "chars:400-4D0,61-7A,21-5F/segment"})
    support::on_every_isa([&] { CHECK(agrees(make_codebook(line), text)); });
}

TEST_CASE("replacement follows the example in the Unicode Standard") {
  const auto text = "\x61\xF1\x80\x80\xE1\x80\xC2\x62\x80\x63\x80\xBF\x64"sv;
  const Codebook book = make_codebook();
  CHECK(book.decode(book.ids(text, {.invalid = Invalid::replace})) == "a���b�c��d");
  CHECK(make_codebook("segment-2").ids("a\xFF", {.invalid = Invalid::replace}) ==
        std::vector<Id>{'a', marker::unk});
}

TEST_CASE("the first fault is the one reported, with its cause") {
  const Codebook book = make_codebook("segment-2");
  for (const std::size_t lead : {0, 5000}) {
    const std::string before(lead, 'a');
    CHECK_THROWS_WITH(
        book.ids(before + "é中\xFF"),
        fmt::format("byte offset {}: the character U+4E2D '中' is not in the alphabet "
                    "'utf8:2'; utf8:3 has it",
                    lead + 2));
    CHECK_THROWS_WITH(
        book.ids(before + "é\xED\xA0\x80中"),
        says(fmt::format("offset {}: ill-formed UTF-8: the byte 0xED starts a surrogate",
                         lead + 2)));
    CHECK_THROWS_WITH(make_codebook("european").ids(before + "é中"),
                      says(fmt::format("offset {}:", lead + 2)));
  }
}

TEST_CASE("é is not the byte 0xE9") {
  const Codebook book = make_codebook();
  CHECK(book.ids("é") == std::vector<Id>{233});
  CHECK(book.ids(u8"é") == std::vector<Id>{233});
  CHECK_THROWS_AS(book.ids("\xE9"), TextError);
  CHECK(book.decode(std::vector<Id>{233}) == "\xC3\xA9");
}

TEST_CASE("a marker's glyph, spelling or control character is ordinary text") {
  const auto text = "◌◀◂▸▶◍▒ ◁STX▷ PAD \0\1\2\3\4\x15\x1A"sv;
  const Codebook book = make_codebook();
  for (const Id id : book.ids(text)) CHECK_FALSE(is_marker(id));
  CHECK(book.decode(book.dense(text)) == text);
  CHECK(book.int2char(marker::pad) == U'◌');
  CHECK(book.char2int(U'◌') == 0x25CC);
  const std::vector<Id> ids = {marker::stx, 'a',         marker::unk,
                               marker::msk, marker::etx, marker::pad};
  CHECK(book.decode(ids) == "a�");
  CHECK(book.decode(ids, {.show_markers = true}) == "◁STX▷a◁UNK▷◁MSK▷◁ETX▷◁PAD▷");
}

TEST_CASE("messages cannot drive a terminal") {
  CHECK(printable("a\x1B[0m\n\xFF\xC2\x9B\xE2\x80\xAE中") ==
        "a\\u{1B}[0m\\n\\xFF\\u{9B}\\u{202E}中");
  CHECK_THROWS_WITH(make_codebook("\x1B[2J"), says("\\u{1B}[2J"));
}

}  // namespace utf8_tests
