// The type of an array's elements, for programs that learn it only at run time.
//
//     const runebook::ElementType type = runebook::element_type_of<float>;
//     const std::size_t bytes = count * runebook::size_of(type);
#pragma once

#include <Eigen/Core>

#include "runebook/base/names.hpp"

namespace runebook {

enum class ElementType {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  bfloat16,
  float16,
  float32,
  float64
};

/// These are the names that NumPy and PyTorch use.
template <>
inline constexpr Names<13> names_of<ElementType> = {
    "bool",   "int8",   "int16",    "int32",   "int64",   "uint8",  "uint16",
    "uint32", "uint64", "bfloat16", "float16", "float32", "float64"};

constexpr std::size_t size_of(ElementType type) {
  constexpr std::array<std::size_t, 13> sizes = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

constexpr bool is_floating(ElementType type) { return type >= ElementType::bfloat16; }

template <class T>
inline constexpr ElementType element_type_of = [] {
  static_assert(sizeof(T) <= 8, "no element type is so wide");
  if (std::is_same_v<T, bool>) return ElementType::boolean;
  if (std::is_same_v<T, Eigen::bfloat16>) return ElementType::bfloat16;
  const ElementType one_byte = !std::is_integral_v<T> ? ElementType::bfloat16
                               : std::is_signed_v<T>  ? ElementType::int8
                                                      : ElementType::uint8;
  return static_cast<ElementType>(static_cast<int>(one_byte) + std::countr_zero(sizeof(T)));
}();

namespace detail {

/// Calls `task` with a zero of the C++ type for `type`. A boolean is read as a byte, because a file
/// can hold other values than 0 and 1.
template <class Task>
auto with_type(ElementType type, const Task& task) {
  // clang-format off
  switch (type) {
    case ElementType::int8: return task(std::int8_t{});
    case ElementType::int16: return task(std::int16_t{});
    case ElementType::int32: return task(std::int32_t{});
    case ElementType::int64: return task(std::int64_t{});
    case ElementType::uint16: return task(std::uint16_t{});
    case ElementType::uint32: return task(std::uint32_t{});
    case ElementType::uint64: return task(std::uint64_t{});
    case ElementType::bfloat16: return task(Eigen::bfloat16{});
    case ElementType::float16: return task(Eigen::half{});
    case ElementType::float32: return task(float{});
    case ElementType::float64: return task(double{});
    default: return task(std::uint8_t{});
  }
  // clang-format on
}

}  // namespace detail

/// Returns the bytes of the number 1 in this type, followed by zeros.
inline std::array<std::byte, 8> one_of(ElementType type) {
  return detail::with_type(type, []<class T>(T) {
    const auto one = static_cast<T>(1);
    std::array<std::byte, 8> bytes{};
    std::memcpy(bytes.data(), &one, sizeof one);
    return bytes;
  });
}

}  // namespace runebook
