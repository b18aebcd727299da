// Lets a view outlive the temporary that it was made from.
#pragma once

#include <Eigen/Core>

#include "runebook/base/common.hpp"

namespace runebook {

/// A map, block or other Eigen expression that has no memory of its own.
template <class T>
concept EigenView =
    std::is_class_v<typename T::PlainObject> && !std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

/// The type that a forwarding reference deduces for a temporary which owns its elements, such as
/// a std::string, as opposed to a variable, a pointer or a view.
template <class T>
concept OwningTemporary =
    std::is_class_v<T> && !std::ranges::borrowed_range<T> && !EigenView<std::remove_const_t<T>>;

namespace detail {

/// Moves a temporary to the heap, where it lives as long as any copy of the result.
template <OwningTemporary T>
std::shared_ptr<const std::remove_const_t<T>> take_over(T&& temporary) {
  return std::make_shared<std::remove_const_t<T>>(std::forward<T>(temporary));
}

}  // namespace detail
}  // namespace runebook
