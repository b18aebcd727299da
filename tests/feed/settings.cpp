#include <string>

#include "runebook/io/description.hpp"
#include "runebook/runebook.hpp"
#include "support/catch.hpp"

namespace settings {

using namespace runebook;
using support::says;

// Format 1, as users have stored it. Every later release must read this.
constexpr const char* stored = R"(utf8:4/segment
format=1
fingerprint=f15ec8108f376d4a
invalid=replace
unknown=unk
padding=left
max_length=64
fixed_length=true
multiple=8
overflow=windows
overlap=5
stx=true
etx=false
)";

std::string with(const std::string& from, const std::string& to) {
  std::string text = stored;
  return text.replace(text.find(from), from.size(), to);
}

TEST_CASE("stored settings open whole, and save to the same text") {
  const Settings read = parse_settings(stored);
  CHECK(read.codebook.line() == "utf8:4/segment");
  CHECK((read.encode.invalid == Invalid::replace && read.encode.unknown == Unknown::unk));
  CHECK(read.batch == BatchOptions{Padding::left, 64, true, 8, Overflow::windows, 5, true, false});
  CHECK(to_text(read) == stored);
  CHECK(to_text(parse_settings("\xEF\xBB\xBF\r\n" +
                               with("\nstx=true\n", "\r\n\r\n stx = true\r\n"))) == stored);
  CHECK(parse_settings("rs-4\n").batch == BatchOptions{});
}

TEST_CASE("settings that were changed or cut are refused") {
  CHECK_THROWS_WITH(parse_settings(with("utf8:4", "utf8:3")), says("line has changed"));
  CHECK_THROWS_WITH(parse_settings(with("format=1", "format=5")), says("reads formats 1 to 4"));
  CHECK_THROWS_WITH(parse_settings(with("etx=false\n", "")), says("'etx' is missing"));
  CHECK_THROWS_WITH(parse_settings(with("=left", "=up")), says("'padding' cannot be 'up'"));
  CHECK_THROWS_WITH(parse_settings(with("stx=", "etx=true\nstx=")), says("unknown or repeated"));
  CHECK_THROWS_WITH(parse_settings(with("overlap=5", "overlap")), says("line 11"));
  CHECK_THROWS_WITH(parse_settings(with("multiple=8", "multiple=0")), says("multiple"));
  CHECK_THROWS_WITH(parse_settings("\n"), says("'codebook' is missing"));
  CHECK_THROWS_WITH(load_settings("no such file"), says("cannot read no such file"));
}

TEST_CASE("comments and other line ends do no harm") {
  CHECK(to_text(parse_settings("# A note.\r" + with("\nstx=", "\r  # Another.\rstx="))) == stored);
}

TEST_CASE("a description saves and opens, also as settings") {
  const Description saved{
      parse_settings(stored), Form::bits, Records::jsonl, "\"é\\\n\1", "0/2", {7, 57}, {2}};
  const std::string json = to_json(saved);
  CHECK_THAT(json, says(R"("key": "\"é\\\n\u0001")") && says(R"("shape": [7, 57])") &&
                       says(R"("stx": true)"));
  CHECK(to_json(parse_description(json)) == json);
  CHECK(to_text(parse_settings(json)) == stored);
  CHECK(parse_description(R"({"codebook":"utf8:1\/segment","key":"\ud83d\ude00"})").key == "😀");
  CHECK_THROWS_WITH(parse_settings(json.substr(0, 30)), says("closing quote"));
  CHECK_THROWS_WITH(parse_settings(R"({"codebook": {}})"), says("offset 13"));
  CHECK_THROWS_WITH(parse_description(R"({"codebook": "rs-1", "as": "png"})"),
                    says("cannot be 'png'"));
}

}  // namespace settings
