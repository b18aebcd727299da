#include <algorithm>
#include <string>
#include <vector>

#include "runebook/batch.hpp"
#include "runebook/masking.hpp"
#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "support/samples.hpp"
#include "support/thrown.hpp"

namespace batches {

using namespace runebook;
using support::says;
using Texts = std::vector<std::string>;
using Ids = std::vector<Id>;
using Sizes = std::vector<std::size_t>;
using Offsets = std::vector<std::int64_t>;

TEST_CASE("a batch is padded, ragged, marked and cut as asked, empty strings too") {
  const Codebook book = make_codebook("coprime-2");
  const Texts texts = {"añb", "", "c"};
  const Batch right = encode_batch(book, texts);
  CHECK(right.ids == Ids{'a', 241, 'b', 0, 0, 0, 'c', 0, 0});
  CHECK(right.lengths == Sizes{3, 0, 1});
  CHECK(right.mask() == std::vector<std::uint8_t>{1, 1, 1, 0, 0, 0, 1, 0, 0});
  const Batch left = encode_batch(book, texts, {.padding = Padding::left, .multiple = 2});
  CHECK(left.ids == Ids{0, 'a', 241, 'b', 0, 0, 0, 0, 0, 0, 0, 'c'});
  const Batch ragged = encode_batch(book, texts, {.padding = Padding::none, .stx = true});
  CHECK(ragged.ids == Ids{2, 'a', 241, 'b', 2, 2, 'c'});
  CHECK(ragged.offsets == Sizes{0, 4, 5, 7});
  const Batch cut = encode_batch(
      book, texts, {.max_length = 3, .overflow = Overflow::truncate, .stx = true, .etx = true});
  CHECK(cut.ids == Ids{2, 'a', 3, 2, 3, 0, 2, 'c', 3});
  CHECK(encode_batch(book, texts, {.max_length = 9, .fixed_length = true}).width == 9);
  CHECK(decode_batch(book, Ids{}, encode_batch(book, Texts{})).empty());
  CHECK(decode_batch(book, Ids{}, encode_batch(book, {"", ""})) == Texts{"", ""});
}

TEST_CASE("windows overlap, and know their place") {
  const Codebook book = make_codebook();
  const Texts texts = {"aébcd", "x"};
  const Batch batch = encode_batch(
      book, texts, {.max_length = 4, .overflow = Overflow::windows, .overlap = 1, .etx = true});
  CHECK(batch.ids == Ids{'a', 233, 'b', 3, 'b', 'c', 'd', 3, 'x', 3, 0, 0});
  CHECK((batch.origins[1].string == 0 && batch.origins[1].first_character == 2));
  CHECK(byte_offsets(batch, texts) == Offsets{0, 1, 3, 4, 3, 4, 5, 6, 0, 1, -1, -1});
}

TEST_CASE("offsets do not drift after an accent, a run of one emoji, or replaced bytes") {
  const Texts texts = {"é😀😀😀a\xE2\x82z"};
  const Batch batch = encode_batch(make_codebook(), texts, {.stx = true, .etx = true},
                                   {.invalid = Invalid::replace});
  CHECK(byte_offsets(batch, texts) == Offsets{0, 0, 2, 6, 10, 14, 15, 17, 18});
}

TEST_CASE("decoding a batch gives the strings back, and no string depends on its neighbours") {
  const Codebook book = make_codebook("rs-4");
  Random random(9);
  Texts texts;
  for (const std::size_t length : {5, 0, 2100, 17, 1, 16, 64}) {
    texts.push_back(support::random_text(book.alphabet(), length, random.next()));
  }
  for (const Padding padding : {Padding::right, Padding::left, Padding::none}) {
    for (const bool marked : {false, true}) {
      const BatchOptions options{padding, 18, false, 1, Overflow::windows, 3, marked, marked};
      BatchEncoder encoder(book, options);
      const Batch all = encoder.encode(texts);
      CHECK(decode_batch(book, Packed{book.bits(all.ids)}, all, {.stop_at_etx = true}) == texts);
      const Batch& alone = encoder.encode(Texts{texts[0]});
      CHECK(std::equal(alone.ids.begin(), alone.ids.end(), &all.ids[all.first_row(0)]));
    }
  }
}

TEST_CASE("an error names the string and the offset") {
  const Codebook book = make_codebook("segment-2");
  CHECK_THROWS_WITH(encode_batch(book, {"a", "é中"}),
                    says("string 1, byte offset 2: the character U+4E2D"));
  // The halves of a character in neighbouring strings must not join.
  const auto error = support::thrown<TextError>([&] {
    return encode_batch(book, {"", "", "a\xC3", "\xA9"});
  });
  CHECK((error && error->string() == 2U && error->offset() == 1));
  CHECK_THROWS_WITH(encode_batch(book, {"ééé"}, {.max_length = 2}),
                    says("string 0, byte offset 4: the string has 3"));
  for (const BatchOptions& options :
       {BatchOptions{.fixed_length = true}, BatchOptions{.overflow = Overflow::truncate},
        BatchOptions{.max_length = 2, .stx = true, .etx = true},
        BatchOptions{.max_length = 6, .multiple = 4},
        BatchOptions{.max_length = 4, .overflow = Overflow::windows, .overlap = 4}}) {
    CHECK_THROWS_AS(encode_batch(book, {"a"}, options), ConfigError);
  }
}

TEST_CASE("masking is seeded, returns the labels, and spares markers and padding") {
  const Codebook book = make_codebook();
  const std::string text = support::random_text(book.alphabet(), 4000, 10);
  const Batch plain = encode_batch(book, {"short", text}, {.stx = true});
  Batch masked = plain;
  const std::vector<std::int64_t> labels = mask_characters(masked, 0.15, 1);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const bool hidden = masked.ids[i] == marker::msk;
    REQUIRE((hidden ? labels[i] == plain.ids[i] && !is_marker(plain.ids[i])
                    : labels[i] == ignore_index && masked.ids[i] == plain.ids[i]));
  }
  const auto hidden = std::count(masked.ids.begin(), masked.ids.end(), marker::msk);
  CHECK((hidden > 510 && hidden < 690));
  for (const std::uint64_t seed : {1, 2}) {
    Batch alone = encode_batch(book, {text}, {.stx = true});
    mask_characters(alone, 0.15, seed);
    CHECK(std::equal(alone.ids.begin(), alone.ids.end(), &masked.ids[masked.first_row(1)]) ==
          (seed == 1));
  }
  CHECK_THROWS_AS(mask_characters(masked, 1.5, 1), ConfigError);
}

}  // namespace batches
