// A generator's numbers, as compile-time constants or as run-time values.
#pragma once

#include <fmt/format.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runebook/base/error.hpp"
#include "runebook/base/limits.hpp"

namespace runebook {

/// Numbers fixed at compile time: `Coprime{constants<3, 5, 11>}`.
template <std::uint32_t... Values>
struct Constants {
  static constexpr std::array<std::uint32_t, sizeof...(Values)> values = {Values...};

  static constexpr std::span<const std::uint32_t> get() { return values; }
};

template <std::uint32_t... Values>
inline constexpr Constants<Values...> constants{};

/// Numbers known at run time: `Coprime{3, 5, 11}` or `Coprime{vector}`.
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

namespace detail {

template <class... Arguments>
struct ParametersFor {
  using Type = Values;
};

template <std::uint32_t... Numbers>
struct ParametersFor<Constants<Numbers...>> {
  using Type = Constants<Numbers...>;
};

/// `name:1,2,3`
RUNEBOOK_COLD inline std::string spell(std::string_view name,
                                       std::span<const std::uint32_t> numbers) {
  std::string line(name);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    line += fmt::format("{}{}", i == 0 ? ':' : ',', numbers[i]);
  }
  return line;
}

/// Checks that there are `count` numbers (0 for a list of any length), each positive and in range.
RUNEBOOK_COLD inline void check_parameters(std::string_view form,
                                           std::span<const std::uint32_t> numbers,
                                           std::size_t count) {
  if (numbers.empty() || (count != 0 && numbers.size() != count)) {
    fail<ConfigError>("expected {}, but there are {} numbers", form, numbers.size());
  }
  if (numbers.size() > limits::weight) {
    fail<ConfigError>("{} has {} numbers, past the limit of {}", form, numbers.size(),
                      limits::weight);
  }
  for (const std::uint32_t number : numbers) {
    if (number < 1 || number > limits::block_width) {
      fail<ConfigError>("in {}, the parameter {} is not from 1 to {}", form, number,
                        limits::block_width);
    }
  }
}

}  // namespace detail
}  // namespace runebook
