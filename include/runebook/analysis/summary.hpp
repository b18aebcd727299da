// The figures by which codebooks are compared.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "runebook/analysis/distance.hpp"
#include "runebook/codebook.hpp"

namespace runebook {

/// Weights are those of the rows other than PAD. Sizes are those of the whole table.
struct Summary {
  Codebook codebook;
  Distance distance;
  std::uint32_t min_weight;
  std::uint32_t max_weight;
  std::uint64_t ones;

  [[nodiscard]] double mean_weight() const {
    return static_cast<double>(ones) / (codebook.size() - 1);
  }
  /// The share of cells that are zero.
  [[nodiscard]] double sparsity() const { return 1 - mean_weight() / codebook.dimension(); }

  /// The flipped bits that decoding always corrects. Cosines promise that only for equal weights.
  [[nodiscard]] std::uint32_t corrects() const {
    return min_weight == max_weight && distance.bits > 0 ? (distance.bits - 1) / 2 : 0;
  }

  /// As floats.
  [[nodiscard]] std::uint64_t dense_bytes() const {
    return std::uint64_t{4} * codebook.size() * codebook.dimension();
  }
  /// As CSR with floats and 32-bit indices.
  [[nodiscard]] std::uint64_t sparse_bytes() const {
    return 8 * ones + 4 * (codebook.size() + 1ULL);
  }
  [[nodiscard]] std::uint64_t packed_bytes() const {
    return std::uint64_t{codebook.size()} * codebook.packed_bytes();
  }
};

inline Summary summarize(const Codebook& book, Distance distance) {
  const std::uint32_t weight = book.max_weight();
  if (book.code().constant_weight()) {
    return {book, distance, weight, weight, std::uint64_t{weight} * (book.size() - 1)};
  }
  Summary summary{book, distance, weight, 0, 0};
  const detail::Candidates all(book.code(), nullptr);
  all.for_each_run([&](std::span<const Id> ids, const Column* records) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const std::uint32_t ones = detail::Record(records + i * book.code().record_size()).weight();
      summary.min_weight = std::min(summary.min_weight, ones);
      summary.max_weight = std::max(summary.max_weight, ones);
      summary.ones += ones;
    }
  });
  return summary;
}

inline Summary summarize(const Codebook& book) { return summarize(book, minimum_distance(book)); }

}  // namespace runebook
