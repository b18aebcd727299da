// Composing and searching, on one thread: bench_words [flags] VOCABULARY QUERIES, a token a line.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <functional>
#include <iostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runebook/compose.hpp"

namespace {

std::vector<std::string> lines_of(const char* path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  if (lines.empty()) throw runebook::FileError(std::string("no tokens in ") + path);
  return lines;
}

void add(const std::string& name, const std::function<void()>& job) {
  benchmark::RegisterBenchmark(name.c_str(), [job](benchmark::State& state) {
    for ([[maybe_unused]] auto _ : state) job();
  })->UseRealTime();
}

void run(const std::vector<std::string>& words, const std::vector<std::string>& queries) {
  using benchmark::DoNotOptimize;
  const runebook::Composer sum({.fields = runebook::parse_fields("sum")});
  const runebook::Composer standard;
  add("compose/sum", [&] { DoNotOptimize(sum.matrix(words)); });
  add("compose/default", [&] { DoNotOptimize(standard.matrix(words)); });
  add("build", [&] { DoNotOptimize(runebook::Vocabulary(words)); });

  const runebook::Vocabulary vocabulary(words);
  // Noise leaves no zero column to skip, as in a model's output.
  runebook::Matrix<float> noisy = standard.matrix(queries);
  runebook::Random random(1);
  for (float& value : noisy.reshaped()) value += static_cast<float>(0.01 * random.normal());
  const auto singles = std::min<Eigen::Index>(noisy.rows(), 20);
  for (const std::size_t k : {1, 10}) {
    const std::string top = "/" + std::to_string(k);
    add("batch/tokens" + top, [&, k] { DoNotOptimize(vocabulary.nearest_each(queries, {k})); });
    add("batch/noisy" + top, [&, k] { DoNotOptimize(vocabulary.decode(noisy, {k})); });
    add("single/tokens" + top, [&, k] {
      for (Eigen::Index i = 0; i < singles; ++i) DoNotOptimize(vocabulary.nearest(queries[i], {k}));
    });
    add("single/noisy" + top, [&, k] {
      for (Eigen::Index i = 0; i < singles; ++i)
        DoNotOptimize(vocabulary.decode(noisy.row(i), {k}));
    });
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc != 3) throw runebook::ConfigError("usage: bench_words [flags] VOCABULARY QUERIES");
  run(lines_of(argv[1]), lines_of(argv[2]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
