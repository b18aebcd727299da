// A generator is the rule that gives each id its ones. Users can write their own.
#pragma once

#include "runebook/base/error.hpp"
#include "runebook/text/markers.hpp"

namespace runebook {

using Column = std::uint32_t;

/// A block is a run of columns in which every row has from `min_ones` to `max_ones` ones.
struct Block {
  Column offset = 0;  ///< The codebook sets this when it lays the blocks out.
  Column width = 0;
  std::uint32_t min_ones = 1;
  std::uint32_t max_ones = 1;

  static constexpr Block one_hot(Column width) { return {0, width, 1, 1}; }
  static constexpr Block k_hot(Column width, std::uint32_t k) { return {0, width, k, k}; }
  /// Makes a block that is one-hot in some rows, and all zero in the others.
  static constexpr Block optional(Column width) { return {0, width, 0, 1}; }
  /// Makes a block that may have any number of ones.
  static constexpr Block free(Column width) { return {0, width, 0, width}; }

  [[nodiscard]] constexpr bool is_one_hot() const { return max_ones == 1 && !is_free(); }
  [[nodiscard]] constexpr bool is_k_hot() const { return max_ones > 1 && !is_free(); }
  [[nodiscard]] constexpr bool may_be_absent() const { return min_ones == 0 && !is_free(); }
  [[nodiscard]] constexpr bool is_free() const {
    return min_ones < max_ones && (max_ones > 1 || width == 1);
  }

  friend constexpr bool operator==(const Block&, const Block&) = default;
};

/// Collects the columns that one row sets, counted from the generator's first column.
/// The built-in generators are trusted, so their ones are not `Checked`.
template <bool Checked>
class BasicOnes {
 public:
  BasicOnes(Column* out, std::size_t room, Column shift = 0)
      : next_(out), end_(out + room), shift_(shift) {}

  void add(Column column) {
    if (Checked && next_ == end_)
      detail::fail<ConfigError>("a generator set more ones than its blocks allow");
    *next_++ = shift_ + column;
  }

  [[nodiscard]] Column* end() const { return next_; }

 private:
  Column* next_;
  Column* end_;
  Column shift_;
};

using Ones = BasicOnes<true>;

template <class T>
concept OnesLike = requires(T& row, Column column) {
  row.add(column);
};

/// The period of a generator that tells all ids apart.
inline constexpr std::uint64_t complete = std::numeric_limits<std::uint64_t>::max();

/// A rule from id to binary row. `ones` may be called from several threads at once.
///
///     struct Parity {
///       std::vector<runebook::Block> blocks() const { return {runebook::Block::one_hot(2)}; }
///       void ones(runebook::Id id, runebook::Ones& row) const { row.add(id % 2); }
///       std::uint64_t period() const { return 2; }
///     };
///
/// Two members are optional. `void bind(const Alphabet&)` is called first, on the codebook's own
/// copy. `period()` is the number of ids after which rows repeat, and defaults to `complete`.
template <class G>
concept Generator = requires(const G& generator, Id id, Ones& row) {
  { generator.blocks() } -> std::convertible_to<std::vector<Block>>;
  generator.ones(id, row);
  requires std::copy_constructible<G>;
};

}  // namespace runebook
