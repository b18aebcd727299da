#pragma once

#include <Eigen/Core>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include "runebook/base/error.hpp"
#include "runebook/output/row_buffer.hpp"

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

/// The cells of a dense expression, evaluated once if it has no memory of its own.
template <EigenDense M>
class Cells {
 public:
  using Scalar = typename M::Scalar;

  /// A vector, whichever way it stands, is one row.
  Cells(const M& matrix, std::size_t width, const char* form)
      : matrix_(matrix.derived()), width_(width) {
    const bool standing = M::ColsAtCompileTime == 1 && width != 1;
    const Eigen::Index columns = standing ? matrix_.rows() : matrix_.cols();
    rows_ = static_cast<std::size_t>(standing ? 1 : matrix_.rows());
    row_step_ = matrix_.rowStride();
    column_step_ = standing ? matrix_.rowStride() : matrix_.colStride();

    if (static_cast<std::size_t>(columns) != width_) {
      fail<SizeError>("the input has {} columns, but this codebook's {} have {}", columns, form,
                      width);
    }
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] bool contiguous() const { return column_step_ == 1; }
  [[nodiscard]] const Scalar* row(std::size_t i) const {
    return matrix_.data() + static_cast<Eigen::Index>(i) * row_step_;
  }
  [[nodiscard]] Scalar at(std::size_t i, std::size_t column) const {
    return row(i)[static_cast<Eigen::Index>(column) * column_step_];
  }

  /// Empty if the row's cells lie apart.
  [[nodiscard]] std::string_view bytes(std::size_t i) const {
    return {reinterpret_cast<const char*>(row(i)), contiguous() ? width_ * sizeof(Scalar) : 0};
  }

 private:
  using Derived = std::remove_cvref_t<decltype(std::declval<const M&>().derived())>;

  std::conditional_t<is_strided<Derived>, const Derived&, const typename Derived::PlainObject>
      matrix_;
  std::size_t rows_ = 0;
  std::size_t width_ = 0;
  Eigen::Index row_step_ = 0;
  Eigen::Index column_step_ = 0;
};

}  // namespace runebook::detail
