#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/codes/parameters.hpp"
#include "runebook/codes/structure.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook {

/// `cycle:s1,s2,..`: block j makes one slow sweep over the alphabet. It only adds redundancy.
///
///     const auto code = runebook::concat(runebook::Coprime{3, 5, 11}, runebook::Cycle{4, 9});
template <Parameters P>
class Cycle : public detail::BuiltIn<Cycle<P>> {
 public:
  template <class... Arguments>
  explicit Cycle(const Arguments&... sizes) : sizes_(sizes...) {
    detail::check_parameters("cycle:s1,s2,..", sizes_.get(), 0);
    lay_out(limits::capacity);
  }

  void bind(const Alphabet& alphabet) { lay_out(alphabet.capacity()); }

  [[nodiscard]] std::vector<Block> blocks() const { return detail::one_hot_blocks(sizes_.get()); }

  void ones(Id id, OnesLike auto& row) const {
    for (const detail::Sweep& block : blocks_) row.add(block.column_of(id));
  }

  [[nodiscard]] detail::Sweep formula(std::size_t block) const { return blocks_[block]; }

  [[nodiscard]] std::uint64_t period() const { return 1; }
  static detail::Pattern pattern() { return detail::Pattern::steady; }
  [[nodiscard]] std::string line() const { return detail::spell("cycle", sizes_.get()); }

  [[nodiscard]] std::vector<detail::Separation> separations() const {
    std::vector<detail::Separation> all;
    for (const std::uint32_t size : sizes_.get()) {
      all.push_back({2, complete, (capacity_ + size - 1) / size});
    }
    return all;
  }

 private:
  RUNEBOOK_NOINLINE void lay_out(Id capacity) {
    capacity_ = capacity;
    blocks_.clear();
    Column offset = 0;
    for (const std::uint32_t size : sizes_.get())
      blocks_.push_back(
          {std::exchange(offset, offset + size), static_cast<double>(size) / capacity});
  }

  P sizes_;
  Id capacity_ = 0;
  std::vector<detail::Sweep> blocks_;
};

template <class... Arguments>
Cycle(const Arguments&...) -> Cycle<typename detail::ParametersFor<Arguments...>::Type>;

}  // namespace runebook
