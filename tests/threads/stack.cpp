// WebAssembly's default stack has 64 KB, as fibers and small threads often do.
#if defined(__linux__) && defined(__OPTIMIZE__)
#include <pthread.h>

#include <sstream>

#include "runebook/chain_head.hpp"
#include "runebook/dense_buffer.hpp"
#include "runebook/embedding.hpp"
#include "runebook/io/npy.hpp"
#include "runebook/text_embedding.hpp"
#include "support/samples.hpp"
#include "support/thrown.hpp"

namespace stack {

using namespace runebook;

/// Runs `call` on a stack that is filled with a pattern, and returns how many bytes it changed.
std::size_t stack_used(std::function<void()> call) {
  constexpr std::uint64_t pattern = 0x5A5AA5A55A5AA5A5;
  std::vector<std::uint64_t> words(std::size_t{1} << 17, pattern);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, words.data(), 8 * words.size());
  pthread_t thread{};
  const auto run = [](void* given) -> void* {
    return (*static_cast<std::function<void()>*>(given))(), nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, run, &call) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  const auto deepest =
      std::find_if(words.begin(), words.end(), [](std::uint64_t word) { return word != pattern; });
  return 8 * static_cast<std::size_t>(words.end() - deepest);
}

TEST_CASE("every call leaves room on a stack of 64 KB") {
  for (const char* name : {"segment-4", "rs-4", "wide-4", "european"}) {
    const Codebook book = make_codebook(name);
    // So many distinct ids fill the cache of rows, after which calls go deepest.
    const std::string text = support::random_text(book.alphabet(), 40000, 1);
    const std::vector<Id> ids = book.ids(IdRange{book.size() - 2000, 2000});
    const Matrix<float> noise = Matrix<float>::Random(4, book.dimension());
    const auto check = [&](const char* call, const auto& function) {
      const std::size_t used = stack_used([&] { (void)function(); });
      INFO(name << ' ' << call);
      CHECK(used < 56 * 1024);
    };
    check("bits", [&] { return book.bits(text); });
    check("indices", [&] { return book.indices<std::int64_t>(text); });
    check("sparse", [&] { return book.sparse(text); });
    check("dense", [&] { return book.dense<std::uint8_t>(ids); });
    check("buffer", [&] {
      DenseBuffer buffer(book, 2000);
      return buffer.encode(ids).rows();
    });
    check("embed", [&] { return embed(book, text, noise.transpose()); });
    check("gradient", [&] { return embedding_gradient(book, ids, Matrix<float>::Ones(2000, 1)); });
    check("layer", [&] { return TextEmbedding(book, noise.transpose()).by_text(text); });
    check("n-grams", [&] { return NgramCode().sparse(text); });
    check("targets", [&] { return targets(book, text); });
    check("decode", [&] { return book.decode(noise); });
    check("sample", [&] {
      Random random(1);
      return sample(book, Logits{noise}, random);
    });
    check("npy", [&] {
      std::stringstream file;
      write_npy(file, noise);
      return NpyReader(file).read_matrix<double>();
    });
    check("error",
          [&] { return support::thrown<TextError>([&] { return book.sparse(text + '\xFF'); }); });
  }
}

}  // namespace stack
#endif
