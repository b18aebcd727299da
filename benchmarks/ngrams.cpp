// Text to the rows of the default n-gram code, and ids to the vectors of its embedding.
#include "runebook/text_embedding.hpp"
#include "timing.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, 1, "TEXT_FILE", [](const std::vector<std::string>& given) {
    using namespace runebook;
    const std::string text = bench::read_text(given[0]);
    const std::vector<Id> ids = make_codebook().ids(text);
    const NgramCode code;
    bench::add("indices", [&] { return code.indices(text); });
    bench::add("sparse", [&] { return code.sparse(text); });
    for (const int width : {64, 256}) {
      const TextEmbedding layer(code, Matrix<float>::Random(code.dimension(), width / 8));
      bench::add(fmt::format("embed{}", width), [&, layer] { return layer(ids); });
      bench::add(fmt::format("pool{}", width), [&, layer] { return layer.by_text(ids); });
    }
    benchmark::RunSpecifiedBenchmarks();
  });
}
