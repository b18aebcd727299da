// Allocation of large results.
#pragma once

#include "runebook/base/function_ref.hpp"
#include "runebook/base/matrix.hpp"

namespace runebook::detail {

/// Page faults cost more than encoding does, and a huge page takes one fault in place of 512.
RUNEBOOK_API void prefer_huge_pages(void* data, std::size_t bytes);

/// Runs `allocate` for a result of this shape, or says that it cannot fit. The check comes first,
/// because a system that overcommits grants the memory and kills the process later.
RUNEBOOK_API void allocate_or_explain(std::size_t rows, std::size_t row_bytes,
                                      FunctionRef<void()> allocate);

/// Allocates a matrix and leaves its cells uninitialised.
template <class Scalar>
Matrix<Scalar> new_matrix(std::size_t rows, std::size_t columns) {
  Matrix<Scalar> matrix;
  allocate_or_explain(rows, columns * sizeof(Scalar), [&] {
    matrix.resize(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
  });
  prefer_huge_pages(matrix.data(), rows * columns * sizeof(Scalar));
  return matrix;
}

/// Makes room for `rows` x `columns` items.
template <class T>
void reserve(std::vector<T>& items, std::size_t rows, std::size_t columns = 1) {
  allocate_or_explain(rows, columns * sizeof(T), [&] { items.reserve(rows * columns); });
  prefer_huge_pages(items.data(), rows * columns * sizeof(T));
}

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/base/memory-inl.hpp"
#endif
