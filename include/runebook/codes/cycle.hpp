#pragma once

#include "runebook/codes/parameters.hpp"
#include "runebook/codes/structure.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook {

/// `cycle:s1,s2,..`: block j makes one slow sweep over the alphabet. It only adds redundancy.
///
///     const auto code = runebook::concat(runebook::Coprime{3, 5, 11}, runebook::Cycle{4, 9});
class Cycle {
 public:
  template <class... Arguments>
  requires Parameters<Arguments...>
  explicit Cycle(const Arguments&... sizes) : sizes_(sizes...) {
    sizes_.check("cycle:s1,s2,..", 0);
    lay_out(limits::capacity);
  }

  void bind(const Alphabet& alphabet) {
    lay_out(alphabet.capacity());
    ids_past_capacity_ = alphabet.extent() - alphabet.capacity();
  }

  [[nodiscard]] std::vector<Block> blocks() const { return detail::one_hot_blocks(sizes_.get()); }

  void ones(Id id, OnesLike auto& row) const {
    for (const detail::Sweep& block : blocks_) row.add(block.column_of(id));
  }

  [[nodiscard]] std::uint64_t period() const { return 1; }
  [[nodiscard]] std::string line() const { return sizes_.line("cycle"); }

 private:
  friend class detail::PartOf<Cycle>;

  [[nodiscard]] detail::Sweep formula(std::size_t block) const { return blocks_[block]; }

  void describe(detail::PartFacts& facts) const {
    facts.pattern = detail::Pattern::steady;
    for (const std::uint32_t size : sizes_.get())
      facts.add_separation({2, complete, (capacity_ + size - 1) / size + ids_past_capacity_});
  }

  RUNEBOOK_NOINLINE void lay_out(Id capacity) {
    capacity_ = capacity;
    blocks_.clear();
    Column offset = 0;
    for (const std::uint32_t size : sizes_.get())
      blocks_.push_back({std::exchange(offset, offset + size), static_cast<double>(size) / capacity,
                         capacity - 1});
  }

  detail::ParameterList sizes_;
  Id capacity_ = 0;
  Id ids_past_capacity_ = 0;
  std::vector<detail::Sweep> blocks_;
};

}  // namespace runebook
