// The n-gram code, and the inputs that it takes.
#pragma once

#include "runebook/ngrams/counts.hpp"

namespace runebook {

struct NgramOptions {
  /// The code has the orders from 1 to n.
  unsigned n = 3;
  /// The code has at most `rows * slices` columns, in equal shares for its orders. An embedding
  /// that takes a slice of its vector for each modulus thus has as many weights as one of `rows`
  /// rows.
  std::uint32_t rows = 8192;
  /// The number of moduli in each order.
  unsigned slices = 8;
};

template <class T>
concept Countable = TextLike<T> || IdArray<T> || PlainInput<T> || std::same_as<T, Batch>;

class NgramCode;

namespace detail {
inline const NgramLayout& layout_of(const NgramCode& code);
}

/// The co-prime code, applied to the numbers that the last 1 to n ids spell. docs/codes.md defines
/// it. Immutable, cheap to copy, and safe to share between threads.
///
/// Each output takes one sequence, as text or ids, or a `Batch`, or a chunk with the history of its
/// sequence. Text gets the ids of `utf8:4`, without normalisation.
class NgramCode {
 public:
  NgramCode() : NgramCode(NgramOptions{}) {}
  explicit NgramCode(const NgramOptions& options)
      : code_(detail::lay_out(detail::plan_orders(options.n, options.rows, options.slices))) {}

  /// Reads a line such as `1-gram:1009,1013+2-gram:2003,2011`.
  explicit NgramCode(std::string_view line) : code_(detail::lay_out(detail::parse_orders(line))) {}

  // Moving copies, so that no code is ever left empty.
  NgramCode(const NgramCode&) = default;
  NgramCode& operator=(const NgramCode&) = default;

  /// Returns the canonical line, which identifies the code and is its saved form.
  [[nodiscard]] std::string line() const { return code_->line; }
  [[nodiscard]] std::vector<NgramOrder> orders() const { return code_->orders; }
  /// Returns the highest order.
  [[nodiscard]] unsigned n() const { return code_->orders.back().n; }
  [[nodiscard]] Column dimension() const { return code_->dimension; }
  /// Returns the number of ones in every row but that of PAD.
  [[nodiscard]] std::size_t max_weight() const { return code_->blocks.size(); }
  /// Returns a one-hot block for each modulus.
  [[nodiscard]] std::vector<Block> blocks() const { return code_->blocks; }

  /// Tests whether, in each order, no two n-grams have the same ones.
  [[nodiscard]] bool tells_all_apart() const { return code_->tells_all_apart; }

  /// Returns the ascending columns of each row's ones. The row of PAD holds `dimension()`.
  template <IndexNumber T = std::int32_t>
  [[nodiscard]] Matrix<T> indices(const Source& source, const EncodeOptions& options = {}) const {
    return indices_of<T>({Alphabet::any(), source, options}, options);
  }

  template <IndexNumber T = std::int32_t>
  [[nodiscard]] Matrix<T> indices(const Batch& batch, const EncodeOptions& options = {}) const {
    return indices_of<T>({Alphabet::any(), batch}, options);
  }

  /// Goes on from `history`, and adds the chunk to it unless there is an error.
  template <IndexNumber T = std::int32_t>
  [[nodiscard]] Matrix<T> indices(NgramHistory& history, const Source& chunk,
                                  const EncodeOptions& options = {}) const {
    const detail::Sequences input(Alphabet::any(), chunk, options, history);
    Matrix<T> rows = indices_of<T>(input, options);
    input.remember(history);
    return rows;
  }

  template <Number Scalar = float, IndexNumber Index = int>
  [[nodiscard]] SparseMatrix<Scalar, Index> sparse(const Source& source,
                                                   const EncodeOptions& options = {}) const {
    return sparse_of<Scalar, Index>({Alphabet::any(), source, options}, options);
  }

  template <Number Scalar = float, IndexNumber Index = int>
  [[nodiscard]] SparseMatrix<Scalar, Index> sparse(const Batch& batch,
                                                   const EncodeOptions& options = {}) const {
    return sparse_of<Scalar, Index>({Alphabet::any(), batch}, options);
  }

  template <Number Scalar = float, IndexNumber Index = int>
  [[nodiscard]] SparseMatrix<Scalar, Index> sparse(NgramHistory& history, const Source& chunk,
                                                   const EncodeOptions& options = {}) const {
    const detail::Sequences input(Alphabet::any(), chunk, options, history);
    SparseMatrix<Scalar, Index> rows = sparse_of<Scalar, Index>(input, options);
    input.remember(history);
    return rows;
  }

  /// Returns the sum of the rows of each text, with sorted columns. It takes a list of texts, a
  /// `Batch`, or one text or array of ids. For a list of sentences, it returns a row for each word
  /// together with a space after it, and n-grams reach back over the earlier words.
  template <CountNumber Scalar = float, IndexNumber Index = int, Countable Input = BracedTexts>
  [[nodiscard]] SparseMatrix<Scalar, Index> counts(const Input& input,
                                                   const EncodeOptions& options = {}) const {
    return with_counting(input, options, detail::new_counts<Scalar, Index>);
  }

  /// Puts the same in `out`, whose memory it reuses. Bad input leaves `out` as it was.
  template <CountNumber Scalar, IndexNumber Index, Countable Input = BracedTexts>
  void counts_into(const Input& input, SparseMatrix<Scalar, Index>& out,
                   const EncodeOptions& options = {}) const {
    with_counting(input, options, [&](const auto&... both) { detail::counts_into(both..., out); });
  }

 private:
  friend const detail::NgramLayout& detail::layout_of(const NgramCode& code);

  template <class Input, class Use>
  [[nodiscard]] auto with_counting(const Input& input, const EncodeOptions& options,
                                   const Use& use) const {
    const detail::IdReader reader(Alphabet::any(), options);
    const detail::Counting counting{*code_, reader, options.threads};
    if constexpr (std::same_as<Input, Batch>) {
      return use(counting, detail::CountInput(detail::Sequences(Alphabet::any(), input)));
    } else if constexpr (IdArray<Input>) {
      return use(counting, detail::CountInput(detail::Sequences(Alphabet::any(), input, {})));
    } else {
      detail::require_exact(options);
      return use(counting, detail::CountInput(input));
    }
  }

  template <class T>
  [[nodiscard]] Matrix<T> indices_of(const detail::Sequences& input,
                                     const EncodeOptions& options) const {
    Matrix<T> rows = detail::new_matrix<T>(input.rows(), max_weight());
    detail::write_ngrams(*code_, input, false, options.threads, sizeof(T), rows.data());
    return rows;
  }

  template <class Scalar, class Index>
  [[nodiscard]] SparseMatrix<Scalar, Index> sparse_of(const detail::Sequences& input,
                                                      const EncodeOptions& options) const {
    const std::span<const Id> ids = std::span(input.ids).subspan(input.first_row);
    const std::size_t used = ids.size() - std::count(ids.begin(), ids.end(), marker::pad);
    detail::check_sparse_size(ids.size(), std::uint64_t{used} * max_weight(),
                              std::numeric_limits<Index>::max(), sizeof(Index));
    const std::size_t entries = used * max_weight();
    SparseMatrix<Scalar, Index> rows;
    detail::allocate_or_explain(ids.size(), max_weight() * (sizeof(Scalar) + sizeof(Index)), [&] {
      rows.resize(std::ssize(ids), dimension());
      rows.resizeNonZeros(static_cast<Eigen::Index>(entries));
    });
    detail::prefer_huge_pages(rows.valuePtr(), entries * sizeof(Scalar));
    detail::prefer_huge_pages(rows.innerIndexPtr(), entries * sizeof(Index));
    detail::write_ngrams(*code_, input, true, options.threads, sizeof(Index), rows.innerIndexPtr());
    detail::fill_cells(rows.valuePtr(), entries,
                       [](std::size_t) { return static_cast<Scalar>(1); });
    Index* const ends = rows.outerIndexPtr();
    for (std::size_t i = 0; i < ids.size(); ++i)
      ends[i + 1] = ends[i] + static_cast<Index>(ids[i] == marker::pad ? 0 : max_weight());
    return rows;
  }

  std::shared_ptr<const detail::NgramLayout> code_;
};

inline const detail::NgramLayout& detail::layout_of(const NgramCode& code) { return *code.code_; }

}  // namespace runebook
