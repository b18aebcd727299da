#include <cmath>
#include <string>

#include "train/fixtures.hpp"

namespace model_file_tests {

using namespace fixtures;
using namespace std::string_literals;

/// Format 1, spelled out from its description. Every later release must open these very bytes.
const std::string stored =
    "RUNEGRAM\1\0\0\0"
    "\x0D\0\0\0utf8:2/onehot"
    "\0\0\0\0\1\0\0\0\xE9\0\0\0"                    // Softmax, one hidden unit, start at é.
    "\2\0\0\0\x61\0\0\0\xE9\0\0\0"                  // The characters a and é.
    "\0\0\x80\x3F\0\0\0\xC0\0\0\0\x3F"              // To the hidden unit: 1, -2, bias 0.5.
    "\0\0\x40\x40\0\0\x80\xBF\0\0\0\0\0\0\x80\x3E"  // From it: 3, -1, biases 0, 0.25.
    "\x10\xEB\x63\x37"s;

/// `stored` with one word changed, and a checksum to match.
std::string with_word(std::size_t offset, std::uint32_t value) {
  std::string word;
  runebook::detail::put_word(word, value);
  std::string bytes = stored.substr(0, stored.size() - 4).replace(offset, 4, word);
  runebook::detail::put_word(bytes, runebook::detail::checksum(bytes));
  return bytes;
}

TEST_CASE("a stored model of format 1 opens") {
  const Model model = load_model(stored);
  CHECK(model.book().line() == "utf8:2/onehot");
  CHECK(model.characters() == U"aé");
  CHECK(model.start() == U'é');
  CHECK(model.logits('a')(0) == Approx(3 * std::tanh(1.5)));
  CHECK(model.logits(U'é')(1) == Approx(0.25 - std::tanh(-1.5)));
  CHECK(save_model(model) == stored);
}

TEST_CASE("models come back exactly") {
  for (const Output output : every_output) {
    for (const std::size_t hidden : {0, 7}) {
      const Model model = trained("segment-4", {.hidden = hidden, .output = output, .epochs = 5});
      const Model loaded = load_model(save_model(model));
      CHECK(evaluate(loaded, chain()).loss == evaluate(model, chain()).loss);
      CHECK(Sampler(loaded).text(30) == Sampler(model).text(30));
    }
  }
}

TEST_CASE("every cut and every flipped bit is refused") {
  for (std::size_t at = 0; at < stored.size(); ++at) {
    CHECK_THROWS_AS(load_model(stored.substr(0, at)), FileError);
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = stored;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
      CHECK_THROWS_AS(load_model(damaged), FileError);
    }
  }
  CHECK_THROWS_WITH(load_model(stored + '\n'), says("goes on after"));
}

TEST_CASE("a header is not believed just because its checksum fits") {
  CHECK_THROWS_WITH(load_model(with_word(8, 3)), says("format 3"));
  CHECK_THROWS_WITH(load_model(with_word(8, 2)), says("no normalisation"));
  CHECK_THROWS_WITH(load_model(with_word(12, 0xFFFFFFFF)), says("within its codebook line"));
  CHECK_THROWS_WITH(load_model(with_word(29, 4)), says("no head 4"));
  CHECK_THROWS_WITH(load_model(with_word(33, 4096)), says("within its weights"));
  CHECK_THROWS_WITH(load_model(with_word(33, 0xFFFFFFFF)), says("past the limit"));
  CHECK_THROWS_WITH(load_model(with_word(37, 0xD800)), says("starting character"));
  CHECK_THROWS_WITH(load_model(with_word(41, 0)), says("not 0"));
  CHECK_THROWS_WITH(load_model(with_word(49, 0x61)), says("at byte 49"));
  CHECK_THROWS_WITH(load_model(with_word(53, 0x7FC00000)), says("NaN"));
}

}  // namespace model_file_tests
