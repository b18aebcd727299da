// Pairs, and text that is already split into words.
#include "runebook/batch.hpp"
#include "runebook/runebook.hpp"
#include "support/catch.hpp"
#include "support/thrown.hpp"

namespace pair_tests {

using namespace runebook;
using Strings = std::vector<std::string>;
using support::thrown;

/// Shows each sequence with ^ for STX, | for ETX and _ for padding.
Strings shown(const Batch& batch) {
  Strings all(batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    for (std::size_t row = batch.offsets[i]; row < batch.offsets[i + 1]; ++row) {
      all[i] += batch.ids[row] < 4 ? "_?^|"[batch.ids[row]] : static_cast<char>(batch.ids[row]);
    }
  }
  return all;
}

Batch encode(const Strings& texts, const Strings& pairs, const BatchOptions& options) {
  return BatchEncoder(make_codebook(), options).encode(texts, pairs);
}

TEST_CASE("a pair has markers, type ids and the offsets of both texts") {
  const Strings texts = {"ab", ""};
  const Strings pairs = {"c", "d"};
  const Batch batch = encode(texts, pairs, {.padding = Padding::left, .stx = true, .etx = true});
  CHECK(shown(batch) == Strings{"^ab|c|", "__^|d|"});
  CHECK(batch.type_ids() == std::vector<std::uint8_t>{0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1});
  CHECK(
      offset_mapping(batch, texts, pairs) ==
      std::vector<Span>{
          {0, 0}, {0, 1}, {1, 2}, {2, 2}, {0, 1}, {1, 1}, {}, {}, {0, 0}, {0, 0}, {0, 1}, {1, 1}});
  CHECK(decode_batch(make_codebook(), batch.ids, batch, {.stop_at_etx = true}) ==
        Strings{"ab", "c", "", "d"});
  CHECK(shown(encode(texts, pairs, {})) == Strings{"ab|c", "|d__"});
  CHECK_THROWS_AS(offset_mapping(batch, texts), SizeError);
  CHECK_THROWS_AS(encode(texts, {"c"}, {}), SizeError);
}

TEST_CASE("longest first drops one character after another from the longer text") {
  for (std::size_t room = 2; room < 8; ++room) {
    for (std::size_t a = 0; a < 10; ++a) {
      for (std::size_t b = 0; b < 10; ++b) {
        Strings cut = {std::string(a, 'a'), std::string(b, 'b')};
        const Batch batch =
            encode({cut[0]}, {cut[1]}, {.max_length = room + 1, .overflow = Overflow::truncate});
        while (cut[0].size() + cut[1].size() > room) {
          cut[(cut[0].size() == cut[1].size() ? a <= b : cut[0].size() > cut[1].size()) ? 0 : 1]
              .pop_back();
        }
        REQUIRE(shown(batch) == Strings{cut[0] + '|' + cut[1]});
      }
    }
  }
}

TEST_CASE("only the second text is cut, or split into windows") {
  BatchOptions options{.max_length = 8,
                       .overflow = Overflow::truncate,
                       .stx = true,
                       .etx = true,
                       .truncation = Truncation::only_second};
  CHECK(shown(encode({"abcd"}, {"123"}, options)) == Strings{"^abcd|1|"});
  CHECK(thrown<TextError>([&] { return encode({"abcde"}, {"1"}, options); }).value().offset() == 4);
  options.overflow = Overflow::windows;
  options.overlap = 1;
  const Strings texts = {"ab", "c"};
  const Strings pairs = {"123456", "7"};
  const Batch batch = encode(texts, pairs, options);
  CHECK(shown(batch) == Strings{"^ab|123|", "^ab|345|", "^ab|56|_", "^c|7|___"});
  CHECK(offset_mapping(batch, texts, pairs)[12] == Span{2, 3});
  CHECK(decode_batch(make_codebook(), batch.ids, batch) == Strings{"ab", "123456", "c", "7"});
  CHECK_THROWS_AS(encode({"abcd"}, {"123"}, options), TextError);
  options.overlap = 5;
  CHECK_THROWS_AS(encode({""}, {"123456789"}, options), ConfigError);
}

TEST_CASE("an error names the pair, the text and the offset") {
  const auto message = [](const Strings& texts, const Strings& pairs) {
    return std::string(
        thrown<TextError>([&] { return encode(texts, pairs, {.max_length = 5}); }).value().what());
  };
  CHECK(message({"a", "b"}, {"c", "d\xFF"})
            .starts_with("string 1, second text, byte offset 1: ill-formed"));
  CHECK(message({"ab"}, {"ééé"})
            .starts_with("string 0, second text, byte offset 4: the texts have 2 and 3"));
  CHECK(message({"abcde"}, {""}).starts_with("string 0, byte offset 4:"));
}

TEST_CASE("split words get spaces, word ids and offsets within each word") {
  const Codebook book = make_codebook();
  const std::vector<Strings> sentences = {{"ab", "c"}, {}};
  BatchOptions options{.stx = true};
  const Batch batch = encode_batch(book, sentences, options);
  CHECK(shown(batch) == Strings{"^ab c", "^____"});
  CHECK(batch.word_ids == std::vector<std::int32_t>{-1, 0, 0, -1, 1, -1, -1, -1, -1, -1});
  CHECK(offset_mapping(batch, sentences) ==
        std::vector<Span>{{0, 0}, {0, 1}, {1, 2}, {2, 2}, {0, 1}, {0, 0}, {}, {}, {}, {}});

  options = {.max_length = 2, .overflow = Overflow::windows, .space_between_words = false};
  CHECK(encode_batch(book, sentences, options).word_ids ==
        std::vector<std::int32_t>{0, 0, 1, -1, -1, -1});
  options = {.max_length = 6, .overflow = Overflow::truncate};
  const std::vector<Strings> words = {{"a", "b", "c", "d", "e"}};
  const Batch pair = BatchEncoder(book, options).encode(Strings{"xy"}, words);
  CHECK(shown(pair) == Strings{"xy|a b"});
  CHECK(pair.word_ids == std::vector<std::int32_t>{-1, -1, -1, 0, -1, 1});

  const std::vector<Strings> bad = {{"a", "b\xFF"}};
  CHECK(std::string(thrown<TextError>([&] { return encode_batch(book, bad); }).value().what())
            .starts_with("string 0, word 1, byte offset 1:"));
  CHECK(thrown<TextError>([&] { return encode_batch(book, words, {.max_length = 4}); })
            .value()
            .place()
            .word == 2U);
}

}  // namespace pair_tests
