// The text embedding, with its weights, for inference in C++.
#pragma once

#include "runebook/io/safetensors.hpp"
#include "runebook/text_embedding/code.hpp"

namespace runebook {

/// The weights have a row for each column of the code. With an n-gram code, each modulus of an
/// order picks one slice of the vector, and the orders are summed. With a codebook, the vector is
/// the sum of the rows at a character's ones. Padding gives zeros.
///
/// Immutable, cheap to copy, and safe to share between threads. Text is not normalised, so pass the
/// batch of the model's tokenizer.
class TextEmbedding {
 public:
  /// Takes the `weight` of PyTorch's layer.
  RUNEBOOK_API TextEmbedding(const EmbeddingCode& code, const Matrix<float>& weights,
                             OrderWeights orders = OrderWeights::halved);

  // Moving copies, so that no layer is ever left empty.
  TextEmbedding(const TextEmbedding&) = default;
  TextEmbedding& operator=(const TextEmbedding&) = default;

  /// Opens the layer with its own code. `name` is its name in the model that was saved, such as
  /// "bert.embeddings.word_embeddings", or is empty for a layer that was saved alone. If `expected`
  /// is given, weights of another code are a `FileError`.
  RUNEBOOK_API static TextEmbedding load(Safetensors& file, std::string_view name = {},
                                         const std::optional<EmbeddingCode>& expected = {});
  static TextEmbedding load(const std::filesystem::path& path, std::string_view name = {},
                            const std::optional<EmbeddingCode>& expected = {}) {
    Safetensors file(path);
    return load(file, name, expected);
  }

  /// An earlier file is replaced only once the new one is complete.
  RUNEBOOK_API void save(const std::filesystem::path& path) const;

  [[nodiscard]] EmbeddingCode code() const { return code_; }
  /// Returns the line of the code.
  [[nodiscard]] RUNEBOOK_API std::string line() const;
  [[nodiscard]] OrderWeights order_weights() const { return orders_; }
  /// Returns the length of a vector.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] Matrix<float> weights() const {
    return as_rows(table_.get(), rows_ * columns_, columns_);
  }

  /// Returns a vector for each id of one sequence.
  [[nodiscard]] Matrix<float> operator()(const Source& source,
                                         const EncodeOptions& options = {}) const {
    return vectors({alphabet_, source, options}, Pool::none, {}, options);
  }

  [[nodiscard]] Matrix<float> operator()(const Batch& batch,
                                         const EncodeOptions& options = {}) const {
    return vectors({alphabet_, batch}, Pool::none, {}, options);
  }

  /// Goes on from `history`, and adds the chunk to it unless there is an error.
  [[nodiscard]] Matrix<float> operator()(NgramHistory& history, const Source& chunk,
                                         const EncodeOptions& options = {}) const {
    const detail::Sequences input(alphabet_, chunk, options, history);
    Matrix<float> rows = vectors(input, Pool::none, {}, options);
    input.remember(history);
    return rows;
  }

  /// Returns one row for each sequence: the sum of its vectors, over the root of their number.
  [[nodiscard]] Matrix<float> by_text(const Source& source,
                                      const EncodeOptions& options = {}) const {
    return vectors({alphabet_, source, options}, Pool::texts, {}, options);
  }

  [[nodiscard]] Matrix<float> by_text(const Batch& batch, const EncodeOptions& options = {}) const {
    return vectors({alphabet_, batch}, Pool::texts, {}, options);
  }

  /// Pools each word in the same way, together with the space or marker after it. Each sequence
  /// gets a row for every word index up to the batch's highest, and zeros for the words it lacks.
  [[nodiscard]] Matrix<float> by_word(const Batch& batch, const EncodeOptions& options = {}) const {
    check_words(batch);
    return vectors({alphabet_, batch}, Pool::words, batch.word_ids, options);
  }

 private:
  enum class Pool { none, texts, words };

  RUNEBOOK_API TextEmbedding(const EmbeddingCode& code, OrderWeights orders);
  /// Checks the shape of the weights, and returns memory for them.
  RUNEBOOK_API float* allocate_table(std::size_t rows, std::size_t columns);
  RUNEBOOK_API static void check_words(const Batch& batch);
  RUNEBOOK_API void write(const detail::Sequences& input, Pool pool,
                          std::span<const std::int32_t> word_ids, unsigned threads,
                          detail::Allocate allocate) const;

  [[nodiscard]] Matrix<float> vectors(const detail::Sequences& input, Pool pool,
                                      std::span<const std::int32_t> word_ids,
                                      const EncodeOptions& options) const {
    Matrix<float> result;
    write(input, pool, word_ids, options.threads, [&](std::size_t rows) {
      return (result = detail::new_matrix<float>(rows, width_)).data();
    });
    return result;
  }

  EmbeddingCode code_;
  OrderWeights orders_;
  Alphabet alphabet_;
  std::shared_ptr<const float> table_;  ///< The weights, from the start of a cache line on.
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t width_ = 0;
};

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/text_embedding/layer-inl.hpp"
#endif
