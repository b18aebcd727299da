// Text to ids. Where simdutf is installed, it also times that on the same text.
#include <string>
#include <vector>

#ifdef HAVE_SIMDUTF
#include <simdutf.h>
#endif

#include "runebook/runebook.hpp"
#include "timing.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, 1, "TEXT_FILE", [](const std::vector<std::string>& given) {
    const std::string text = bench::read_text(given[0]);
    const runebook::Codebook book = runebook::make_codebook();
    const auto memory = [&] { return bench::reused<runebook::Id>(text.size()); };
    bench::add("ids", memory,
               [&](std::span<runebook::Id> out) { return book.ids_into(text, out); });
#ifdef HAVE_SIMDUTF
    bench::add("simdutf", memory, [&](std::span<runebook::Id> out) {
      return simdutf::convert_utf8_to_utf32(text.data(), text.size(),
                                            reinterpret_cast<char32_t*>(out.data()));
    });
#endif
    benchmark::RunSpecifiedBenchmarks();
  });
}
