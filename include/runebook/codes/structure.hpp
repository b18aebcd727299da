// What the built-in generators tell the decoder and the distance proof about themselves.
#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/codes/parameters.hpp"
#include "runebook/limits.hpp"

namespace runebook::detail {

/// Marks the generators that have a line, and whose rows need no checking.
template <class G>
struct BuiltIn {};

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
  std::uint64_t period = 1;
};

/// The rows of two ids that lie d apart differ in at least `distance` columns, provided that
/// d is at least `least_gap` and no multiple of `period`.
struct Separation {
  std::uint32_t distance;
  std::uint64_t period = complete;
  std::uint64_t least_gap = 1;
};

template <class... Arguments>
struct ParametersFor {
  using Type = Values;
};

template <std::uint32_t... Numbers>
struct ParametersFor<Constants<Numbers...>> {
  using Type = Constants<Numbers...>;
};

/// Writes a part as it stands in a line, such as `name:1,2,3`.
RUNEBOOK_NOINLINE inline std::string spell(std::string_view name,
                                           std::span<const std::uint32_t> numbers) {
  std::string line(name);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    line += fmt::format("{}{}", i == 0 ? ':' : ',', numbers[i]);
  }
  return line;
}

/// Checks that there are `count` numbers (0 for a list of any length), each positive and in range.
RUNEBOOK_NOINLINE inline void check_parameters(std::string_view form,
                                               std::span<const std::uint32_t> numbers,
                                               std::size_t count) {
  if (numbers.empty() || (count != 0 && numbers.size() != count)) {
    fail<ConfigError>("expected {}, but there are {} numbers", form, numbers.size());
  }
  if (numbers.size() > limits::weight) {
    fail<ConfigError>("{} has {} numbers, past the limit of {}", form, numbers.size(),
                      limits::weight);
  }
  for (const std::uint32_t number : numbers) {
    if (number < 1 || number > limits::block_width) {
      fail<ConfigError>("in {}, the parameter {} is not from 1 to {}", form, number,
                        limits::block_width);
    }
  }
}

inline void check_width(std::uint64_t columns) {
  if (columns <= limits::columns) return;
  fail<ConfigError>("the code is wider than the limit of {} columns", limits::columns);
}

constexpr std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > complete / b ? complete : a * b;
}

/// One block of a cycle.
struct Sweep {
  Column offset;
  double step;  ///< This is the block's width divided by the capacity.

  /// Computes floor(id * width / capacity). Both have 21 bits, so a quotient that is not whole lies
  /// further from the next whole number than the added term, which in turn exceeds any rounding.
  [[nodiscard]] RUNEBOOK_INLINE Column column_of(Id id) const {
    static_assert(limits::capacity <= 1U << 21 && limits::block_width <= 1U << 21);
    return offset + static_cast<Column>(
                        static_cast<std::int32_t>(static_cast<std::int32_t>(id) * step + 0x1p-24));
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

inline std::vector<Block> one_hot_blocks(std::span<const std::uint32_t> widths) {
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

/// Returns one shape for each weight that `width` free columns can have.
inline std::vector<std::vector<Pick>> shapes_by_weight(Column width, std::uint32_t least,
                                                       std::uint32_t most) {
  std::vector<std::vector<Pick>> shapes;
  for (std::uint32_t weight = least; weight <= most; ++weight) {
    shapes.push_back({Pick{0, width, weight}});
  }
  return shapes;
}

}  // namespace runebook::detail
