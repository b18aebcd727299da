// Reads any dense Eigen expression through a pointer and two strides.
//
// Eigen::Ref is not used for this, because it takes a stride of 0, which a broadcast tensor has,
// to mean "contiguous".
#pragma once

#include "runebook/base/matrix.hpp"

namespace runebook::detail {

/// Whether a pointer and two strides describe an expression. Eigen's own flag for that is also set
/// on reshaped and indexed views, whose strides can be wrong.
template <class T>
inline constexpr bool is_strided = std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;
template <class T>
inline constexpr bool is_strided<const T> = is_strided<T>;
template <class T, int Options, class Stride>
inline constexpr bool is_strided<Eigen::Map<T, Options, Stride>> = true;
template <class T, int Options, class Stride>
inline constexpr bool is_strided<Eigen::Ref<T, Options, Stride>> = true;
template <class T, int Rows, int Columns, bool Panel>
inline constexpr bool is_strided<Eigen::Block<T, Rows, Columns, Panel>> = is_strided<T>;
template <class T>
inline constexpr bool is_strided<Eigen::Transpose<T>> = is_strided<T>;

template <EigenDense M>
using DerivedOf = std::remove_cvref_t<decltype(std::declval<const M&>().derived())>;

/// The rows of a dense expression, which is evaluated once if it has no memory of its own.
template <EigenDense M>
class StridedRows {
 public:
  using Scalar = typename M::Scalar;

  /// With `transposed`, the columns of `matrix` are the rows.
  explicit StridedRows(const M& matrix, bool transposed = false)
      : matrix_(matrix.derived()),
        rows_(static_cast<std::size_t>(matrix_.rows())),
        columns_(static_cast<std::size_t>(matrix_.cols())),
        row_step_(matrix_.rowStride()),
        column_step_(matrix_.colStride()) {
    if (!transposed) return;
    std::swap(rows_, columns_);
    std::swap(row_step_, column_step_);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::ptrdiff_t row_step() const { return row_step_; }
  /// Whether the cells of a row are neighbours in memory.
  [[nodiscard]] bool contiguous() const { return column_step_ == 1 || columns_ == 1; }
  [[nodiscard]] const Scalar* first_cell(std::size_t row) const {
    return matrix_.data() + static_cast<std::ptrdiff_t>(row) * row_step_;
  }

  /// Returns a row as values of type `T`: in place if it can, and otherwise copied to `scratch`.
  template <class T>
  const T* row(std::size_t index, T* scratch) const {
    const Scalar* cells = first_cell(index);
    if constexpr (std::is_same_v<T, Scalar>) {
      if (contiguous()) return cells;
    }
    constexpr std::ptrdiff_t group = 16;  // Compilers vectorise loops of a fixed length at -O2.
    const auto count = static_cast<std::ptrdiff_t>(columns_);
    std::ptrdiff_t c = 0;
    for (; contiguous() && c + group <= count; c += group) {
      std::array<T, group> some;
      for (std::ptrdiff_t i = 0; i < group; ++i) some[i] = convert<T>(cells[c + i]);
      std::memcpy(static_cast<void*>(scratch + c), some.data(), sizeof some);
    }
    for (; c < count; ++c) scratch[c] = convert<T>(cells[c * column_step_]);
    return scratch;
  }

 private:
  template <class T>
  static T convert(Scalar value) {
    return static_cast<T>(value);  // NOLINT(bugprone-signed-char-misuse): these are numbers.
  }

  std::conditional_t<is_strided<DerivedOf<M>>, const DerivedOf<M>&,
                     const typename DerivedOf<M>::PlainObject>
      matrix_;
  std::size_t rows_;
  std::size_t columns_;
  std::ptrdiff_t row_step_;
  std::ptrdiff_t column_step_;
};

}  // namespace runebook::detail
