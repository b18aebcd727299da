// The numbers that define a generator.
//
//     const runebook::Coprime listed{3, 5, 11};
//     const runebook::Coprime fixed{runebook::constants<3, 5, 11>};
#pragma once

#include "runebook/base/error.hpp"
#include "runebook/limits.hpp"

namespace runebook {

template <std::uint32_t... Numbers>
inline constexpr std::array<std::uint32_t, sizeof...(Numbers)> constants = {Numbers...};

/// Integers one by one, or one vector or array of them.
template <class... Arguments>
concept Parameters = (std::integral<Arguments> && ...) ||
                     (sizeof...(Arguments) == 1 &&
                      (std::integral<std::ranges::range_value_t<Arguments>> && ...));

namespace detail {

class ParameterList {
 public:
  template <class... Arguments>
  explicit ParameterList(const Arguments&... numbers) {
    (add(numbers), ...);
  }

  [[nodiscard]] std::span<const std::uint32_t> get() const { return numbers_; }

  /// Checks that there are `count` numbers (0 for any but none), each positive and in range.
  /// `syntax` names the generator in a message.
  RUNEBOOK_NOINLINE void check(std::string_view syntax, std::size_t count) const {
    if (numbers_.empty() || (count != 0 && numbers_.size() != count)) {
      fail<ConfigError>("expected {}, but there are {} numbers", syntax, numbers_.size());
    }
    if (numbers_.size() > limits::weight) {
      fail<ConfigError>("{} has {} numbers, past the limit of {}", syntax, numbers_.size(),
                        limits::weight);
    }
    for (const std::uint32_t number : numbers_) {
      if (number < 1 || number > limits::block_width) {
        fail<ConfigError>("in {}, the parameter {} is not from 1 to {}", syntax, number,
                          limits::block_width);
      }
    }
  }

  /// Writes a part as it stands in a line, such as `name:1,2,3`.
  [[nodiscard]] RUNEBOOK_COLD std::string line(std::string_view name) const {
    std::string text(name);
    for (std::size_t i = 0; i < numbers_.size(); ++i)
      text += fmt::format("{}{}", i == 0 ? ':' : ',', numbers_[i]);
    return text;
  }

 private:
  void add(std::integral auto number) {
    if (!std::in_range<std::uint32_t>(number))
      fail<ConfigError>("the parameter {} is not from 1 to {}", number, limits::block_width);
    numbers_.push_back(static_cast<std::uint32_t>(number));
  }

  void add(const std::ranges::range auto& numbers) {
    for (const auto number : numbers) add(number);
  }

  std::vector<std::uint32_t> numbers_;
};

}  // namespace detail
}  // namespace runebook
