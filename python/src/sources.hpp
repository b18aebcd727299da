// What the outputs of codebooks and n-gram codes share: their input, and their sparse result.
#pragma once

#include "arrays.hpp"
#include "runebook/ngrams/sequences.hpp"
#include "texts.hpp"

namespace binding {

/// A text, or an array of ids of any shape.
class Input {
 public:
  explicit Input(nb::handle object) {
    if (is_text(object)) {
      source_.emplace(text_in(object));
      return;
    }
    ids_ = nb::cast<InputArray>(call(imports->as_ids, object));
    ids_.itemsize() == 4 ? view<std::int32_t>() : view<std::int64_t>();
  }

  [[nodiscard]] const Source& source() const { return *source_; }
  [[nodiscard]] const InputArray& ids() const { return ids_; }

  /// A text is one sequence, and an array has its sequences along the last axis.
  [[nodiscard]] detail::Sequences sequences(const Alphabet& alphabet,
                                            const EncodeOptions& options) const {
    if (ids_.is_valid() && ids_.ndim() == 0)
      throw SizeError("the ids need an axis for their sequence");
    detail::Sequences all(alphabet, *source_, options);
    if (!ids_.is_valid()) return all;
    all.starts = {0};
    while (all.starts.back() < all.ids.size())
      all.starts.push_back(all.starts.back() + ids_.shape(ids_.ndim() - 1));
    return all;
  }

 private:
  template <class T>
  void view() {
    source_.emplace(std::span(static_cast<const T*>(ids_.data()), ids_.size()));
  }

  InputArray ids_;
  std::optional<Source> source_;
};

/// Returns the sizes of the dimensions that come before those of a row.
Shape leading_shape(const Input& input, std::size_t rows) {
  const InputArray& ids = input.ids();
  return ids.is_valid() ? Shape(ids.shape_ptr(), ids.shape_ptr() + ids.ndim()) : Shape{rows};
}

/// Returns SciPy's `(data, indices, indptr)`.
template <class Scalar, class Index>
nb::tuple csr_arrays(SparseMatrix<Scalar, Index>&& rows) {
  const auto [matrix, owner] = hand_over(std::move(rows));
  const Shape entries = {static_cast<std::size_t>(matrix->nonZeros())};
  return nb::make_tuple(
      numpy_view(matrix->valuePtr(), entries, owner),
      numpy_view(matrix->innerIndexPtr(), entries, owner),
      numpy_view(matrix->outerIndexPtr(), {static_cast<std::size_t>(matrix->rows()) + 1}, owner));
}

/// Returns the same for a source that gives up to `rows` rows.
template <class Code, class Rows>
nb::tuple sparse_arrays(const Code& code, const Rows& source, std::size_t rows,
                        const EncodeOptions& options) {
  const auto with_indices = [&]<class Index>(Index) {
    return csr_arrays(unlocked_if(
        rows > large_call, [&] { return code.template sparse<float, Index>(source, options); }));
  };
  return rows * code.max_weight() < INT32_MAX ? with_indices(std::int32_t{})
                                              : with_indices(std::ptrdiff_t{});
}

}  // namespace binding
