#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/codes/structure.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook {

/// `onehot`: a column for each id of the capacity. The baseline to match.
///
///     const runebook::Codebook book{runebook::Alphabet::utf8(1), runebook::OneHot{}};
class OneHot : public detail::BuiltIn<OneHot> {
 public:
  void bind(const Alphabet& alphabet) { capacity_ = alphabet.capacity(); }

  [[nodiscard]] std::vector<Block> blocks() const { return {Block::one_hot(capacity_)}; }
  static void ones(Id id, OnesLike auto& row) { row.add(id); }

  static std::string line() { return "onehot"; }
  [[nodiscard]] detail::Key key() const { return {{{{0, capacity_, 1}}}, complete}; }
  static std::uint64_t invert(std::span<const Column> ones) { return ones[0]; }
  static std::vector<detail::Separation> separations() { return {{2}}; }

 private:
  Id capacity_ = limits::capacity;
};

}  // namespace runebook
