#pragma once

#include "runebook/decode/decode.hpp"
#include "runebook/output/encode.hpp"

namespace runebook {

class Codebook;

namespace detail {
inline const BoundCode& code_of(const Codebook& book);
}

/// The best ids of each row, the best first. The scores are cosines, or a head's log-probabilities.
/// If masks leave too few ids possible, the rest are PAD with a score of minus infinity.
struct Ranked {
  Matrix<Id> ids;
  Matrix<float> scores;
};

/// An alphabet and a code: a binary row for each character. Immutable, cheap to copy, and safe to
/// share between threads.
///
///     const Codebook book{Alphabet::utf8(4), Coprime{23, 31, 37, 43}};
///     const Matrix<float> x = book.dense<float>("héllo");
///     const std::string text = book.decode(x);
///
/// Each output takes text, an array of ids or `all_ids()`. Its `_into` form fills the top
/// rows of the caller's memory, allocates nothing, and returns the number of rows. If the input is
/// bad or the buffer too small, it throws before it writes.
class Codebook {
 public:
  Codebook(const Alphabet& alphabet, const Code& code)
      : code_(detail::make_cached_code(alphabet, code)) {}

  // Moving copies, so that no codebook is ever left empty.
  Codebook(const Codebook&) = default;
  Codebook& operator=(const Codebook&) = default;

  [[nodiscard]] const Alphabet& alphabet() const& { return code().alphabet(); }
  [[nodiscard]] Alphabet alphabet() const&& { return alphabet(); }
  /// Returns the number of ids, markers and special tokens included.
  [[nodiscard]] Id size() const { return alphabet().size(); }
  [[nodiscard]] Id capacity() const { return alphabet().capacity(); }
  /// Returns the number of columns in a dense row.
  [[nodiscard]] Column dimension() const { return code().dimension(); }
  /// Returns the largest number of ones in a row, which is the width of `indices`.
  [[nodiscard]] std::uint32_t max_weight() const { return code().max_weight(); }
  /// Returns the number of bytes in a row of `bits`.
  [[nodiscard]] std::size_t packed_bytes() const { return code().packed_bytes(); }
  [[nodiscard]] const std::vector<Block>& blocks() const& { return code().blocks(); }
  [[nodiscard]] std::vector<Block> blocks() const&& { return blocks(); }

  [[nodiscard]] Id char2int(char32_t c) const { return alphabet().char2int(c); }
  [[nodiscard]] char32_t int2char(Id id) const { return alphabet().int2char(id); }
  [[nodiscard]] IdRange all_ids() const { return {0, size()}; }

  /// A codebook with a user-defined generator has no line, and so cannot be saved.
  [[nodiscard]] bool has_line() const { return !code_line().empty(); }
  /// Returns the part of the line after the slash, or nothing if a generator is user-defined.
  [[nodiscard]] std::string code_line() const { return code().line(); }

  /// Returns the canonical `ALPHABET/CODE`, which identifies the codebook and is its saved form.
  [[nodiscard]] std::string line() const {
    if (!has_line()) detail::fail<ConfigError>("a user-defined generator has no codebook line");
    return fmt::format("{}/{}", alphabet().line(), code().line());
  }

  /// Returns the 64-bit FNV-1a hash of the line.
  [[nodiscard]] std::uint64_t fingerprint() const {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char byte : line()) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3;
    return hash;
  }

  /// Tests whether every id and row of `base` is the same here, so that its models still apply.
  [[nodiscard]] bool extends(const Codebook& base) const {
    const auto same_part = [](const auto& a, const auto& b) {
      return !a.facts.line.empty() && a.facts.line == b.facts.line &&
             a.facts.blocks == b.facts.blocks;
    };
    return alphabet().extends(base.alphabet()) &&
           std::equal(code().parts().begin(), code().parts().end(), base.code().parts().begin(),
                      base.code().parts().end(), same_part);
  }

  /// Returns the number of rows that `source` gives, and throws whatever encoding it would.
  [[nodiscard]] std::size_t count(const Source& source, const EncodeOptions& options = {}) const {
    return detail::count_rows(alphabet(), source, options);
  }

  template <IndexNumber T = Id>
  [[nodiscard]] std::vector<T> ids(const Source& source, const EncodeOptions& options = {}) const {
    return detail::encode_ids<T>(code(), source, options);
  }

  /// Returns the set of the source's ids, to limit a decoder's answers to them.
  [[nodiscard]] IdSet id_set(const Source& source, const EncodeOptions& options = {}) const {
    return IdSet(ids(source, options), alphabet());
  }

  template <Number Scalar = float>
  [[nodiscard]] Matrix<Scalar> dense(const Source& source,
                                     const EncodeOptions& options = {}) const {
    return detail::encode_matrix<Form::dense, Scalar>(code(), source, options);
  }

  /// Returns the dense row of every id.
  template <Number Scalar = std::uint8_t>
  [[nodiscard]] Matrix<Scalar> table() const {
    return dense<Scalar>(all_ids());
  }

  /// Returns the ascending columns of each row's ones. A shorter row is padded with `dimension()`.
  template <IndexNumber T = std::int32_t>
  [[nodiscard]] Matrix<T> indices(const Source& source, const EncodeOptions& options = {}) const {
    return detail::encode_matrix<Form::indices, T>(code(), source, options);
  }

  /// Returns rows of `packed_bytes()` bytes, in which column c is bit c % 8 of byte c / 8.
  [[nodiscard]] Matrix<std::uint8_t> bits(const Source& source,
                                          const EncodeOptions& options = {}) const {
    return detail::encode_matrix<Form::bits, std::uint8_t>(code(), source, options);
  }

  template <Number Scalar = float, IndexNumber Index = int>
  [[nodiscard]] SparseMatrix<Scalar, Index> sparse(const Source& source,
                                                   const EncodeOptions& options = {}) const {
    SparseMatrix<Scalar, Index> matrix;
    detail::encode_sparse(code(), source, matrix, false, options);
    return matrix;
  }

  template <Buffer B>
  std::size_t ids_into(const Source& source, B&& buffer, const EncodeOptions& options = {}) const {
    return into<Form::ids>(source, buffer, options);
  }

  template <Buffer B>
  std::size_t dense_into(const Source& source, B&& buffer,
                         const EncodeOptions& options = {}) const {
    return into<Form::dense>(source, buffer, options);
  }

  template <Buffer B>
  std::size_t indices_into(const Source& source, B&& buffer,
                           const EncodeOptions& options = {}) const {
    return into<Form::indices>(source, buffer, options);
  }

  template <Buffer B>
  std::size_t bits_into(const Source& source, B&& buffer, const EncodeOptions& options = {}) const {
    return into<Form::bits>(source, buffer, options);
  }

  /// The matrix keeps its shape, and its rows past the text become empty. It allocates only if it
  /// has never held, or reserved room for, so many entries.
  template <Number Scalar, IndexNumber Index>
  std::size_t sparse_into(const Source& source, SparseMatrix<Scalar, Index>& matrix,
                          const EncodeOptions& options = {}) const {
    return detail::encode_sparse(code(), source, matrix, true, options);
  }

  template <Number Scalar, IndexNumber Index, IndexNumber Offset>
  std::size_t sparse_into(const Source& source, const CsrArrays<Scalar, Index, Offset>& arrays,
                          const EncodeOptions& options = {}) const {
    return detail::encode_csr<sizeof(Index), sizeof(Offset)>(
        code(), source, options, std::numeric_limits<Offset>::max(),
        [&](std::size_t, std::size_t) { return detail::CsrMemory(arrays, false); });
  }

  /// Calls `visit(columns)` with the ascending columns of each row's ones, as a span that lasts
  /// for that call. It runs on the calling thread. If the input is bad, it throws before any call.
  template <std::invocable<std::span<const Column>> Visit>
  void for_each_row(const Source& source, Visit&& visit, const EncodeOptions& options = {}) const {
    detail::visit_index_rows(code(), source, options,
                             [&](std::span<const Column* const> index_rows) {
                               for (const Column* cells : index_rows) {
                                 const detail::IndexRow ones(cells);
                                 visit(std::span(ones.begin(), ones.weight()));
                               }
                             });
  }

  /// Returns the id whose row has the highest cosine similarity with each vector, and the lowest on
  /// a tie. Only exact zeros give PAD. For `Logits` and `Probabilities` it is the most probable id.
  template <Decodable Input>
  [[nodiscard]] std::vector<Id> decode_ids(const Input& input,
                                           const DecodeOptions& options = {}) const {
    return detail::decode_ids(code(), input, options);
  }

  /// Returns the text of `decode_ids`.
  template <Decodable Input>
  [[nodiscard]] std::string decode(const Input& input, const DecodeOptions& options = {}) const {
    return detail::text_of(alphabet(), decode_ids(input, options), options);
  }

  /// Returns a string for each of `options.lengths`.
  template <Decodable Input>
  [[nodiscard]] std::vector<std::string> decode_each(const Input& input,
                                                     const DecodeOptions& options) const {
    return detail::texts_of(alphabet(), decode_ids(input, options), options);
  }

  /// Appends the text of `ids`, for output that is put together piece by piece.
  void append_text(std::span<const Id> ids, std::string& text, bool show_markers = false) const {
    detail::check_ids(alphabet(), ids);
    detail::append_text(alphabet(), ids, {.show_markers = show_markers}, text);
  }

  /// Returns the `k` best ids of each row with their scores, or all ids if there are fewer.
  template <RowInput Input>
  [[nodiscard]] Ranked top_k(const Input& input, std::size_t k,
                             const DecodeOptions& options = {}) const {
    const auto given = detail::input_rows(input, code());
    k = detail::limit_top_k(code(), k, options);
    Ranked best{detail::new_matrix<Id>(given.rows, k), detail::new_matrix<float>(given.rows, k)};
    detail::decode_rows(code(), given, options, k, best.ids.setZero().data(),
                        best.scores.setZero().data());
    return best;
  }

 private:
  friend const detail::BoundCode& detail::code_of(const Codebook& book);

  [[nodiscard]] const detail::BoundCode& code() const { return *code_; }

  template <Form As, class B>
  std::size_t into(const Source& source, B& buffer, const EncodeOptions& options) const {
    return detail::encode_into<As>(code(), source, detail::rows_of(buffer, row_width(code(), As)),
                                   options);
  }

  std::shared_ptr<const detail::BoundCode> code_;
};

inline const detail::BoundCode& detail::code_of(const Codebook& book) { return book.code(); }

}  // namespace runebook
