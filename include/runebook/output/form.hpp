// What the rows of an array hold.
#pragma once

#include "runebook/base/names.hpp"
#include "runebook/codes/bound_code.hpp"

namespace runebook {

/// The last three are never an encoder's output.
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

namespace detail {

inline std::size_t row_width(const BoundCode& code, Form form) {
  if (form == Form::ids || form == Form::lookup) return 1;
  if (form == Form::bits) return code.packed_bytes();
  return form == Form::indices ? code.max_weight() : code.dimension();
}

}  // namespace detail
}  // namespace runebook
