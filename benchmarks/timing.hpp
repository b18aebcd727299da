// What the benchmark programs share.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdio>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "runebook/base/memory.hpp"
#include "runebook/io/files.hpp"

namespace bench {

inline std::string read_text(const std::string& path) {
  std::ostringstream text;
  text << runebook::open_for_reading(path).rdbuf();
  return text.str();
}

/// Memory that has been written before, on huge pages as NumPy's is.
template <class T>
std::span<T> reused(std::size_t count, std::size_t which = 0) {
  static std::vector<std::vector<std::byte>> pools(3);
  std::vector<std::byte>& pool = pools.at(which);
  if (pool.size() < count * sizeof(T)) {
    pool = std::vector<std::byte>();
    runebook::detail::reserve(pool, count * sizeof(T));
    pool.resize(count * sizeof(T));
  }
  return {reinterpret_cast<T*>(pool.data()), count};
}

/// Times `job(prepare())`, with the preparation left out.
template <class Prepare, class Job>
void add(const std::string& name, Prepare prepare, Job job) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    auto prepared = prepare();
    for ([[maybe_unused]] auto iteration : state) {
      auto result = job(prepared);
      benchmark::DoNotOptimize(result);
      benchmark::ClobberMemory();
    }
  })->UseRealTime();
}

template <class Job>
void add(const std::string& name, Job job) {
  add(
      name, [] { return 0; }, [=](int) { return job(); });
}

/// Runs `body(arguments)`, which adds benchmarks, with the arguments that are not Google's.
template <class Body>
int run(int argc, char** argv, int expected, const char* usage, const Body& body) {
  try {
    benchmark::Initialize(&argc, argv);
    if (argc != expected + 1) throw runebook::ConfigError(std::string("expected ") + usage);
    body(std::vector<std::string>(argv + 1, argv + argc));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace bench
