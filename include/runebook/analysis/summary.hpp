// The figures by which codebooks are compared.
//
//     const std::uint32_t flips = runebook::summarize(book).corrects();
#pragma once

#include "runebook/codebook/codebook.hpp"

namespace runebook {

struct Distance {
  std::uint32_t bits;  ///< No two rows other than PAD differ in fewer columns.
  bool exact;          ///< If false, `bits` is only a lower bound.
};

/// `effort` limits how many ones are compared. The default gives an exact answer for every preset.
RUNEBOOK_API Distance minimum_distance(const Codebook& book, std::size_t effort = 60'000'000);

/// The weights leave out the row of PAD. The sizes in bytes are those of the whole table.
struct Summary {
  Codebook codebook;
  Distance distance;
  std::uint32_t min_weight;
  std::uint32_t max_weight;
  std::uint64_t ones;

  [[nodiscard]] double mean_weight() const {
    return static_cast<double>(ones) / (codebook.size() - 1);
  }
  /// Returns the share of cells that are zero.
  [[nodiscard]] double sparsity() const { return 1 - mean_weight() / codebook.dimension(); }

  /// Returns how many flipped bits decoding always corrects, which is 0 unless weights are equal.
  [[nodiscard]] std::uint32_t corrects() const {
    return min_weight == max_weight && distance.bits > 0 ? (distance.bits - 1) / 2 : 0;
  }

  /// Returns the size of the table as floats.
  [[nodiscard]] std::uint64_t dense_bytes() const {
    return std::uint64_t{4} * codebook.size() * codebook.dimension();
  }
  /// Returns the size of the table as CSR with floats and 32-bit indices.
  [[nodiscard]] std::uint64_t sparse_bytes() const {
    return 8 * ones + 4 * (codebook.size() + 1ULL);
  }
  [[nodiscard]] std::uint64_t packed_bytes() const {
    return std::uint64_t{codebook.size()} * codebook.packed_bytes();
  }
};

RUNEBOOK_API Summary summarize(const Codebook& book, Distance distance);

RUNEBOOK_API Summary summarize(const Codebook& book);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/analysis/summary-inl.hpp"
#endif
