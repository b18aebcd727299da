// Sums the rows of an n-gram code over each text or word, into a sparse matrix.
#pragma once

#include "runebook/ngrams/layout.hpp"

namespace runebook {

/// What each row of counts is divided by: nothing, its sum, or its Euclidean length.
enum class Norm { none, l1, l2 };

template <>
inline constexpr Names<3> names_of<Norm> = {"none", "l1", "l2"};

/// A type that holds any count of a text, though a float rounds those past 2^24.
template <class T>
concept CountNumber = std::floating_point<T> || IndexNumber<T>;

namespace detail {

/// Each text, or else each sequence of valid ids, gives one row.
struct CountInput {
  std::vector<TextView> texts;
  /// If the texts are words, this has the first word of each sentence, and then their number.
  std::vector<std::size_t> sentences;
  std::vector<std::span<const Id>> sequences;
  bool is_list = true;  ///< Whether an error should name the index of its text.

  explicit CountInput(TextView text) : texts{text}, is_list(false) {}

  template <TextList Texts>
  explicit CountInput(const Texts& list) {
    if constexpr (std::ranges::sized_range<const Texts>) texts.reserve(std::ranges::size(list));
    add(list);
  }

  template <SentenceList Sentences>
  explicit CountInput(const Sentences& list) : sentences{0} {
    for (auto&& words : list) {
      add(kept(std::forward<decltype(words)>(words)));
      sentences.push_back(texts.size());
    }
  }

  explicit CountInput(const Sequences& all) {
    for (std::size_t i = 0; i < all.size(); ++i)
      sequences.emplace_back(all.ids.data() + all.starts[i], all.starts[i + 1] - all.starts[i]);
  }

  [[nodiscard]] std::size_t rows() const { return texts.size() + sequences.size(); }

 private:
  template <class Texts>
  void add(const Texts& list) {
    for (auto&& text : list) texts.emplace_back(kept(std::forward<decltype(text)>(text)));
  }

  /// A range may make each item when it is read, and the views need those to last.
  template <class Item>
  const auto& kept(Item&& item) {
    if constexpr (OwningTemporary<Item>) {
      const auto owner = take_over(std::forward<Item>(item));
      owners_.push_back(owner);
      return *owner;
    } else {
      return item;
    }
  }

  std::vector<std::shared_ptr<const void>> owners_;
};

/// Some neighbouring rows of the result.
struct CountedRows {
  std::vector<Column> columns;
  std::vector<std::uint32_t> counts;
  std::vector<std::size_t> ends;  ///< Where each row ends in those two.
  std::vector<double> scales;     ///< What the counts of each row are to be multiplied by.
};

struct Counting {
  const NgramLayout& code;
  const IdReader& reader;
  unsigned threads = 1;
  Column columns = code.dimension;  ///< The width of the result.
  bool binary = false;
  Norm norm = Norm::none;
};

/// Before each `write(rows, first_row, first_entry)`, it calls `make_room(needed, wanted)` with the
/// entries so far and a good capacity for them. Several threads may write at once.
RUNEBOOK_API void count_ngrams(
    const Counting& counting, const CountInput& input,
    FunctionRef<void(std::size_t, std::size_t)> make_room,
    FunctionRef<void(const CountedRows&, std::size_t, std::size_t)> write);

/// Throws the error that `count_ngrams` would for the texts.
RUNEBOOK_API void check_texts(const IdReader& reader, const CountInput& input);

template <class Scalar, class Index>
void write_counts(const Counting& counting, const CountInput& input,
                  SparseMatrix<Scalar, Index>& out) {
  constexpr std::uint64_t most = std::numeric_limits<Index>::max();
  check_sparse_size(input.rows(), 0, most, sizeof(Index));
  allocate_or_explain(input.rows(), sizeof(Index), [&] {
    out.resize(static_cast<Eigen::Index>(input.rows()), counting.columns);
  });
  const auto make_room = [&](std::size_t needed, std::size_t wanted) {
    check_sparse_size(input.rows(), needed, most, sizeof(Index));
    if (std::cmp_less(out.data().allocatedSize(), needed)) {
      const auto capacity = static_cast<std::size_t>(std::min<std::uint64_t>(wanted, most));
      // Eigen would copy into the new memory before huge pages could be asked for.
      std::remove_reference_t<decltype(out.data())> larger;
      allocate_or_explain(capacity, sizeof(Scalar) + sizeof(Index),
                          [&] { larger.resize(static_cast<Eigen::Index>(capacity)); });
      prefer_huge_pages(larger.valuePtr(), capacity * sizeof(Scalar));
      prefer_huge_pages(larger.indexPtr(), capacity * sizeof(Index));
      std::copy_n(out.valuePtr(), out.data().size(), larger.valuePtr());
      std::copy_n(out.innerIndexPtr(), out.data().size(), larger.indexPtr());
      out.data().swap(larger);
    }
    out.resizeNonZeros(static_cast<Eigen::Index>(needed));
  };
  const auto write = [&](const CountedRows& rows, std::size_t first_row, std::size_t first_entry) {
    std::copy(rows.columns.begin(), rows.columns.end(), out.innerIndexPtr() + first_entry);
    for (std::size_t row = 0, at = 0; row < rows.ends.size(); at = rows.ends[row++]) {
      const std::uint32_t* const counts = rows.counts.data() + at;
      const double scale = rows.scales[row];
      // A count fits a signed number, which a processor converts much faster.
      fill_cells(out.valuePtr() + first_entry + at, rows.ends[row] - at, [=](std::size_t i) {
        return static_cast<Scalar>(static_cast<std::int32_t>(counts[i]) * scale);
      });
      out.outerIndexPtr()[first_row + row + 1] = static_cast<Index>(first_entry + rows.ends[row]);
    }
  };
  try {
    count_ngrams(counting, input, make_room, write);
  } catch (...) {
    out.setZero();
    throw;
  }
}

template <class Scalar, class Index>
SparseMatrix<Scalar, Index> new_counts(const Counting& counting, const CountInput& input) {
  SparseMatrix<Scalar, Index> out;
  write_counts(counting, input, out);
  if (out.data().allocatedSize() / 2 > out.data().size()) out.data().squeeze();
  return out;
}

/// A bad text leaves `out` as it was.
template <class Scalar, class Index>
void counts_into(const Counting& counting, const CountInput& input,
                 SparseMatrix<Scalar, Index>& out) {
  check_texts(counting.reader, input);
  write_counts(counting, input, out);
}

}  // namespace detail
}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/ngrams/counts-inl.hpp"
#endif
