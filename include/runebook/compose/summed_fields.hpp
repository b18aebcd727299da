// The fields that add something up for each character. Each starts from zeroed columns and adds
// only whole numbers, so no compiler or processor can round them differently.
#pragma once

#include <cstdlib>

#include "runebook/codebook/codebook.hpp"
#include "runebook/output/row_cache.hpp"
#include "runebook/random.hpp"

namespace runebook::detail {

inline void add_sum(const Codebook& book, std::span<const Id> ids, std::span<float> out) {
  for_each_index_row(code_of(book), ids, true, [out](IndexRow ones) {
    for (const Column column : ones) out[column] += 1;
  });
}

/// Spreads each character over the slots whose centres lie within 1.5 slots of its own. The slots
/// of one code column are neighbours, which lets the search skip the columns of absent letters.
inline void add_order(const Codebook& book, std::span<const Id> ids, std::int64_t slot_count,
                      std::span<float> out) {
  // In units of 1 / (2n) slot, every position is a whole number.
  const auto n = static_cast<std::int64_t>(ids.size());
  std::int64_t position = slot_count;
  std::int64_t own = 0;
  for_each_index_row(code_of(book), ids, true, [&](IndexRow ones) {
    while (position >= (own + 1) * 2 * n) ++own;
    for (std::int64_t slot = std::max<std::int64_t>(own - 1, 0);
         slot < std::min(own + 2, slot_count); ++slot) {
      const auto weight = static_cast<float>(3 * n - std::abs(position - (2 * slot + 1) * n));
      for (const Column column : ones)
        out[static_cast<std::size_t>(column * slot_count + slot)] += weight;
    }
    position += 2 * slot_count;
  });
}

/// Hashes the pairs of characters one and two places apart. A pair counts the same at either
/// distance, and a little in reverse, so that most of them survive a dropped or swapped letter.
inline void add_pairs(std::u32string_view text, std::span<float> out) {
  constexpr char32_t start = 0x110000;
  constexpr char32_t end = 0x110001;
  constexpr float forward = 5;
  constexpr float backward = 2;
  constexpr float at_edge = 12;
  constexpr float near_edge = 4;
  const auto add = [&](std::uint64_t first, std::uint64_t second, float weight) {
    const std::uint64_t hash = Random::mix(first << 32 | second);
    // Random signs make collisions cancel on average.
    const auto sign = static_cast<float>(1 - 2 * static_cast<int>(hash & 1));
    out[(hash >> 32) * out.size() >> 32] += sign * weight;
  };
  const std::size_t n = text.size();
  for (std::size_t i = 0; i < std::min<std::size_t>(n, 2); ++i) {
    add(start, text[i], i == 0 ? at_edge : near_edge);
    add(text[n - 1 - i], end, i == 0 ? at_edge : near_edge);
  }
  for (std::size_t i = 1; i < n; ++i) {
    add(text[i - 1], text[i], forward);
    add(text[i], text[i - 1], backward);
    if (i > 1) add(text[i - 2], text[i], forward);
  }
}

/// Writes a peak at the token's length, wide enough that similar lengths overlap.
inline void add_length(std::size_t length, std::span<float> out) {
  constexpr std::size_t height = 4;
  const std::size_t peak = std::min(length, out.size() - 1);
  for (std::size_t away = 0; away < height; ++away) {
    const auto value = static_cast<float>(height - away);
    if (away <= peak) out[peak - away] = value;
    if (peak + away < out.size()) out[peak + away] = value;
  }
}

}  // namespace runebook::detail
