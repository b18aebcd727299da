#pragma once

#include "runebook/embedding/embedding-inl.hpp"

namespace runebook {

/// Computes `book.dense(source) * weights`. Weights that are not row-major are copied first.
template <class Derived>
Matrix<typename Derived::Scalar> embed(const Codebook& book, const Source& source,
                                       const Eigen::MatrixBase<Derived>& weights,
                                       const EncodeOptions& options = {}) {
  using Scalar = typename Derived::Scalar;
  const std::size_t width = detail::embedding_width(book, weights);
  const detail::Job job(book.alphabet(), source, options, width * sizeof(Scalar));
  Matrix<Scalar> result = detail::new_matrix<Scalar>(job.rows(), width);
  detail::write_embedding(book, job, weights, detail::rows_of(result, width), true);
  return result;
}

/// Writes the same into the top rows of the caller's memory, and returns the number of rows.
template <class Derived, Buffer B>
std::size_t embed_into(const Codebook& book, const Source& source,
                       const Eigen::MatrixBase<Derived>& weights, B&& buffer,
                       const EncodeOptions& options = {}) {
  using Scalar = typename Derived::Scalar;
  const auto out = detail::rows_of(buffer, detail::embedding_width(book, weights));
  const detail::Job job(book.alphabet(), source, options, out.columns * sizeof(Scalar));
  out.require(job.rows());
  detail::write_embedding(book, job, weights, out, false);
  if (options.pad) out.fill_from(job.rows(), Scalar{0});
  return job.rows();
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
  const detail::Job job(book.alphabet(), source, options, 1);
  const std::size_t width = rows.columns();
  if (rows.rows() != job.rows() || width == 0) {
    detail::fail<SizeError>("the gradient is {} x {}, but needs a row for each of {} characters",
                            rows.rows(), width, job.rows());
  }
  std::vector<Sum> sums;
  detail::reserve(sums, book.dimension(), width);
  sums.resize(book.dimension() * width);
  std::vector<Scalar> scratch(width);
  detail::RowMemo<Sum> memo(job.rows(), width, true);
  const auto spread = [&](const auto& entry) {
    if (entry.id == no_id) return;
    detail::with_row(book, entry.id, job.ids_repeat(), [&](std::span<const Column> ones) {
      for (const Column one : ones) detail::add_row(entry.row, width, &sums[one * width]);
    });
  };
  job.run([&](detail::Job::Piece& piece) {
    std::size_t row = 0;
    piece.for_each_run(detail::block_ids, [&](std::span<const Id> ids) {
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
  });
  for (const auto& entry : memo.entries()) spread(entry);
  Matrix<Scalar> gradient = detail::new_matrix<Scalar>(book.dimension(), width);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    gradient.data()[i] = static_cast<Scalar>(static_cast<detail::SumOf<Scalar>>(sums[i]));
  }
  return gradient;
}

}  // namespace runebook
