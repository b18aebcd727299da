// What the built-in generators tell the decoder and the distance proof about themselves.
#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/limits.hpp"

namespace runebook::detail {

/// A built-in generator has a line, rows that need no checking, and a private
/// `describe(PartFacts&)`, which its friend `PartOf` calls.
template <class G>
class PartOf;

/// A value for each id of a group. `Planes` explains their use.
inline constexpr std::size_t plane_ids = 64;
using Plane = std::array<std::uint32_t, plane_ids>;

/// A formula gives this in place of a column for a block that a row leaves empty.
inline constexpr Column no_one = 1U << 30;

/// How the columns of neighbouring ids follow one another. `ScanPlan` explains each.
enum class Pattern { none, periodic, linear, subsets, steady };

/// A pick says that a row has `count` ones among `width` neighbouring columns.
struct Pick {
  Column offset;
  Column width;
  std::uint32_t count;
};

/// The key of a code is the blocks whose ones determine the id, up to a multiple of `period`.
///
/// A shape is a list of picks, and within the key each row has exactly the ones of one shape. A
/// generator with a key has `std::uint64_t invert(ones)`. That takes the ones pick by pick, in any
/// order within a pick, and returns the lowest such id, or at least `no_id` if there is none.
struct Key {
  std::vector<std::vector<Pick>> shapes;
  std::uint64_t period = complete;
};

/// The rows of two ids that lie d apart differ in at least `distance` columns, provided that
/// d is at least `least_gap` and no multiple of `period`.
struct Separation {
  std::uint32_t distance;
  std::uint64_t period = complete;
  std::uint64_t least_gap = 1;
};

inline void check_width(std::uint64_t columns) {
  if (columns <= limits::columns) return;
  fail<ConfigError>("the code is wider than the limit of {} columns", limits::columns);
}

[[noreturn]] inline void refuse_weight() {
  fail<ConfigError>("the code has more than the limit of {} ones a row", limits::weight);
}

constexpr std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > complete / b ? complete : a * b;
}

/// One block of a cycle.
struct Sweep {
  Column offset;
  double step;  ///< The block's width divided by the capacity.
  Id last;      ///< Special tokens past this id, the last of the capacity, have its column.

  /// Computes floor(id * width / capacity). Both have 21 bits, so a quotient that is not whole lies
  /// further from the next whole number than the added term, which in turn exceeds any rounding.
  [[nodiscard]] RUNEBOOK_INLINE Column column_of(Id id) const {
    static_assert(limits::capacity <= 1U << 21 && limits::block_width <= 1U << 21);
    return offset + static_cast<Column>(static_cast<std::int32_t>(
                        static_cast<std::int32_t>(std::min(id, last)) * step + 0x1p-24));
  }
};

/// One block of a co-prime code.
struct Modulus {
  Column offset;
  std::uint32_t value;
  float inverse;

  /// Vector registers cannot divide integers, so this multiplies floats. For ids below 2^21 the
  /// rounding moves the quotient by under half of `inverse`, which the added half absorbs.
  [[nodiscard]] RUNEBOOK_INLINE Column column_of(Id id) const {
    static_assert(limits::capacity <= 1U << 21);
    const float quotient = (static_cast<float>(static_cast<std::int32_t>(id)) + 0.5F) * inverse;
    return offset + id - static_cast<Id>(static_cast<std::int32_t>(quotient)) * value;
  }
};

RUNEBOOK_COLD inline std::vector<Block> one_hot_blocks(std::span<const std::uint32_t> widths) {
  std::vector<Block> blocks;
  for (const std::uint32_t width : widths) blocks.push_back(Block::one_hot(width));
  return blocks;
}

void add_bits(std::uint32_t bits, OnesLike auto& row) {
  for (; bits != 0; bits &= bits - 1) row.add(static_cast<Column>(std::countr_zero(bits)));
}

inline std::uint32_t bits_at(std::span<const Column> ones) {
  std::uint32_t bits = 0;
  for (const Column column : ones) bits |= 1U << column;
  return bits;
}

/// What a generator tells about itself once it is bound to an alphabet. A user-defined one fills in
/// only the first three.
struct PartFacts {
  std::vector<Block> blocks;
  std::uint64_t max_weight = 0;
  std::uint64_t period = complete;
  std::string line;
  bool has_planes = false;  ///< Whether `write_planes` works.
  Key key;
  Pattern pattern = Pattern::none;
  std::vector<Separation> separations;
  std::vector<Modulus> moduli;  ///< The blocks of a co-prime part.

  // The vectors grow out of line, so that their code is compiled once for all generators.
  RUNEBOOK_COLD void add_shape() { key.shapes.emplace_back(); }
  RUNEBOOK_COLD void add_pick(const Pick& pick) { key.shapes.back().push_back(pick); }
  RUNEBOOK_COLD void add_separation(const Separation& apart) { separations.push_back(apart); }

  /// Adds a shape for each number of ones, from `least` to `most`, among the first columns.
  void add_shapes(Column width, std::uint32_t least, std::uint32_t most) {
    for (std::uint32_t weight = least; weight <= most; ++weight) {
      add_shape();
      add_pick({0, width, weight});
    }
  }
};

}  // namespace runebook::detail
