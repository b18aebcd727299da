// Normalising to ids, against plain ids and, where it is installed, against ICU.
#include "runebook/tokenizer.hpp"

#ifdef HAVE_ICU
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#endif

#include "runebook/text/character_counts.hpp"
#include "timing.hpp"

namespace tokenizer_bench {

#ifdef HAVE_ICU
/// ICU works on UTF-8 directly, into reused memory. Its result is text, and not yet ids.
void add_icu(const std::string& text, runebook::Normalization form) {
  UErrorCode error = U_ZERO_ERROR;
  constexpr std::array names = {"nfc", "nfc", "nfkc", "nfkc_cf"};
  const icu::Normalizer2* icu = icu::Normalizer2::getInstance(
      nullptr, names.at(static_cast<std::size_t>(form)), UNORM2_COMPOSE, error);
  if (U_FAILURE(error) != 0) throw runebook::Error(u_errorName(error));
  bench::add(
      "icu", [] { return std::string(); },
      [&text, icu](std::string& normal) {
        normal.clear();
        UErrorCode status = U_ZERO_ERROR;
        icu::StringByteSink<std::string> sink(&normal);
        icu->normalizeUTF8(0, text, sink, nullptr, status);
        return normal.size();
      });
}
#endif

void run(const std::vector<std::string>& given) {
  const std::string text = bench::read_text(given[0]);
  const auto form = runebook::from_name<runebook::Normalization>(given[1]).value();
  const runebook::Tokenizer tokenizer("wide-4", {form});
  const runebook::Codebook& book = tokenizer.codebook();
  bench::add("normal", [&] { return tokenizer.ids(text); });
  bench::add("plain", [&] { return book.ids(text); });
  const std::u32string points = runebook::characters_of(text);
  bench::add("plain_utf32", [&] { return book.ids(points); });

  std::vector<std::string_view> lines;
  for (std::string_view rest = text; lines.size() < 64 && !rest.empty();
       rest.remove_prefix(lines.back().size())) {
    lines.push_back(rest.substr(0, tokenizer.boundary(rest, 120)));
  }
  const auto encode = [&](runebook::BatchEncoder& encoder) { return encoder.encode(lines).width; };
  bench::add(
      "normal_batch", [&] { return tokenizer.batch_encoder(); }, encode);
  bench::add(
      "plain_batch", [&] { return runebook::BatchEncoder(book); }, encode);
#ifdef HAVE_ICU
  add_icu(text, form);
#endif
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace tokenizer_bench

int main(int argc, char** argv) {
  return bench::run(argc, argv, 2, "TEXT_FILE NORMALIZATION", tokenizer_bench::run);
}
