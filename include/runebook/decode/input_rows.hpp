// Puts every matrix that a decoder takes behind one interface, so that the decoders are not
// templates and are compiled once.
#pragma once

#include "runebook/decode/inputs.hpp"
#include "runebook/output/form.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND class RowReader;
struct RowView;

/// Reads a row of any form but `dense`.
RUNEBOOK_ON_DEMAND RowView read_wrapped_row(RowReader<>& reader, std::size_t row,
                                            bool with_constant);

/// A row comes back in place if it has the right type, and otherwise is converted into `scratch`.
class InputRows {
 public:
  InputRows(const InputRows&) = delete;
  InputRows& operator=(const InputRows&) = delete;

  /// Returns a row as floats, or null if a float cannot hold every value of the matrix's type.
  virtual const float* floats(std::size_t row, float* scratch) const = 0;
  virtual const double* doubles(std::size_t row, double* scratch) const = 0;
  /// Returns the memory of a row of integers, and nothing for other rows. Such rows often repeat,
  /// so the decoder looks for an earlier answer.
  [[nodiscard]] virtual std::string_view bytes(std::size_t /*row*/) const { return {}; }

  std::size_t rows = 0;
  std::size_t columns = 0;
  Form form = Form::dense;
  Head head = Head::softmax;
  /// Null for dense rows, so that a program which decodes only those never compiles the others.
  RowView (*read_wrapped)(RowReader<>&, std::size_t, bool) = nullptr;

 protected:
  InputRows() = default;
  ~InputRows() = default;
};

template <class Scalar>
inline constexpr bool fits_float = sizeof(Scalar) <= 2 || std::is_same_v<Scalar, float>;

template <EigenDense M>
class DenseInput final : public InputRows {
 public:
  using Scalar = typename M::Scalar;

  /// A column vector counts as one row, unless rows have a `width` of 1.
  DenseInput(const M& matrix, std::size_t width)
      : matrix_(matrix, M::ColsAtCompileTime == 1 && width != 1) {
    rows = matrix_.rows();
    columns = matrix_.columns();
  }
  DenseInput(const M& matrix, std::size_t width, Form meaning, Head activation = Head::softmax)
      : DenseInput(matrix, width) {
    form = meaning;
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
class SparseInput final : public InputRows {
 public:
  using Scalar = typename M::Scalar;

  explicit SparseInput(const M& matrix) : matrix_(matrix.derived()) {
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
DenseInput<M> input_rows(const M& matrix, const BoundCode& code) {
  return {matrix, code.dimension()};
}
template <EigenSparse M>
SparseInput<M> input_rows(const M& matrix, const BoundCode& /*code*/) {
  return SparseInput<M>(matrix);
}
template <class M>
DenseInput<std::remove_cvref_t<M>> input_rows(const Packed<M>& input, const BoundCode& code) {
  static_assert(std::is_same_v<typename std::remove_cvref_t<M>::Scalar, std::uint8_t>,
                "packed bits are bytes");
  return {input.matrix, code.packed_bytes(), Form::bits};
}
template <class M>
DenseInput<std::remove_cvref_t<M>> input_rows(const Indices<M>& input, const BoundCode& code) {
  static_assert(std::is_integral_v<typename std::remove_cvref_t<M>::Scalar>,
                "indices are integers");
  return {input.matrix, code.max_weight(), Form::indices};
}
template <class M>
DenseInput<std::remove_cvref_t<M>> input_rows(const Logits<M>& input, const BoundCode& code) {
  return {input.matrix, code.dimension(), Form::logits, input.head};
}
template <class M>
DenseInput<std::remove_cvref_t<M>> input_rows(const Probabilities<M>& input,
                                              const BoundCode& code) {
  return {input.matrix, code.dimension(), Form::probabilities, input.head};
}

}  // namespace runebook::detail
