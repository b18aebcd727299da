// Special tokens in alphabets, codes, decoders and saved files.
#include "runebook/chain.hpp"
#include "runebook/heads.hpp"
#include "runebook/masking.hpp"
#include "runebook/text_embedding.hpp"
#include "runebook/tokenizer.hpp"
#include "support/samples.hpp"

namespace special_token_tests {

using namespace runebook;
using Strings = std::vector<std::string>;
using support::says;

Strings numbered(int count) {
  Strings names;
  for (int i = 0; i < count; ++i) names.push_back('t' + std::to_string(i));
  return names;
}

TEST_CASE("special tokens change no row, and have rows of their own in every output") {
  Strings lines = {"utf8:2/utf8bits+binary:13+length",
                   "chars:41-5A,4E16@999/onehot+segment+cycle:7", "utf8:1/segment:2"};
  for (const Preset& preset : presets) {
    if (!preset.name.ends_with("-1") && !preset.name.ends_with("-2"))
      lines.emplace_back(preset.line);
  }
  for (const std::string& line : lines) {
    INFO(line);
    const Codebook plain = make_codebook(line);
    const Codebook few = with_special_tokens(plain, numbered(3));
    const Codebook book =
        with_special_tokens(plain, numbered(line.starts_with("utf8:3") ? 70 : 300));
    const Id first = plain.size();
    CHECK(book.alphabet().token_id("t2") == first + 2);
    CHECK(make_codebook(book.line()).size() == book.size());
    const std::vector<Id> old = {1, 33, first / 2, first - 8, first - 1};
    CHECK((book.dense(old) == plain.dense(old)));
    CHECK((book.dense(IdRange{first, 3}) == few.dense(IdRange{first, 3})));
    CHECK(book.ids(std::string("A\0", plain.alphabet().is_custom() ? 1 : 2)) ==
          plain.ids(std::string("A\0", plain.alphabet().is_custom() ? 1 : 2)));
    // A range takes the vector kernels, and an array the cache of rows.
    const IdRange range{first - 9, book.size() - first + 9};
    const std::vector<Id> ids = book.ids(range);
    support::on_every_isa([&] { CHECK((book.indices(range) == book.indices(ids))); });
    CHECK(book.decode_ids(book.dense(ids)) == ids);
    CHECK(book.decode_ids(book.sparse(ids)) == ids);
    CHECK(book.decode_ids(Packed{book.bits(ids)}) == ids);
    CHECK(book.decode_ids(Logits{Matrix<float>(20 * book.dense(ids).array() - 10)}) == ids);
  }
}

TEST_CASE("the rows of special tokens never change") {
  const Codebook book =
      with_special_tokens(make_codebook("utf8:4/segment+cycle:9+coprime:1000"), numbered(4096));
  CHECK(book.indices(std::array{1112071 + 65}) ==
        Matrix<int>{{1, 4 + 0x81, 261, 452 + 8, 461 + 136, 1461, 1461}});
  CHECK(book.decode_ids(book.dense(std::array{book.size() - 1})) == std::vector{book.size() - 1});
}

TEST_CASE("a special token costs two steps of a segment chain") {
  const Chain chain(with_special_tokens(make_codebook("segment-3"), numbered(256)));
  CHECK(chain.outputs() == Chain(make_codebook("segment-3")).outputs());
  CHECK(chain.steps(std::array{63495 + 255}) == Matrix<std::int64_t>{{0x83, 63, ignore_index}});
  CHECK(chain.find(std::array<Column, 2>{0x80, 1}) == 63496);
}

TEST_CASE("text never becomes a special token, which is shown or skipped in decoding") {
  const Tokenizer tokenizer(
      {.batch = {.suffix = {"a/b, %é"}}, .special_tokens = {"user", "a/b, %é"}});
  const std::string spelled = "user◁user▷<user>◈";
  CHECK(tokenizer.ids(spelled) == Tokenizer().ids(spelled));
  Batch batch = tokenizer.encode(std::vector<TextParts>{{Special{"user"}, "Hi", Special{"MSK"}}});
  CHECK(batch.ids == std::vector<Id>{1112071, 'H', 'i', marker::msk, 1112072});
  CHECK(tokenizer.decode(batch) == Strings{"Hi"});
  CHECK(tokenizer.decode(batch, {.show_markers = true})[0] == "◁user▷Hi◁MSK▷◁a/b, %é▷");
  CHECK(tokenizer.decode(std::vector<Id>(600, 1112071), {.show_markers = true}).size() == 6000);
  const NgramCode code;
  CHECK(TextEmbedding(code, Matrix<float>::Ones(code.dimension(), 1))(batch).minCoeff() > 0);
  CHECK(mask_characters(batch, 1, 0) == std::vector<std::int64_t>{-100, 'H', 'i', -100, -100});
  CHECK_THROWS_WITH(tokenizer.encode(std::vector<TextParts>{{"a"}, {Special{"bot"}}}),
                    says("string 1: no marker or special token has the name 'bot'"));
  CHECK_THROWS_WITH(tokenizer.encode(std::vector<TextParts>{{"ab", Special{"user"}, "c\xFF"}}),
                    says("string 0, byte offset 3"));
}

TEST_CASE("settings of format 4 open, and others keep their format") {
  const std::string saved =
      "utf8:4;user,a%2Fb/"
      "segment\nformat=4\nfingerprint=0f8f89915d9175d0\ninvalid=error\nunknown=error\n"
      "padding=right\nmax_length=9\nfixed_length=false\nmultiple=1\noverflow=truncate\noverlap=0\n"
      "stx=false\netx=false\nnormalization=none\ntruncation=longest-first\nspace_between_words="
      "true\n"
      "unicode=\nprefix=a%2Fb,SOH\nsuffix=\nseparator=user\ntruncation_side=left\n"
      "whole_graphemes=true\nsplit_words=true\nmax_word_length=3\n";
  const Settings settings = parse_settings(saved);
  CHECK(settings.batch.prefix == Strings{"a/b", "SOH"});
  CHECK(to_text(settings) == saved);
  CHECK(to_text(parse_settings(to_json({settings}))) == saved);
  CHECK(to_text(Tokenizer().settings()).find("format=3") != std::string::npos);
}

TEST_CASE("bad special tokens are refused with their cause") {
  const auto add = [](const char* line, const Strings& names) {
    return with_special_tokens(make_codebook(line), names);
  };
  CHECK_THROWS_WITH(add("wide-4", {"a", "b", "a"}), says("the name 'a' is taken"));
  CHECK_THROWS_WITH(add("wide-4", {"PAD"}), says("the name 'PAD' is taken"));
  CHECK_THROWS_WITH(add("wide-4", {""}), says("must have 1 to 256 bytes"));
  CHECK_THROWS_WITH(add("wide-4", {"a\n"}), says("without control characters"));
  CHECK_THROWS_WITH(add("wide-4", numbered(4097)), says("limit of 4096"));
  CHECK_THROWS_WITH(add("coprime-1", numbered(31)),
                    says("room for only 30 special tokens, not 31"));
  CHECK_THROWS_WITH(add("segment-1", {"a"}), says("segment:2 fits"));
  CHECK_THROWS_WITH(add("utf8:1/onehot", {"a"}), says("onehot has no columns"));
  CHECK_THROWS_WITH(make_codebook("utf8:4;a%4/segment"), says("expected a hexadecimal"));
  CHECK_THROWS_WITH(Tokenizer({.batch = {.prefix = {"CLS"}}}), says("has the name 'CLS'"));
  const IdSet set(std::array<Id, 1>{1112071}, add("wide-4", {"a"}).alphabet());
  CHECK_THROWS_WITH(set.check_against(add("wide-4", {"b"}).alphabet()), says("another alphabet"));
}

}  // namespace special_token_tests
