#pragma once

#include "runebook/alphabet.hpp"
#include "runebook/codes/generator.hpp"
#include "runebook/codes/parameters.hpp"
#include "runebook/detail/codes/structure.hpp"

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
    const detail::Ratio* step = steps_.data();
    Column offset = 0;
    for (const std::uint32_t size : sizes_.get()) {
      row.add(offset + step++->of(id));
      offset += size;
    }
  }

  [[nodiscard]] std::uint64_t period() const { return 1; }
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
    steps_.clear();
    for (const std::uint32_t size : sizes_.get()) steps_.emplace_back(size, capacity);
  }

  P sizes_;
  Id capacity_ = 0;
  std::vector<detail::Ratio> steps_;
};

template <class... Arguments>
Cycle(const Arguments&...) -> Cycle<typename detail::ParametersFor<Arguments...>::Type>;

}  // namespace runebook
