// A generator's parameters are either compile-time constants or run-time values.
//
//     const runebook::Coprime fixed{runebook::constants<3, 5, 11>};
//     const runebook::Coprime chosen{3, 5, 11};
#pragma once

#include "runebook/base/error.hpp"
#include "runebook/limits.hpp"

namespace runebook {

/// These parameters are fixed at compile time.
template <std::uint32_t... Values>
struct Constants {
  static constexpr std::array<std::uint32_t, sizeof...(Values)> values = {Values...};

  static constexpr std::span<const std::uint32_t> get() { return values; }
};

template <std::uint32_t... Values>
inline constexpr Constants<Values...> constants{};

/// These parameters are known at run time. They come from a list of numbers or a vector.
class Values {
 public:
  template <std::integral... Integers>
  explicit Values(Integers... numbers) : values_{narrow(numbers)...} {}

  template <std::integral Integer>
  explicit Values(const std::vector<Integer>& numbers) {
    for (const Integer number : numbers) values_.push_back(narrow(number));
  }

  [[nodiscard]] std::span<const std::uint32_t> get() const { return values_; }

 private:
  template <std::integral Integer>
  static std::uint32_t narrow(Integer number) {
    if (!std::in_range<std::uint32_t>(number)) {
      detail::fail<ConfigError>("the parameter {} is not from 1 to {}", number,
                                limits::block_width);
    }
    return static_cast<std::uint32_t>(number);
  }

  std::vector<std::uint32_t> values_;
};

template <class P>
concept Parameters = requires(const P& parameters) {
  { parameters.get() } -> std::convertible_to<std::span<const std::uint32_t>>;
};

}  // namespace runebook
