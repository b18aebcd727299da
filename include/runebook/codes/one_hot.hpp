#pragma once

#include "runebook/codes/structure.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook {

/// `onehot`: a column for each id of the capacity. The baseline to match.
///
///     const runebook::Codebook book{runebook::Alphabet::utf8(1), runebook::OneHot{}};
class OneHot {
 public:
  void bind(const Alphabet& alphabet) {
    capacity_ = alphabet.capacity();
    if (alphabet.size() > capacity_)
      detail::fail<ConfigError>("onehot has no columns for special tokens past the capacity of {}",
                                capacity_);
  }

  [[nodiscard]] std::vector<Block> blocks() const { return {Block::one_hot(capacity_)}; }
  static void ones(Id id, OnesLike auto& row) { row.add(id); }

  static std::string line() { return "onehot"; }
  static std::uint64_t invert(std::span<const Column> ones) { return ones[0]; }

 private:
  friend class detail::PartOf<OneHot>;

  void describe(detail::PartFacts& facts) const {
    facts.add_shapes(capacity_, 1, 1);
    facts.add_separation({2});
  }

  Id capacity_ = limits::capacity;
};

}  // namespace runebook
