// What the built-in generators tell the decoder and the distance proof about themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runebook/base/limits.hpp"
#include "runebook/codes/generator.hpp"

namespace runebook::detail {

/// Marks the generators that have a line, and whose rows need no checking.
template <class G>
struct BuiltIn {};

/// `Ones` without the check for room.
class TrustedOnes {
 public:
  TrustedOnes(Column* out, std::size_t /*room*/, Column shift) : next_(out), shift_(shift) {}

  void add(Column column) { *next_++ = shift_ + column; }
  [[nodiscard]] Column* end() const { return next_; }

 private:
  Column* next_;
  Column shift_;
};

/// `count` ones among `width` columns.
struct Pick {
  Column offset;
  Column width;
  std::uint32_t count;
};

/// Blocks whose ones give away the id, up to a multiple of `period`.
///
/// In the blocks that any pick touches, each row has exactly the ones of one shape. A generator
/// with a key has `std::uint64_t invert(ones)`, which takes the ones pick by pick,
/// in any order within a pick, and returns the lowest such id, or `no_id` or more for none.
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

inline void check_width(std::uint64_t columns) {
  if (columns <= limits::columns) return;
  fail<ConfigError>("the code is wider than the limit of {} columns", limits::columns);
}

constexpr std::uint64_t saturating_product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > complete / b ? complete : a * b;
}

/// floor(id * numerator / denominator) by one multiplication, exact within the limits.
class Ratio {
 public:
  constexpr Ratio(std::uint64_t numerator, std::uint64_t denominator)
      : factor_(((numerator << shift) + denominator - 1) / denominator) {}

  [[nodiscard]] constexpr std::uint32_t of(Id id) const {
    return static_cast<std::uint32_t>(id * factor_ >> shift);
  }

 private:
  // Ids and denominators have 21 bits, so the rounding of the factor stays under 1 / denominator.
  static constexpr unsigned shift = 42;
  std::uint64_t factor_;
};

/// One shape for each weight that `width` free columns can have.
inline std::vector<std::vector<Pick>> shapes_by_weight(Column width, std::uint32_t least,
                                                       std::uint32_t most) {
  std::vector<std::vector<Pick>> shapes;
  for (std::uint32_t weight = least; weight <= most; ++weight) {
    shapes.push_back({Pick{0, width, weight}});
  }
  return shapes;
}

}  // namespace runebook::detail
