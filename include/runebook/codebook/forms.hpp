#pragma once

#include "runebook/base/element_type.hpp"
#include "runebook/codebook/codebook.hpp"

namespace runebook {

/// Refers to a matrix in the caller's memory. The cells of a row are neighbours.
template <class Void>
struct BasicArrayView {
  Void* data;
  ElementType type;
  std::size_t rows;
  std::size_t columns;
  /// The number of elements from one row to the next.
  std::ptrdiff_t stride = static_cast<std::ptrdiff_t>(columns);

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator BasicArrayView<const void>() const requires(!std::is_const_v<Void>) {
    return {data, type, rows, columns, stride};
  }
};

using ArrayView = BasicArrayView<void>;
using ConstArrayView = BasicArrayView<const void>;

/// Returns the width of a row in this form.
inline std::size_t columns_of(const Codebook& book, Form form) {
  return detail::row_width(detail::code_of(book), form);
}

/// Tests whether a form holds ids, column numbers or packed bits, which must be integers.
constexpr bool needs_integers(Form form) {
  return form == Form::ids || form == Form::indices || form == Form::bits || form == Form::lookup;
}

/// Throws unless an encoder can write this form with this type.
inline void check_output_type(Form form, ElementType type) {
  if (form == Form::bits ? type == ElementType::uint8
                         : !needs_integers(form) || (!is_floating(type) && size_of(type) >= 4)) {
    return;
  }
  detail::fail<ConfigError>("the form {} takes {}, not {}", name_of(form),
                            form == Form::bits ? "only uint8" : "integers of 32 or 64 bits",
                            name_of(type));
}

namespace detail {

template <class T, class Void>
auto map_of(const BasicArrayView<Void>& array) {
  using Plain = std::conditional_t<std::is_const_v<Void>, const Matrix<T>, Matrix<T>>;
  using Map = Eigen::Map<Plain, 0, Eigen::OuterStride<>>;
  return Map(static_cast<typename Map::PointerType>(array.data),
             static_cast<Eigen::Index>(array.rows), static_cast<Eigen::Index>(array.columns),
             Eigen::OuterStride<>(array.stride));
}

}  // namespace detail

/// Tests whether an array might hold ids, indices or bits, so that it must not be taken for dense
/// rows without being told: it has integers above 1, and each is an id of some alphabet or is
/// the -1 or -100 that pads them.
RUNEBOOK_API bool may_hold_ids(const ConstArrayView& array);

/// Calls the codebook's `_into` member for a form from `dense` to `bits`.
RUNEBOOK_API std::size_t encode_into(const Codebook& book, const Source& source, Form form,
                                     const ArrayView& array, const EncodeOptions& options = {});

/// Calls the codebook's `decode_ids` for any form but `csr` and `lookup`. `head` is the activation
/// that logits and probabilities belong to.
RUNEBOOK_API std::vector<Id> decode_ids(const Codebook& book, Form form,
                                        const ConstArrayView& array,
                                        const DecodeOptions& options = {},
                                        Head head = Head::softmax);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/codebook/forms-inl.hpp"
#endif
