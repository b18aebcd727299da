#pragma once

#include "runebook/codebook/forms.hpp"

namespace runebook {

RUNEBOOK_API bool may_hold_ids(const ConstArrayView& array) {
  return detail::with_type(array.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const auto cells = detail::map_of<T>(array);
      if (array.type == ElementType::boolean || cells.size() == 0) return false;
      const T largest = cells.maxCoeff();
      if (largest <= 1 || std::cmp_greater_equal(largest, limits::capacity)) return false;
      const auto is_negative = [](T cell) {
        return std::cmp_less(cell, -1) && std::cmp_not_equal(cell, ignore_index);
      };
      return !cells.unaryExpr(is_negative).any();
    }
    return false;
  });
}

RUNEBOOK_API std::size_t encode_into(const Codebook& book, const Source& source, Form form,
                                     const ArrayView& array, const EncodeOptions& options) {
  if (form > Form::bits)
    detail::fail<ConfigError>("one array cannot be encoded as {}", name_of(form));
  check_output_type(form, array.type);
  return detail::with_type(array.type, [&]<class Element>(Element) {
    // No cell is negative, so an unsigned type serves for the signed one too.
    using T = typename std::conditional_t<std::is_integral_v<Element>, std::make_unsigned<Element>,
                                          std::type_identity<Element>>::type;
    auto rows = detail::map_of<T>(array);
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      if (form == Form::bits) return book.bits_into(source, rows, options);
    } else if constexpr (IndexNumber<T>) {
      if (form == Form::ids) return book.ids_into(source, rows, options);
      if (form == Form::indices) return book.indices_into(source, rows, options);
    }
    return book.dense_into(source, rows, options);
  });
}

RUNEBOOK_API std::vector<Id> decode_ids(const Codebook& book, Form form,
                                        const ConstArrayView& array, const DecodeOptions& options,
                                        Head head) {
  if (form == Form::csr || form == Form::lookup) {
    detail::fail<ConfigError>("one array cannot be decoded as {}", name_of(form));
  }
  if (needs_integers(form) && is_floating(array.type)) {
    detail::fail<ConfigError>("the form {} needs integers, not {}", name_of(form),
                              name_of(array.type));
  }
  return detail::with_type(array.type, [&]<class T>(T) {
    const auto rows = detail::map_of<T>(array);
    if constexpr (std::is_integral_v<T>) {
      if (form == Form::ids) {
        if (array.columns != 1) detail::fail<SizeError>("ids take 1 column, not {}", array.columns);
        const auto id_at = [&](std::size_t row) { return rows(static_cast<Eigen::Index>(row), 0); };
        return detail::checked_ids(book.alphabet(), array.rows, id_at, options);
      }
    }
    const detail::DenseInput input(rows, array.columns, form, head);
    return detail::best_ids(detail::code_of(book), input, options);
  });
}

}  // namespace runebook
