// A bound code is a code laid out over an alphabet. Every encoder and decoder works on one.
#pragma once

#include "runebook/codes/code.hpp"
#include "runebook/codes/part.hpp"
#include "runebook/codes/shortest.hpp"

namespace runebook::detail {

/// An index row stores one row: first its number of ones, then their columns in ascending order,
/// and then the value `dimension` as padding up to the largest weight.
class IndexRow {
 public:
  explicit IndexRow(const Column* cells) : cells_(cells) {}

  [[nodiscard]] std::uint32_t weight() const { return cells_[0]; }
  [[nodiscard]] const Column* begin() const { return cells_ + 1; }
  [[nodiscard]] const Column* end() const { return begin() + weight(); }

 private:
  const Column* cells_;
};

/// Throws for the first id that the alphabet lacks.
inline void check_ids(const Alphabet& alphabet, std::span<const Id> ids) {
  // The inner loop has a fixed count and no early exit, so that it vectorises.
  constexpr std::size_t run = 64;
  const Id size = alphabet.size();
  std::size_t i = 0;
  simd::vectorised([&i, ids, size]() RUNEBOOK_INLINE {
    for (; i + run <= ids.size(); i += run) {
      Id largest = 0;
      for (std::size_t j = 0; j < run; ++j) largest = std::max(largest, ids[i + j]);
      if (largest >= size) break;
    }
  });
  for (; i < ids.size(); ++i) {
    if (ids[i] < size) continue;
    throw RowError(alphabet.why_missing_id(static_cast<std::int32_t>(ids[i])), i);
  }
}

class BoundCode {
 public:
  struct BoundPart {
    std::unique_ptr<Part> part;
    Placement placement;
    PartFacts facts;
  };

  RUNEBOOK_NOINLINE RUNEBOOK_API BoundCode(Alphabet alphabet, const Code& code);

  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }
  [[nodiscard]] const std::vector<BoundPart>& parts() const { return parts_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] Column dimension() const { return dimension_; }
  [[nodiscard]] std::uint32_t max_weight() const { return max_weight_; }
  /// Tests whether the blocks promise every row but PAD the same number of ones.
  [[nodiscard]] bool constant_weight() const { return min_weight_ == max_weight_; }
  [[nodiscard]] std::size_t index_row_size() const { return std::size_t{max_weight_} + 1; }
  [[nodiscard]] std::size_t packed_bytes() const { return (std::size_t{dimension_} + 7) / 8; }

  /// Returns the parts joined by `+`, or nothing if one of them is user-defined.
  [[nodiscard]] RUNEBOOK_NOINLINE RUNEBOOK_API std::string line() const;

  /// Writes the ones that the parts give valid ids, even PAD, into index rows that lie back to
  /// back.
  void write_with_pad(std::span<const Id> ids, Column* index_rows) const {
    const std::size_t stride = index_row_size();
    for (std::size_t i = 0; i < ids.size(); ++i) index_rows[i * stride] = 0;
    for (const BoundPart& bound : parts_)
      bound.part->append(ids, bound.placement, index_rows, stride);
  }

  /// Writes the index rows of valid ids, back to back.
  void write(std::span<const Id> ids, Column* index_rows) const {
    write_with_pad(ids, index_rows);
    const std::size_t stride = index_row_size();
    const Column filler = dimension_;
    for (const Id id : ids) {
      if (id == marker::pad) index_rows[0] = 0;
      for (std::size_t i = index_rows[0] + 1; i < stride; ++i) index_rows[i] = filler;
      index_rows += stride;
    }
  }

 private:
  /// Lays a part out after the others, and returns its period.
  RUNEBOOK_COLD RUNEBOOK_API std::uint64_t add(const Part& part, BoundPart& bound);

  Alphabet alphabet_;
  std::vector<BoundPart> parts_;
  std::vector<Block> blocks_;
  Column dimension_ = 0;
  std::uint32_t min_weight_ = 0;
  std::uint32_t max_weight_ = 0;
};

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/codes/bound_code-inl.hpp"
#endif
