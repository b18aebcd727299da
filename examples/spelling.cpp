// Corrects misspellings by the cosine of word codes.
#include <fmt/format.h>

#include <cstdio>

#include "runebook/compose.hpp"

int main() try {
  runebook::Vocabulary words{"necessary", "accessory", "Straße", "молоко"};
  words.append("café");
  for (const char* typo : {"neccesary", "STRASE", "малоко", "cafe"}) {
    const runebook::Match best = words.nearest(typo).at(0);
    fmt::print("{} -> {} ({:.2f})\n", typo, words.int2symbol(best.id), best.score);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
