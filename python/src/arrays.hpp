// Passes arrays between Python and the library without copying them.
#pragma once

#include "binding.hpp"

namespace binding {

/// Any CPU array with DLPack or the buffer protocol, such as those of NumPy and PyTorch.
using InputArray = nb::ndarray<nb::ro, nb::device::cpu>;
using OutputArray = nb::ndarray<nb::device::cpu>;
using Shape = std::vector<std::size_t>;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline std::span<const Id> ids_in(const Vector<std::int32_t>& ids) {
  return {reinterpret_cast<const Id*>(ids.data()), ids.size()};
}

/// Moves a result to the heap, where it lives as long as the arrays that name this owner.
template <class T>
requires std::is_object_v<T> std::pair<T*, nb::capsule> hand_over(T&& result) {
  auto kept = std::make_unique<T>();
  kept->swap(result);  // Eigen's sparse matrices would copy instead of moving.
  const nb::capsule owner(kept.get(), [](void* held) noexcept { delete static_cast<T*>(held); });
  return {kept.release(), owner};
}

/// Ids are shown as signed, since PyTorch cannot index with unsigned integers. Flags are signed so
/// that `mask - 1` does not wrap around.
template <class T>
nb::object numpy_view(T* values, const Shape& shape, nb::handle owner) {
  using Shown = typename std::conditional_t<std::is_integral_v<T>, std::make_signed<T>,
                                            std::type_identity<T>>::type;
  static T none{};  // An empty vector has no memory to point to.
  return nb::ndarray<nb::numpy, Shown>(values != nullptr ? values : &none, shape.size(),
                                       shape.data(), owner)
      .cast();
}

template <class T>
nb::object to_numpy(std::vector<T> values, Shape shape = {}) {
  if (shape.empty()) shape = {values.size()};
  const auto [kept, owner] = hand_over(std::move(values));
  return numpy_view(kept->data(), shape, owner);
}

template <class T>
nb::object to_numpy(Matrix<T> matrix) {
  const auto [kept, owner] = hand_over(std::move(matrix));
  return numpy_view(
      kept->data(),
      {static_cast<std::size_t>(kept->rows()), static_cast<std::size_t>(kept->cols())}, owner);
}

inline ElementType element_type(nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  const auto code = static_cast<Code>(type.code);
  const std::string_view kind = code == Code::Int      ? "int"
                                : code == Code::UInt   ? "uint"
                                : code == Code::Float  ? "float"
                                : code == Code::Bfloat ? "bfloat"
                                                       : "";
  if (code == Code::Bool) return ElementType::boolean;
  if (const auto found = from_name<ElementType>(std::string(kind) + std::to_string(type.bits)))
    return *found;
  throw nb::type_error("the array must hold booleans, integers or real numbers of up to 64 bits");
}

/// Sees all the dimensions but the last as rows, or every element as a row if `is_column`.
template <class Array>
auto rows_in(const Array& array, bool is_column) {
  const std::size_t leading = is_column || array.ndim() == 0 ? array.ndim() : array.ndim() - 1;
  const std::size_t columns = leading == array.ndim() ? 1 : array.shape(leading);
  bool is_regular = columns == 1 || array.stride(leading) == 1;
  std::size_t rows = 1;
  auto stride = static_cast<std::ptrdiff_t>(columns);
  for (std::size_t axis = leading; axis-- != 0; rows *= array.shape(axis)) {
    if (array.shape(axis) == 1) continue;
    if (rows == 1) stride = array.stride(axis);
    is_regular &= array.stride(axis) == stride * static_cast<std::ptrdiff_t>(rows);
  }
  if (!is_regular && array.size() != 0) {
    throw SizeError("the array's rows must be evenly spaced, and the cells of a row neighbours");
  }
  if (array.size() == 0) stride = static_cast<std::ptrdiff_t>(columns);
  using Void = std::remove_pointer_t<decltype(array.data())>;
  return BasicArrayView<Void>{array.data(), element_type(array.dtype()), rows, columns, stride};
}

}  // namespace binding
