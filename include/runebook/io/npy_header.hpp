// Reads and writes the header of a NumPy .npy file, versions 1 to 3.
//
//     const std::vector<std::uint64_t> shape = runebook::read_npy_header(in).shape;
#pragma once

#include <istream>

#include "runebook/base/element_type.hpp"

namespace runebook {

struct NpyHeader {
  ElementType type{};
  bool swapped = false;  ///< The byte order is not this machine's.
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
  std::uint64_t items = 1;
};

/// Reads up to the first byte of the data.
RUNEBOOK_API NpyHeader read_npy_header(std::istream& in);

/// Returns a header for data in C order and this machine's byte order. With one or two dimensions
/// it always has 128 bytes, so it can be rewritten in place once the rows are counted.
RUNEBOOK_API std::string npy_header(ElementType type, std::span<const std::uint64_t> shape);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/io/npy_header-inl.hpp"
#endif
