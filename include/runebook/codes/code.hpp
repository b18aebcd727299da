// A code is a list of generators, or parts, whose columns lie side by side.
//
//     const runebook::Code code = concat(runebook::Coprime{3, 5, 11}, runebook::Choose{13, 3});
#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/codes/part.hpp"

namespace runebook {

namespace detail {
class BoundCode;
}

/// The parts' columns follow in the order given. Any generator converts to a code of one part.
class Code {
 public:
  template <Generator G>
  Code(const G& generator) : Code(of<G>(generator)) {}  // NOLINT(google-explicit-constructor)

  /// Makes a code of one part, whose generator is constructed in place.
  template <Generator G, class... Arguments>
  static Code of(const Arguments&... arguments) {
    return Code(new detail::PartOf<G>(arguments...));
  }

  Code& operator+=(const Code& more) {
    for (const auto& part : Parts(more.parts_)) parts_.push_back(part);  // `more` may be this code.
    return *this;
  }

  /// Returns the number of parts.
  [[nodiscard]] std::size_t size() const { return parts_.size(); }

 private:
  friend class detail::BoundCode;
  using Parts = std::vector<std::shared_ptr<const detail::Part>>;

  /// Takes ownership. One smart pointer type for all generators keeps compile times down.
  RUNEBOOK_NOINLINE explicit Code(const detail::Part* part) : parts_(1, Parts::value_type(part)) {}

  Parts parts_;
};

/// `concat(Coprime{3, 5, 11}, Choose{13, 3})` is `coprime:3,5,11+choose:13,3`.
template <std::convertible_to<Code>... Rest>
Code concat(Code first, const Rest&... rest) {
  ((first += rest), ...);
  return first;
}

}  // namespace runebook
