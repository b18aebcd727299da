#pragma once

#include "runebook/codes/parameters.hpp"
#include "runebook/codes/structure.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook {

/// `binary:B`: the bits of the id, lowest first. A dense baseline.
///
///     const runebook::Codebook book{runebook::Alphabet::utf8(4), runebook::Binary{21}};
class Binary {
 public:
  template <class... Arguments>
  requires Parameters<Arguments...>
  explicit Binary(const Arguments&... bits) : parameters_(bits...) {
    parameters_.check("binary:B", 1);
  }

  void bind(const Alphabet& alphabet) { extent_ = alphabet.extent(); }

  [[nodiscard]] std::vector<Block> blocks() const { return {Block::free(width())}; }

  void ones(Id id, OnesLike auto& row) const {
    detail::add_bits(static_cast<Id>(id & mask()), row);
  }

  [[nodiscard]] std::uint32_t max_weight() const {
    // The id with the most ones is the last id, or else the largest 2^n - 1 below it.
    return std::min(width(), static_cast<std::uint32_t>(std::bit_width(extent_)) - 1);
  }

  [[nodiscard]] std::uint64_t period() const { return width() < 32 ? mask() + 1 : complete; }
  [[nodiscard]] std::string line() const { return parameters_.line("binary"); }

  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    return detail::bits_at(ones);
  }

 private:
  friend class detail::PartOf<Binary>;

  void describe(detail::PartFacts& facts) const {
    const Column used = std::min(width(), static_cast<Column>(std::bit_width(extent_ - 1)));
    facts.add_shapes(used, 0, max_weight());
    facts.key.period = period();
    facts.add_separation({1, period()});
  }

  [[nodiscard]] Column width() const { return parameters_.get()[0]; }
  [[nodiscard]] std::uint64_t mask() const { return (1ULL << std::min(width(), 32U)) - 1; }

  detail::ParameterList parameters_;
  Id extent_ = limits::capacity;
};

}  // namespace runebook
