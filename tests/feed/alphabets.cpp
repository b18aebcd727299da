#include <string>
#include <string_view>
#include <vector>

#include "runebook/io/settings.hpp"
#include "runebook/runebook.hpp"
#include "runebook/text/character_counts.hpp"
#include "support/catch.hpp"

namespace alphabets {

using namespace runebook;
using namespace std::string_view_literals;
using support::says;

TEST_CASE("a custom alphabet numbers its characters from 33, in the order given") {
  const Alphabet alphabet("chars:7A,61-63,62,A,20AC,0");
  CHECK(alphabet.size() == 39);
  CHECK(alphabet.char2int('z') == 33);
  CHECK(alphabet.char2int('c') == 36);
  CHECK(alphabet.char2int(U'€') == 37);
  CHECK(alphabet.char2int(0) == 38);
  CHECK(alphabet.char2int('\n') == 10);
  CHECK(alphabet.int2char(37) == U'€');
  for (const char32_t c :
       {U'\1', U'\x7F', U'd', U'\U0010FFFF', char32_t{0xD800}, char32_t{0x110000}}) {
    CHECK_FALSE(alphabet.contains(c));
    CHECK_THROWS_AS(alphabet.char2int(c), Error);
  }
  CHECK_THROWS_AS(alphabet.int2char(39), Error);
  CHECK(alphabet_of("zab cz€").line() == "chars:7A,61-63,20AC");
}

TEST_CASE("counted alphabets ignore order, rare characters and a byte order mark") {
  CharacterCounts counts;
  counts.add_document("\xEF\xBB\xBFzzé");
  counts.add_document("aa\r\n");
  CHECK_THROWS_WITH(counts.add_document("\xEF\xBB\xBFqq\xFF"), says("byte offset 5"));
  CHECK(Alphabet::from_ranges(counts.ranges()).line() == "chars:61,7A,E9");
  CHECK(Alphabet::from_ranges(counts.ranges(2), 64).line() == "chars:61,7A@64");
  CHECK(counts.count('z') == 2);
}

TEST_CASE("extending within the capacity changes no id and no row") {
  const std::vector<CharRange> arabic = {{0x600, 0x6FF}};
  for (const char* code :
       {"coprime:3,5,11,13+choose:24,3+cycle:4,6,8,10,12", "segment", "onehot"}) {
    const Codebook base{Alphabet::european(), parse_code(code)};
    const Codebook more{base.alphabet().extended(arabic), parse_code(code)};
    CHECK(more.size() == base.size() + 256);
    CHECK((more.dense<std::uint8_t>(base.all_ids()) == base.table()));
    CHECK(more.ids("é€😀") == base.ids("é€😀"));
    CHECK(more.decode(more.dense("سلام")) == "سلام");
    CHECK((more.extends(base) && base.extends(base) && !base.extends(more)));
  }
  const Codebook book = make_codebook("chars:41-5A@99/choose:20,2");
  CHECK_FALSE(make_codebook("chars:41-5B@98/choose:20,2").extends(book));
  CHECK_FALSE(make_codebook("chars:40-5A@99/choose:20,2").extends(book));
  CHECK_FALSE(make_codebook("chars:41-5B@99/choose:21,2").extends(book));
  CHECK_THROWS_WITH(book.alphabet().extended(arabic), says("past its capacity of 99"));
}

TEST_CASE("a NUL survives in a saved vocabulary") {
  const auto text = "a\0b"sv;
  const Settings saved = parse_settings(to_text({Codebook(alphabet_of(text), Segment{})}));
  CHECK(saved.codebook.decode(saved.codebook.dense(text)) == text);
}

TEST_CASE("overlapping ranges cost no more than their characters") {
  std::string line = "chars:21";
  for (int i = 0; i < 20000; ++i) line += fmt::format(",{:X}-10FFFF", 0x21 + i);
  CHECK(Alphabet(line).line() == "chars:21-10FFFF");
}

}  // namespace alphabets
