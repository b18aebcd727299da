// Seeded inputs, and a way to run a check on every instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

#include "runebook/random.hpp"
#include "runebook/simd/dispatch.hpp"
#include "runebook/text/alphabet.hpp"
#include "support/catch.hpp"

namespace support {

/// Says once in each run that this processor lacks an instruction set.
inline void report_skipped(std::string_view isa) {
  static std::set<std::string_view> reported;
  if (reported.insert(isa).second) WARN("not tested, since this processor lacks it: " << isa);
}

template <class Check>
void on_every_isa(const Check& check) {
  using runebook::detail::simd::Isa;
  const Isa before = runebook::detail::simd::active_isa();
#ifdef __aarch64__
  constexpr std::array sets = {Isa::portable, Isa::neon};
#else
  constexpr std::array sets = {Isa::portable, Isa::avx2, Isa::avx512};
#endif
  for (const Isa isa : sets) {
    if (runebook::detail::simd::limit_isa(isa) != isa) {
      report_skipped(runebook::detail::simd::isa_names[static_cast<std::size_t>(isa)]);
      continue;
    }
    INFO("instruction set " << runebook::detail::simd::isa_names[static_cast<std::size_t>(isa)]);
    check();
  }
  runebook::detail::simd::limit_isa(before);
}

/// Runs of characters of one UTF-8 length each, all in `alphabet`, displaced controls included.
inline std::string random_text(const runebook::Alphabet& alphabet, std::size_t characters,
                               std::uint64_t seed) {
  constexpr std::array<runebook::Id, 5> reach = {128, 128, 2048, 63488, 1112071};
  runebook::Random random(seed);
  std::string text;
  runebook::Id below = 128;
  while (characters > 0) {
    if (random.below(40) == 0) below = reach[random.below(reach.size())];
    const auto id = static_cast<runebook::Id>(random.below(std::min(below, alphabet.size())));
    if (runebook::is_marker(id)) continue;
    runebook::utf8::append(text, alphabet.character(id));
    --characters;
  }
  return text;
}

}  // namespace support
