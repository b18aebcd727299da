#pragma once

#include "runebook/codebook/codebook.hpp"

namespace runebook {

/// The memory never moves, and only the buffer may write to it. Use one buffer for each thread.
template <Number Scalar = float>
class DenseBuffer {
 public:
  using Rows = Eigen::Map<const Matrix<Scalar>>;

  /// Makes room for this many rows, which are all PAD at first.
  DenseBuffer(const Codebook& book, std::size_t rows)
      : book_(book), cells_(detail::new_matrix<Scalar>(rows, book.dimension())) {
    cells_.setZero();
    // Each one costs a cache line to clear and another to set, and scattered lines are the slower.
    if (book.dimension() * sizeof(Scalar) < least_bytes_for_each_one * book.max_weight()) return;
    ones_ = detail::new_matrix<Column>(rows, book.max_weight());
    next_ones_ = detail::new_matrix<Column>(rows, book.max_weight());
  }

  /// Returns the rows of `source`, which last until the next call. The rows after them become PAD.
  /// If the input is bad or too long, it throws and changes nothing. On one thread, it allocates
  /// nothing.
  Rows encode(const Source& source, EncodeOptions options = {}) & {
    options.pad = false;
    const Eigen::Index before = used_;
    if (ones_.size() == 0) {
      used_ = static_cast<Eigen::Index>(book_.dense_into(source, cells_, options));
      if (before > used_) cells_.middleRows(used_, before - used_).setZero();
    } else {
      used_ = static_cast<Eigen::Index>(book_.indices_into(source, next_ones_, options));
      for (Eigen::Index row = 0; row < std::max(before, used_); ++row) {
        if (row < before) write(ones_, row, Scalar{0});
        if (row < used_) write(next_ones_, row, Scalar{1});
      }
      ones_.swap(next_ones_);
    }
    return {cells_.data(), used_, cells_.cols()};
  }

  /// Returns all the rows, with the padding.
  [[nodiscard]] Rows matrix() const& { return {cells_.data(), cells_.rows(), cells_.cols()}; }
  void matrix() const&& = delete;

 private:
  static constexpr std::size_t least_bytes_for_each_one = 128;

  void write(const Matrix<Column>& ones, Eigen::Index row, Scalar value) {
    const auto filler = static_cast<Column>(cells_.cols());
    Scalar* const cells = cells_.data() + row * cells_.cols();
    const Column* const end = ones.data() + (row + 1) * ones.cols();
    const Column* next = end - ones.cols();
    if (*next == filler) return;
    // The filler of a short row stands in for its first one again, which avoids a branch.
    for (const Column first = *next; next != end; ++next)
      cells[*next == filler ? first : *next] = value;
  }

  Codebook book_;
  Matrix<Scalar> cells_;
  Matrix<Column> ones_;  ///< The indices of the rows in use, or empty if whole rows are written.
  Matrix<Column> next_ones_;
  Eigen::Index used_ = 0;
};

}  // namespace runebook
