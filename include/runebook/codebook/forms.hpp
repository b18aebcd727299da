#pragma once

#include "runebook/base/element_type.hpp"
#include "runebook/codebook/codebook.hpp"

namespace runebook {

/// What the rows of an array hold. The last three are never an encoder's output.
enum class Form {
  dense,
  ids,
  indices,
  bits,
  csr,            ///< Compressed sparse rows, which take three arrays: see `sparse_into`.
  logits,         ///< The raw output of a head.
  probabilities,  ///< The output of a head after its softmax or sigmoid.
  lookup          ///< The id of each code point.
};

template <>
inline constexpr Names<8> names_of<Form> = {"dense", "ids",    "indices", "bits",
                                            "csr",   "logits", "probs",   "lookup"};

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
  if (form == Form::ids || form == Form::lookup) return 1;
  if (form == Form::bits) return book.packed_bytes();
  return form == Form::indices ? book.max_weight() : book.dimension();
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
inline bool may_hold_ids(const ConstArrayView& array) {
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

/// Calls the codebook's `_into` member for a form from `dense` to `bits`.
inline std::size_t encode_into(const Codebook& book, const Source& source, Form form,
                               const ArrayView& array, const EncodeOptions& options = {}) {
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

/// Calls the codebook's `decode_ids` for any form but `csr` and `lookup`. `head` is the activation
/// that logits and probabilities belong to.
inline std::vector<Id> decode_ids(const Codebook& book, Form form, const ConstArrayView& array,
                                  const DecodeOptions& options = {}, Head head = Head::softmax) {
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
    using detail::Content;
    constexpr std::array contents = {Content::vectors,      Content::vectors, Content::indices,
                                     Content::packed,       Content::vectors, Content::logits,
                                     Content::probabilities};
    const detail::DenseCells cells(rows, array.columns, contents[static_cast<std::size_t>(form)],
                                   head);
    return detail::decode_cells(detail::code_of(book), cells, options);
  });
}

}  // namespace runebook
