// Text to the rows of the default n-gram code.
#include "runebook/ngrams.hpp"

#include "timing.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, 1, "TEXT_FILE", [](const std::vector<std::string>& given) {
    const std::string text = bench::read_text(given[0]);
    const runebook::NgramCode code;
    bench::add("indices", [&] { return code.indices(text); });
    bench::add("sparse", [&] { return code.sparse(text); });
    benchmark::RunSpecifiedBenchmarks();
  });
}
