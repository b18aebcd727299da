#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include "runebook/batch.hpp"
#include "runebook/embedding.hpp"
#include "runebook/text_embedding.hpp"
#include "support/samples.hpp"

namespace threads {

using namespace runebook;

#if !defined(__EMSCRIPTEN__) || defined(__EMSCRIPTEN_PTHREADS__)
TEST_CASE("a const codebook serves several threads while its cache fills") {
  const std::string text = support::random_text(Alphabet::utf8(4), 30000, 1);
  const Codebook alone = make_codebook("coprime-4");
  const Matrix<std::uint8_t> bits = alone.bits(text);
  const Matrix<std::int32_t> indices = alone.indices(text);
  const Codebook shared = make_codebook("coprime-4");
  std::string start;
  for (int i = 0; i < 2000; ++i)
    start +=
        text.substr(start.size(), utf8::decode(std::string_view(text).substr(start.size())).length);
  std::vector<int> agrees(4);
  std::vector<std::thread> workers;
  workers.reserve(agrees.size());
  for (int& result : agrees) {
    workers.emplace_back([&] {
      result = static_cast<int>(shared.bits(text) == bits && shared.indices(text) == indices &&
                                shared.decode(Packed{bits.topRows(2000)}) == start);
    });
  }
  for (std::thread& worker : workers) worker.join();
  CHECK(agrees == std::vector{1, 1, 1, 1});
}
#endif

TEST_CASE("the thread count changes no vector of a text embedding") {
  const NgramCode code({.n = 3, .rows = 256});
  const TextEmbedding layer(code, Matrix<float>::Random(code.dimension(), 32));
  const std::vector texts(7, support::random_text(Alphabet::utf8(1), 2000, 1));
  const Batch batch = encode_batch(make_codebook(), texts);
  CHECK((layer(batch, {.threads = 3}) == layer(batch)));
  CHECK((layer.by_text(batch, {.threads = 3}) == layer.by_text(batch)));
}

TEST_CASE("the thread count changes no output and no error") {
  const Codebook book = make_codebook("segment-4");
  std::string text = support::random_text(book.alphabet(), 140000, 2);
  text.replace(text.size() / 2 - 4, 9, 9, '\x80');
  std::string long_text;
  while (long_text.size() < 2'000'000) long_text += text;
  const Matrix<float> weights = Matrix<float>::Identity(452, 16);
  const EncodeOptions one{.invalid = Invalid::replace};
  const std::vector<Id> ids = book.ids(long_text, one);
  const Matrix<std::uint8_t> bits = book.bits(text, one);
  const SparseMatrix<float> sparse = book.sparse(text, one);
  const Matrix<float> embedded = embed(book, text, weights, one);
  const std::span<const Id> start(ids.data(), 15000);
  const Matrix<std::uint8_t> dense = book.dense<std::uint8_t>(start);
  for (const unsigned count : {0U, 3U}) {
    const EncodeOptions many{.invalid = Invalid::replace, .threads = count};
    CHECK((book.ids(long_text, many) == ids));
    CHECK((book.bits(text, many) == bits));
    CHECK((book.dense<std::uint8_t>(start, many) == dense));
    CHECK((book.sparse(text, many) - sparse).norm() == 0);
    CHECK((embed(book, text, weights, many) == embedded));
    CHECK((book.decode_ids(dense, {.threads = count}) == book.ids(start)));
    const std::string early = "ab\xFF" + long_text;
    CHECK_THROWS_WITH(book.ids(early, {.threads = count}), support::says("byte offset 2:"));
  }
}

}  // namespace threads
