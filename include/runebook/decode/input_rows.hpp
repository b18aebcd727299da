// Puts every matrix that a decoder takes behind one interface, so that the decoders are not
// templates and are compiled once.
#pragma once

#include "runebook/base/strided.hpp"
#include "runebook/codes/bound_code.hpp"
#include "runebook/decode/inputs.hpp"

namespace runebook::detail {

/// What the numbers in a matrix mean.
enum class Content { vectors, packed, indices, logits, probabilities };

class RowReader;
struct RowView;

/// Reads a row of any content but `vectors`.
RUNEBOOK_API RowView read_wrapped_row(RowReader& reader, std::size_t row, bool with_constant);

class Cells {
 public:
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  /// Returns a row as floats, or null if a float cannot hold every value of the matrix's type.
  virtual const float* floats(std::size_t row, float* scratch) const = 0;
  virtual const double* doubles(std::size_t row, double* scratch) const = 0;
  /// Returns the memory of a row of integers, and nothing for other rows. Such rows often repeat,
  /// so the decoder looks for an earlier answer.
  [[nodiscard]] virtual std::string_view bytes(std::size_t /*row*/) const { return {}; }

  std::size_t rows = 0;
  std::size_t columns = 0;
  Content content = Content::vectors;
  Head head = Head::softmax;
  /// Only wrapped input sets this, so a program that decodes plain vectors never compiles it.
  decltype(&read_wrapped_row) read_wrapped = nullptr;

 protected:
  Cells() = default;
  ~Cells() = default;
};

template <class Scalar>
inline constexpr bool fits_float = sizeof(Scalar) <= 2 || std::is_same_v<Scalar, float>;

template <EigenDense M>
class DenseCells final : public Cells {
 public:
  using Scalar = typename M::Scalar;

  /// A column vector counts as one row, unless rows have a `width` of 1.
  DenseCells(const M& matrix, std::size_t width)
      : matrix_(matrix, M::ColsAtCompileTime == 1 && width != 1) {
    rows = matrix_.rows();
    columns = matrix_.columns();
  }
  DenseCells(const M& matrix, std::size_t width, Content meaning, Head activation = Head::softmax)
      : DenseCells(matrix, width) {
    content = meaning;
    head = activation;
    read_wrapped = read_wrapped_row;
  }

  const float* floats([[maybe_unused]] std::size_t row,
                      [[maybe_unused]] float* scratch) const override {
    if constexpr (fits_float<Scalar>) return matrix_.row(row, scratch);
    return nullptr;
  }
  const double* doubles(std::size_t row, double* scratch) const override {
    return matrix_.row(row, scratch);
  }
  [[nodiscard]] std::string_view bytes(std::size_t row) const override {
    if (!std::is_integral_v<Scalar> || !matrix_.contiguous()) return {};
    return {reinterpret_cast<const char*>(matrix_.first_cell(row)), columns * sizeof(Scalar)};
  }

 private:
  StridedRows<M> matrix_;
};

template <EigenSparse M>
class SparseCells final : public Cells {
 public:
  using Scalar = typename M::Scalar;

  explicit SparseCells(const M& matrix) : matrix_(matrix.derived()) {
    rows = static_cast<std::size_t>(matrix_.rows());
    columns = static_cast<std::size_t>(matrix_.cols());
  }

  const float* floats(std::size_t row, float* scratch) const override {
    return fits_float<Scalar> ? expand(row, scratch) : nullptr;
  }
  const double* doubles(std::size_t row, double* scratch) const override {
    return expand(row, scratch);
  }

 private:
  using View =
      Eigen::Ref<const Eigen::SparseMatrix<Scalar, Eigen::RowMajor, typename M::StorageIndex>>;

  /// Entries in the same column add up, as they do in a product.
  template <class T>
  const T* expand(std::size_t row, T* out) const {
    std::fill_n(out, columns, T{0});
    for (typename View::InnerIterator entry(matrix_, static_cast<Eigen::Index>(row)); entry;
         ++entry) {
      out[entry.col()] += static_cast<T>(entry.value());
    }
    return out;
  }

  View matrix_;
};

template <EigenDense M>
DenseCells<M> cells_of(const M& matrix, const BoundCode& code) {
  return {matrix, code.dimension()};
}
template <EigenSparse M>
SparseCells<M> cells_of(const M& matrix, const BoundCode& /*code*/) {
  return SparseCells<M>(matrix);
}
template <class M>
DenseCells<std::remove_cvref_t<M>> cells_of(const Packed<M>& input, const BoundCode& code) {
  static_assert(std::is_same_v<typename std::remove_cvref_t<M>::Scalar, std::uint8_t>,
                "packed bits are bytes");
  return {input.matrix, code.packed_bytes(), Content::packed};
}
template <class M>
DenseCells<std::remove_cvref_t<M>> cells_of(const Indices<M>& input, const BoundCode& code) {
  static_assert(std::is_integral_v<typename std::remove_cvref_t<M>::Scalar>,
                "indices are integers");
  return {input.matrix, code.max_weight(), Content::indices};
}
template <class M>
DenseCells<std::remove_cvref_t<M>> cells_of(const Logits<M>& input, const BoundCode& code) {
  return {input.matrix, code.dimension(), Content::logits, input.head};
}
template <class M>
DenseCells<std::remove_cvref_t<M>> cells_of(const Probabilities<M>& input, const BoundCode& code) {
  return {input.matrix, code.dimension(), Content::probabilities, input.head};
}

}  // namespace runebook::detail
