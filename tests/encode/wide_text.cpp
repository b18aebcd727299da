// UTF-16, UTF-32 and wide strings are text wherever UTF-8 is.
#include "runebook/embedding.hpp"
#include "runebook/heads.hpp"
#include "runebook/runebook.hpp"
#include "runebook/stream_encoder.hpp"
#include "runebook/text/character_counts.hpp"
#include "runebook/train/corpus.hpp"
#include "support/samples.hpp"
#include "support/thrown.hpp"

namespace wide_text_tests {

using namespace runebook;
using support::thrown;

TEST_CASE("every kind of string gives the ids of its UTF-8") {
  const Codebook book = make_codebook("coprime-4");
  const std::vector<Id> expected = book.ids("a\x02é\xEF\xBF\xBD😀");
  const std::u32string points = U"a\x02é\uFFFD😀";
  CHECK(book.ids(u"a\x02é\uFFFD😀") == expected);
  CHECK(book.ids(L"a\x02é\uFFFD😀") == expected);
  CHECK(book.ids(points) == expected);
  CHECK(book.ids(std::vector(points.begin(), points.end())) == expected);
  CHECK(encode_batch(book, {points}).ids == expected);
  const Source kept = std::u16string(100, u'é');
  CHECK(book.count(kept) == 100);
  CHECK(book.dense(points) == book.dense(expected));
  CHECK(targets(book, points) == targets(book, expected));
  CHECK(alphabet_of(u"é😀").line() == "chars:E9,1F600");
  CHECK(train::count_pairs(u"\uFEFFab\r\n").training.characters() == U"\nab");
}

TEST_CASE("the wide kernels agree with UTF-8 on every instruction set and alphabet") {
  const std::string text = support::random_text(Alphabet::utf8(4), 5000, 1) + std::string(99, 'a');
  const std::u32string points = characters_of(text);
  std::u16string units;
  for (const char32_t c : points) {
    if (c > 0xFFFF) units += static_cast<char16_t>(0xD7C0 + (c >> 10));
    units += static_cast<char16_t>(c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
  }
  for (const char* preset : {"coprime-4", "coprime-2", "european"}) {
    const Codebook book = make_codebook(preset);
    const std::vector<Id> expected = book.ids(text, {.unknown = Unknown::unk});
    support::on_every_isa([&] {
      CHECK(book.ids(points, {.unknown = Unknown::unk}) == expected);
      CHECK(book.ids(units, {.unknown = Unknown::unk}) == expected);
    });
  }
  // The halves of a pair lie on both sides of every block's end and of the cut between threads.
  std::u16string faces = u"a";
  for (int i = 0; i < 600000; ++i) faces += u"😀";
  CHECK(make_codebook().count(faces, {.threads = 2}) == 600001);
}

TEST_CASE("a lone surrogate follows the policy, and its offset counts code units") {
  const Codebook book = make_codebook();
  for (const std::size_t offset : {0, 31, 32, 2047, 5000}) {
    for (const std::u16string& fault :
         {std::u16string{0xD83D}, {0xDE00, 'b'}, {0xD83D, 0xD83D, 0xDE00}}) {
      const std::u16string text = std::u16string(offset, u'a') + fault;
      const TextError error = thrown<TextError>([&] { return book.ids(text); }).value();
      CHECK(std::string(error.what())
                .starts_with(fmt::format("offset {}: ill-formed UTF-16", offset)));
      const std::vector<Id> ids = book.ids(text, {.invalid = Invalid::replace});
      CHECK(ids.size() == offset + std::min<std::size_t>(fault.size(), 2));
      CHECK(ids[offset] == book.char2int(0xFFFD));
    }
  }
  // UTF-32 has no pairs.
  CHECK(book.decode(book.ids(std::u32string{0xD83D, 0xDE00, 0x110000, 0xFFFFFFFF},
                             {.invalid = Invalid::replace})) == "����");
}

TEST_CASE("arrays of code points have no surrogate pairs") {
  const Codebook book = make_codebook();
  std::vector<std::uint8_t> latin(256);
  std::iota(latin.begin(), latin.end(), std::uint8_t{0});
  std::vector<std::uint16_t> basic(40, 0xFFFD);
  basic[20] = 0xD83D;
  basic[21] = 0xDE00;
  support::on_every_isa([&] {
    for (const std::size_t size : {5, 16, 37, 256}) {
      CHECK(book.ids(TextView::of_code_points(latin.data(), size)) ==
            book.ids(std::u32string(latin.begin(), latin.begin() + size)));
    }
    CHECK(book.ids(TextView::of_code_points(basic.data(), 40), {Invalid::replace}) ==
          std::vector(40, book.char2int(0xFFFD)));
  });
}

TEST_CASE("a stream may cut a surrogate pair, but not change its encoding") {
  const Codebook book = make_codebook();
  StreamEncoder stream(book);
  CHECK(stream.feed(std::u16string{'a', 0xD83D}).size() == 1);
  CHECK_THROWS_AS(stream.feed("b"), ConfigError);
  CHECK(stream.feed(std::u16string{0xDE00, 0xD83D})[0] == book.char2int(U'😀'));
  CHECK(thrown<TextError>([&] { return stream.finish(); }).value().offset() == 3);
}

TEST_CASE("decoders and heads take flat memory") {
  const Codebook book = make_codebook("coprime-4");
  std::vector<float> flat(std::size_t{2} * book.dimension());
  book.dense_into("hé", flat);
  CHECK(book.decode(as_rows(flat, book.dimension())) == "hé");
  const Logits logits{as_rows(flat.data(), flat.size(), book.dimension())};
  CHECK(book.decode(logits) == "hé");
  CHECK(binarize(book, logits) == book.dense<std::uint8_t>("hé"));
  CHECK(softmax(book, as_rows(std::span(flat), book.dimension())).rows() == 2);
  CHECK_THROWS_AS(as_rows(flat, 100), SizeError);
}

}  // namespace wide_text_tests
