// The product of a codebook's rows with a weight matrix, and its gradient.
#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/embedding/row_sums.hpp"

namespace runebook {

/// Computes `book.dense(source) * weights`. Weights that are not row-major are copied first.
template <class Derived>
Matrix<typename Derived::Scalar> embed(const Codebook& book, const Source& source,
                                       const Eigen::MatrixBase<Derived>& weights,
                                       const EncodeOptions& options = {}) {
  using Scalar = typename Derived::Scalar;
  const std::size_t width = detail::embedding_width(detail::code_of(book), weights);
  Matrix<Scalar> result;
  const auto make = [&](std::size_t rows) {
    return (result = detail::new_matrix<Scalar>(rows, width)).data();
  };
  const detail::Allocate allocate = make;
  detail::write_embedding(detail::code_of(book), source, weights, options, {}, &allocate);
  return result;
}

/// Writes the same into the top rows of the caller's memory, and returns the number of rows.
template <class Derived, Buffer B>
std::size_t embed_into(const Codebook& book, const Source& source,
                       const Eigen::MatrixBase<Derived>& weights, B&& buffer,
                       const EncodeOptions& options = {}) {
  const detail::BoundCode& code = detail::code_of(book);
  return detail::write_embedding<Derived, typename Derived::Scalar>(
      code, source, weights, options,
      detail::rows_of(buffer, detail::embedding_width(code, weights)));
}

/// Computes the weights' gradient, `book.dense(source).transpose() * output_gradient`. It runs on
/// one thread, since the order of the sums decides their last bits.
template <class Derived>
Matrix<typename Derived::Scalar> embedding_gradient(
    const Codebook& book, const Source& source, const Eigen::MatrixBase<Derived>& output_gradient,
    EncodeOptions options = {}) {
  using Scalar = typename Derived::Scalar;
  options.threads = 1;
  using Sum = detail::LongSumOf<Scalar>;
  const detail::StridedRows rows(output_gradient);
  const std::size_t width = rows.columns();
  std::vector<Sum> sums;
  detail::reserve(sums, book.dimension(), width);
  sums.resize(book.dimension() * width);
  std::vector<Scalar> scratch(width);
  detail::RowMemo<Sum> memo(rows.rows(), std::max<std::size_t>(width, 1), true);
  const auto check_shape = [&](std::size_t characters) {
    if (rows.rows() == characters && width != 0) return;
    detail::fail<SizeError>("the gradient is {} x {}, but needs a row for each of {} characters",
                            rows.rows(), width, characters);
  };
  // The rows of one id are summed first, and only that sum is spread over the id's ones.
  const auto spread = [&](const auto& entry) {
    if (entry.id == no_id) return;
    detail::visit_ones(detail::code_of(book), entry.id, source.kind() != Source::Kind::range,
                       [&](std::span<const Column> ones) {
                         for (const Column one : ones)
                           detail::add_row(entry.row, width, &sums[one * width]);
                       });
  };
  std::size_t row = 0;
  detail::visit_ids(book.alphabet(), source, options, check_shape, [&](std::span<const Id> ids) {
    for (const Id id : ids) {
      auto& entry = memo.at(id);
      if (entry.id != id) {
        spread(entry);
        entry = {id, memo.pooled_row(entry)};
        std::fill_n(entry.row, width, Sum{0});
      }
      detail::add_row(rows.row(row++, scratch.data()), width, entry.row);
    }
  });
  for (const auto& entry : memo.entries()) spread(entry);
  Matrix<Scalar> gradient = detail::new_matrix<Scalar>(book.dimension(), width);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    gradient.data()[i] = static_cast<Scalar>(static_cast<detail::SumOf<Scalar>>(sums[i]));
  }
  return gradient;
}

}  // namespace runebook
