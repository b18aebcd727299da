// Generators side by side.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "runebook/codes/generator.hpp"
#include "runebook/codes/part.hpp"

namespace runebook {

/// One or more generators, their columns in the order given. Any generator converts to one.
class Code {
 public:
  template <Generator G>
  Code(G generator) {  // NOLINT(google-explicit-constructor)
    std::unique_ptr<const detail::Part> part =
        std::make_unique<detail::PartOf<G>>(std::move(generator));
    parts_.emplace_back(std::move(part));
  }

  Code& operator+=(const Code& more) {
    const Parts added = more.parts_;  // `more` may be this code.
    parts_.insert(parts_.end(), added.begin(), added.end());
    return *this;
  }

  using Parts = std::vector<std::shared_ptr<const detail::Part>>;
  [[nodiscard]] const Parts& parts() const { return parts_; }

 private:
  Parts parts_;
};

/// `concat(Coprime{3, 5, 11}, Choose{13, 3})` is `coprime:3,5,11+choose:13,3`.
template <std::convertible_to<Code>... Rest>
Code concat(Code first, const Rest&... rest) {
  ((first += rest), ...);
  return first;
}

}  // namespace runebook
