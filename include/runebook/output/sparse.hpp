// Compressed sparse rows, in three arrays or in an Eigen matrix.
#pragma once

#include <Eigen/SparseCore>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "runebook/base/memory.hpp"
#include "runebook/output/forms.hpp"

namespace runebook {

template <class Scalar, class Index = int>
using SparseMatrix = Eigen::SparseMatrix<Scalar, Eigen::RowMajor, Index>;

/// The caller's CSR arrays. Row i has the entries from `offsets[i]` to `offsets[i + 1] - 1`.
template <Number Scalar, IndexNumber Index = std::int32_t, IndexNumber Offset = Index>
struct CsrArrays {
  std::span<Scalar> values;
  std::span<Index> indices;
  std::span<Offset> offsets;
};

namespace detail {

class SparseJob {
 public:
  SparseJob(const Rows& rows, const Source& source, const EncodeOptions& options)
      : rows_(rows),
        job_(rows.code.alphabet(), source, options, 2 * rows.code.record_size() * sizeof(Column)),
        uniform_(rows.code.constant_weight() && source.kind() == Source::Kind::text) {
    first_entries_[0] = 0;
    job_.run([&](Job::Piece& piece) { first_entries_[piece.index() + 1] = count(piece); });
    for (std::size_t i = 0; i < job_.pieces(); ++i) first_entries_[i + 1] += first_entries_[i];
  }

  [[nodiscard]] std::size_t rows() const { return job_.rows(); }
  [[nodiscard]] std::size_t entries() const { return first_entries_[job_.pieces()]; }

  template <class Offset>
  void require_indexable() const {
    if (std::in_range<Offset>(std::max(entries(), rows() + 1))) return;
    fail<SizeError>("{} rows with {} ones are too many for {}-bit sparse indices; use 64-bit ones",
                    rows(), entries(), 8 * sizeof(Offset));
  }

  template <class Scalar, class Index, class Offset>
  void write(const CsrArrays<Scalar, Index, Offset>& out, bool new_memory) const {
    const bool stream = worth_streaming(entries() * (sizeof(Scalar) + sizeof(Index)), new_memory);
    out.offsets[0] = 0;
    job_.run([&](Job::Piece& piece) {
      const std::size_t first = first_entries_[piece.index()];
      const std::size_t count = first_entries_[piece.index() + 1] - first;
      write_pattern(piece, first, count, out, stream);
      Outlet values(rows_of(out.values, 1), first, count, stream, false);
      for (std::size_t left = count; left != 0;) {
        const std::size_t run = std::min(left, values.step());
        fill_run(values.space<Scalar>(run), run,
                 [](std::size_t) { return static_cast<Scalar>(1); });
        values.commit(run);
        left -= run;
      }
    });
  }

 private:
  /// In groups of a fixed size, which compilers vectorise at -O2.
  template <class T, class Value>
  static void fill_run(T* out, std::size_t count, Value value) {
    constexpr std::uint32_t group = 16;
    std::uint32_t i = 0;
    for (; i + group <= count; i += group, out += group) {
      RUNEBOOK_UNROLL
      for (std::uint32_t j = 0; j < group; ++j) out[j] = value(i + j);
    }
    for (; i < count; ++i) *out++ = value(i);
  }

  struct WeightSum {
    std::size_t total = 0;
    void operator()(const Column* cells) { total += Record(cells).weight(); }
  };

  std::size_t count(Job::Piece& piece) const {
    if (uniform_) return piece.rows() * rows_.code.max_weight();
    WeightSum sum;
    for_each_run(piece, block_ids, [&](std::span<const Id> ids) {
      sum = rows_.cache.for_each<Column>(ids, job_.ids_repeat(), sum);
    });
    return sum.total;
  }

  template <class Scalar, class Index, class Offset>
  void write_pattern(Job::Piece& piece, std::size_t entry, std::size_t count,
                     const CsrArrays<Scalar, Index, Offset>& out, bool stream) const {
    const std::size_t weight = rows_.code.max_weight();
    Outlet indices(rows_of(out.indices, 1), entry, count, stream, true);
    Outlet offsets(rows_of(out.offsets, 1), piece.first_row() + 1, piece.rows(), stream, false);
    const std::size_t step = std::min(indices.step() / weight, offsets.step());
    for_each_run(piece, step, [&](std::span<const Id> ids) {
      auto* columns = indices.space<Index>(ids.size() * weight);
      auto* ends = offsets.space<Offset>(ids.size());
      auto end = static_cast<Offset>(entry);
      if (uniform_) {
        IndicesForm::write(rows_, ids, true, columns);
        fill_run(ends, ids.size(), [end, each = static_cast<Offset>(weight)](std::uint32_t i) {
          return static_cast<Offset>(end + each * static_cast<Offset>(i + 1));
        });
      } else {
        IndicesForm::write(rows_, ids, job_.ids_repeat(), columns,
                           [ends, end](const Column* cells) mutable {
                             const Record row(cells);
                             *ends++ = end += static_cast<Offset>(row.weight());
                             return row.weight();
                           });
      }
      const auto next = static_cast<std::size_t>(ends[ids.size() - 1]);
      indices.commit(next - entry);
      offsets.commit(ids.size());
      entry = next;
    });
  }

  const Rows& rows_;
  Job job_;
  bool uniform_;  ///< Every row has the largest weight. Text never holds PAD.
  std::array<std::size_t, limits::threads + 1> first_entries_;
};

template <class Scalar, class Index, class Offset>
std::size_t encode_csr(const Rows& rows, const Source& source,
                       const CsrArrays<Scalar, Index, Offset>& out, const EncodeOptions& options) {
  const SparseJob job(rows, source, options);
  job.require_indexable<Offset>();
  if (out.offsets.size() <= job.rows() ||
      std::min(out.values.size(), out.indices.size()) < job.entries()) {
    fail<SizeError>(
        "the arrays hold {} values, {} indices and {} offsets, but {}, {} and {} are "
        "needed",
        out.values.size(), out.indices.size(), out.offsets.size(), job.entries(), job.entries(),
        job.rows() + 1);
  }
  job.write(out, false);
  if (options.pad) {
    rows_of(out.offsets, 1).fill_from(job.rows(), static_cast<Offset>(job.entries()));
    rows_of(out.indices, 1).fill_from(job.entries(), 0);
    rows_of(out.values, 1).fill_from(job.entries(), static_cast<Scalar>(0));
  }
  return job.rows();
}

/// With `keep_shape` the matrix keeps its rows, of which those past the text become empty.
template <class Scalar, class Index>
std::size_t encode_sparse(const Rows& rows, const Source& source,
                          SparseMatrix<Scalar, Index>& matrix, bool keep_shape,
                          const EncodeOptions& options) {
  const SparseJob job(rows, source, options);
  job.require_indexable<Index>();
  const auto index = [](std::size_t value) { return static_cast<Eigen::Index>(value); };
  const Eigen::Index width = rows.code.dimension();
  if (keep_shape && (matrix.rows() < index(job.rows()) || matrix.cols() != width)) {
    fail<SizeError>("the matrix is {} x {}, but {} rows of {} columns are needed", matrix.rows(),
                    matrix.cols(), job.rows(), width);
  }
  const bool grows = matrix.data().allocatedSize() < index(job.entries());
  allocate_or_explain(job.rows(), rows.code.max_weight() * (sizeof(Scalar) + sizeof(Index)), [&] {
    if (!keep_shape || !matrix.isCompressed()) {
      matrix.resize(keep_shape ? matrix.rows() : index(job.rows()), width);
    }
    if (grows) matrix.data().clear();  // Or Eigen would copy the old entries.
    matrix.resizeNonZeros(index(job.entries()));
  });
  const CsrArrays<Scalar, Index> arrays{
      {matrix.valuePtr(), job.entries()},
      {matrix.innerIndexPtr(), job.entries()},
      {matrix.outerIndexPtr(), static_cast<std::size_t>(matrix.rows()) + 1}};
  if (grows) {
    prefer_huge_pages(arrays.values.data(), arrays.values.size_bytes());
    prefer_huge_pages(arrays.indices.data(), arrays.indices.size_bytes());
  }
  job.write(arrays, grows);
  rows_of(arrays.offsets, 1).fill_from(job.rows(), static_cast<Index>(job.entries()));
  return job.rows();
}

}  // namespace detail
}  // namespace runebook
