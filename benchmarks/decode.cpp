// Decodes the vectors of a .npy file, and saves the ids so that a suite can compare answers.
#include <fstream>
#include <string>
#include <vector>

#include "runebook/heads.hpp"
#include "runebook/io/npy.hpp"
#include "runebook/runebook.hpp"
#include "timing.hpp"

int main(int argc, char** argv) {
  return bench::run(
      argc, argv, 3, "VECTORS CODEBOOK IDS_OUT", [](const std::vector<std::string>& given) {
        const runebook::Matrix<float> vectors = runebook::read_npy<float>(given[0]);
        const runebook::Codebook book = runebook::make_codebook(given[1]);
        const std::vector<runebook::Id> ids = book.decode_ids(vectors);
        std::ofstream out(given[2], std::ios::binary);
        runebook::write_npy(out, Eigen::VectorX<runebook::Id>::Map(ids.data(), std::ssize(ids)));
        bench::add("decode", [&] { return book.decode_ids(vectors); });
        bench::add("best five", [&] { return book.top_k(vectors, 5); });
        Eigen::Index row = 0;
        bench::add("alone", [&] { return book.decode_ids(vectors.row(row++ % vectors.rows())); });
        runebook::Random random(0);
        bench::add("sample",
                   [&] { return runebook::sample(book, runebook::Logits{vectors}, random); });
        benchmark::RunSpecifiedBenchmarks();
      });
}
