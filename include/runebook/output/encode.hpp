// The entry points of encoding. They see only the size of a cell, so few of them serve all types,
// and they call back for memory, so Eigen objects are always allocated in the caller's own file.
#pragma once

#include "runebook/base/memory.hpp"
#include "runebook/output/form.hpp"
#include "runebook/output/row_buffer.hpp"
#include "runebook/output/source.hpp"
#include "runebook/text/encode_options.hpp"

namespace runebook::detail {

/// Lays `code` out over `alphabet`, and adds the row cache that the functions below rely on.
RUNEBOOK_API std::shared_ptr<const BoundCode> make_cached_code(const Alphabet& alphabet,
                                                               const Code& code);

RUNEBOOK_API std::size_t count_rows(const Alphabet& alphabet, const Source& source,
                                    const EncodeOptions& options);

/// Calls `visit` with the index rows of the source's rows, a few dozen at a time.
RUNEBOOK_API void visit_index_rows(const BoundCode& code, const Source& source,
                                   const EncodeOptions& options,
                                   FunctionRef<void(std::span<const Column* const>)> visit);

/// Calls `reserve` with the number of ids, and then `append` with each run of them.
RUNEBOOK_API void visit_ids(const Alphabet& alphabet, const Source& source,
                            const EncodeOptions& options, FunctionRef<void(std::size_t)> reserve,
                            FunctionRef<void(std::span<const Id>)> append);

/// Stands for any number of `Size` bytes. Unlike an integer, it may alias the caller's type.
template <std::size_t Size>
struct Cell {
  std::array<std::byte, Size> bytes;

  template <class T>
  static Cell of(T value) {
    Cell cell;
    std::memcpy(cell.bytes.data(), &value, Size);
    return cell;
  }
};

/// Text is decoded straight into memory that may be written as ids.
template <Form As, class T>
using CellFor = std::conditional_t<As == Form::ids && aliases_id<T>, Id, Cell<sizeof(T)>>;

/// Allocates memory for a number of rows.
using Allocate = FunctionRef<void*(std::size_t)>;

/// Returns new memory for so many rows if `allocate` is not null, or else `given`, if they fit.
template <class T>
RowBuffer<T> room_for(std::size_t rows, std::size_t width, const RowBuffer<T>& given,
                      const Allocate* allocate) {
  if (allocate != nullptr) return {static_cast<T*>((*allocate)(rows)), rows, width, width};
  given.require(rows);
  return given;
}

/// Writes the rows to `given`, or to new memory if `allocate` is not null. Returns their number.
template <Form As, class C>
std::size_t encode_rows(const BoundCode& code, const Source& source, const EncodeOptions& options,
                        C one, const RowBuffer<C>& given, const Allocate* allocate);

template <Form As, class T>
std::size_t encode_into(const BoundCode& code, const Source& source, const RowBuffer<T>& buffer,
                        const EncodeOptions& options, const Allocate* allocate = nullptr) {
  static_assert(As == Form::dense
                    ? Number<T>
                    : (As == Form::bits ? std::same_as<T, std::uint8_t> : IndexNumber<T>),
                "bits are bytes, and ids and indices are integers of 32 or 64 bits");
  using C = CellFor<As, T>;
  const auto one = std::bit_cast<C>(Cell<sizeof(T)>::of(static_cast<T>(1)));
  return encode_rows<As, C>(
      code, source, options, one,
      {reinterpret_cast<C*>(buffer.data), buffer.rows, buffer.columns, buffer.stride}, allocate);
}

template <Form As, class T>
Matrix<T> encode_matrix(const BoundCode& code, const Source& source, const EncodeOptions& options) {
  Matrix<T> matrix;
  const auto make = [&](std::size_t rows) {
    return (matrix = new_matrix<T>(rows, row_width(code, As))).data();
  };
  const Allocate allocate = make;
  encode_into<As, T>(code, source, {}, options, &allocate);
  return matrix;
}

template <IndexNumber T>
std::vector<T> encode_ids(const BoundCode& code, const Source& source,
                          const EncodeOptions& options) {
  std::vector<T> ids;
  if (options.threads == 1) {
    // Appending saves the pass in which `resize` writes zeros.
    visit_ids(
        code.alphabet(), source, options, [&](std::size_t count) { reserve(ids, count); },
        [&](std::span<const Id> run) { ids.insert(ids.end(), run.begin(), run.end()); });
    return ids;
  }
  const auto make = [&](std::size_t count) {
    reserve(ids, count);
    ids.resize(count);
    return ids.data();
  };
  const Allocate allocate = make;
  encode_into<Form::ids, T>(code, source, {}, options, &allocate);
  return ids;
}

inline void check_sparse_size(std::uint64_t rows, std::uint64_t entries,
                              std::uint64_t largest_offset, std::size_t offset_bytes) {
  if (std::max(entries, rows + 1) <= largest_offset) return;
  fail<SizeError>("{} rows with {} ones are too many for {}-bit sparse indices; use 64-bit ones",
                  rows, entries, 8 * offset_bytes);
}

/// CSR arrays without their types. `fill_ones` writes values of 1 in the type that they had.
struct CsrMemory {
  template <class Scalar, class Index, class Offset>
  CsrMemory(const CsrArrays<Scalar, Index, Offset>& arrays, bool is_new_memory)
      : values(std::as_writable_bytes(arrays.values)),
        indices(std::as_writable_bytes(arrays.indices)),
        offsets(std::as_writable_bytes(arrays.offsets)),
        value_bytes(sizeof(Scalar)),
        fill_ones([](std::byte* out, std::size_t count) {
          fill_cells(reinterpret_cast<Scalar*>(out), count,
                     [](std::size_t) { return static_cast<Scalar>(1); });
        }),
        is_new(is_new_memory) {}

  std::span<std::byte> values;
  std::span<std::byte> indices;
  std::span<std::byte> offsets;
  std::size_t value_bytes;
  void (*fill_ones)(std::byte* out, std::size_t count);
  bool is_new;
};

/// Writes the rows to the arrays that `memory_for(rows, entries)` returns, and returns their
/// number.
template <std::size_t IndexSize, std::size_t OffsetSize>
std::size_t encode_csr(const BoundCode& code, const Source& source, const EncodeOptions& options,
                       std::uint64_t largest_offset,
                       FunctionRef<CsrMemory(std::size_t, std::size_t)> memory_for);

/// A matrix that `keeps_shape` keeps its rows, of which those past the text become empty.
template <class Scalar, class Index>
std::size_t encode_sparse(const BoundCode& code, const Source& source,
                          SparseMatrix<Scalar, Index>& matrix, bool keeps_shape,
                          EncodeOptions options) {
  static_assert(sizeof(Index) <= sizeof(Eigen::Index),
                "on a 32-bit machine, Eigen takes no 64-bit indices");
  options.pad = keeps_shape;
  const auto memory_for = [&](std::size_t rows, std::size_t entries) {
    const Eigen::Index width = code.dimension();
    const Eigen::Index height = keeps_shape ? matrix.rows() : static_cast<Eigen::Index>(rows);
    if (keeps_shape && (std::cmp_less(height, rows) || matrix.cols() != width)) {
      fail<SizeError>("the matrix is {} x {}, but {} rows of {} columns are needed", height,
                      matrix.cols(), rows, width);
    }
    const bool grows = std::cmp_less(matrix.data().allocatedSize(), entries);
    allocate_or_explain(rows, code.max_weight() * (sizeof(Scalar) + sizeof(Index)), [&] {
      if (!keeps_shape || !matrix.isCompressed()) matrix.resize(height, width);
      if (grows) matrix.data().clear();  // Otherwise Eigen would copy the old entries.
      matrix.resizeNonZeros(static_cast<Eigen::Index>(entries));
    });
    return CsrMemory(
        CsrArrays<Scalar, Index>{{matrix.valuePtr(), entries},
                                 {matrix.innerIndexPtr(), entries},
                                 {matrix.outerIndexPtr(), static_cast<std::size_t>(height) + 1}},
        grows);
  };
  return encode_csr<sizeof(Index), sizeof(Index)>(code, source, options,
                                                  std::numeric_limits<Index>::max(), memory_for);
}

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/output/encode-inl.hpp"
#endif
