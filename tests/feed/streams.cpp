#include <string>
#include <string_view>
#include <vector>

#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "runebook/stream_encoder.hpp"
#include "support/samples.hpp"
#include "support/thrown.hpp"

namespace streams {

using namespace runebook;

std::vector<Id> in_chunks(const Codebook& book, std::string_view text, const EncodeOptions& options,
                          std::size_t longest, Random& random) {
  StreamEncoder stream(book, options);
  std::vector<Id> ids;
  const auto take = [&](std::span<const Id> more) {
    ids.insert(ids.end(), more.begin(), more.end());
  };
  while (!text.empty()) {
    const std::string chunk(text.substr(0, random.below(longest + 1)));
    take(stream.feed(chunk));
    text.remove_prefix(chunk.size());
  }
  take(stream.finish());
  return ids;
}

TEST_CASE("a character that is cut between chunks stays whole") {
  StreamEncoder stream(make_codebook(), {.invalid = Invalid::replace});
  CHECK(stream.feed("a\xF0\x9F").size() == 1);
  CHECK(stream.feed("\x98").empty());
  CHECK(stream.feed("\x80")[0] == 0x1F600 - 0x800);
  CHECK(stream.finish().empty());
}

TEST_CASE("chunks cut anywhere give the ids and the errors of one call") {
  Random random(11);
  const Codebook book = make_codebook("segment-3");
  const EncodeOptions lenient{Invalid::replace, Unknown::unk};
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    std::string text = support::random_text(Alphabet::utf8(seed % 2 == 0 ? 3 : 4), 90, seed);
    for (std::uint64_t n = random.below(12); n > 0; --n) {
      text[random.below(text.size())] = "\x80\xBF\xA0\xC3\xE0\xED\xF0\xF4"[random.below(8)];
    }
    text.resize(text.size() - random.below(3));
    const std::size_t longest = seed % 3 == 0 ? 1 : 9;
    INFO("seed " << seed);
    REQUIRE(in_chunks(book, text, lenient, longest, random) == book.ids(text, lenient));
    const auto whole = support::thrown<TextError>([&] { return book.ids(text); });
    const auto cut =
        support::thrown<TextError>([&] { return in_chunks(book, text, {}, longest, random); });
    REQUIRE(std::string(whole ? whole->what() : "") == (cut ? cut->what() : ""));
  }
}

TEST_CASE("a stream gets the markers and the truncation of a batch") {
  const Codebook book = make_codebook();
  const BatchOptions options{
      .max_length = 5, .overflow = Overflow::truncate, .stx = true, .etx = true};
  StreamEncoder stream(book, {}, 0, options);
  for (const std::string text : {"añ中😀z", "", "é"}) {
    std::vector<Id> ids;
    const auto keep = [&](std::span<const Id> more) {
      ids.insert(ids.end(), more.begin(), more.end());
    };
    for (const char byte : text) keep(stream.feed(std::string(1, byte)));
    keep(stream.finish());
    CHECK(ids == encode_batch(book, {text}, options).ids);
  }
  CHECK_THROWS_WITH(StreamEncoder(book, {}, 10, {.max_length = 2}).feed("añb"),
                    support::says("offset 13"));
}

}  // namespace streams
