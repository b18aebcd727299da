#pragma once

#include "runebook/embedding/row_sums.hpp"
#include "runebook/embedding/slices.hpp"
#include "runebook/io/save_file.hpp"
#include "runebook/text_embedding/layer.hpp"
#include "runebook/text_embedding/lookups.hpp"

namespace runebook {

namespace detail {

/// This follows the line of an n-gram code whose orders count equally.
inline constexpr std::string_view equal_orders = " equal-orders";

inline std::string line_of(const EmbeddingCode& code) {
  return std::visit([](const auto& own) { return own.line(); }, code);
}

}  // namespace detail

RUNEBOOK_API TextEmbedding::TextEmbedding(const EmbeddingCode& code, OrderWeights orders)
    : code_(code),
      orders_(orders),
      alphabet_(std::visit([](const auto& own) { return detail::alphabet_of_code(own); }, code)) {}

RUNEBOOK_API TextEmbedding::TextEmbedding(const EmbeddingCode& code, const Matrix<float>& weights,
                                          OrderWeights orders)
    : TextEmbedding(code, orders) {
  std::copy_n(weights.data(), weights.size(), allocate_table(weights.rows(), weights.cols()));
}

RUNEBOOK_API float* TextEmbedding::allocate_table(std::size_t rows, std::size_t columns) {
  std::visit(
      [&](const auto& code) {
        detail::check_weights(code.dimension(), rows, columns);
        width_ = detail::slices_of(code) * columns;
      },
      code_);
  rows_ = rows;
  columns_ = columns;
  const std::shared_ptr<float> cells = detail::aligned_cells<float>(rows, columns);
  table_ = cells;
  return cells.get();
}

RUNEBOOK_API std::string TextEmbedding::line() const { return detail::line_of(code_); }

RUNEBOOK_API TextEmbedding TextEmbedding::load(Safetensors& file, std::string_view name,
                                               const std::optional<EmbeddingCode>& expected) {
  std::string line = detail::layer_line(file, name, "embedding with a code", "weight");
  const bool is_equal = line.ends_with(detail::equal_orders);
  if (is_equal) line.resize(line.size() - detail::equal_orders.size());
  TextEmbedding layer = naming_file(file.path(), [&] {
    const EmbeddingCode code = detail::parse_embedding_code(line);
    if (expected && detail::line_of(*expected) != detail::line_of(code)) {
      detail::fail<FileError>("the weights belong to the code {}, not to {}", excerpt(line, 400),
                              excerpt(detail::line_of(*expected), 400));
    }
    return TextEmbedding(code, is_equal ? OrderWeights::equal : OrderWeights::halved);
  });
  file.read(detail::tensor_name(name, "weight"), [&](std::size_t rows, std::size_t columns) {
    return layer.allocate_table(rows, columns);
  });
  return layer;
}

RUNEBOOK_API void TextEmbedding::save(const std::filesystem::path& path) const {
  if (!std::all_of(table_.get(), table_.get() + rows_ * columns_, detail::is_finite))
    detail::fail<Error>("some weights are not finite, so the file could not be opened again");
  std::string text = line();
  if (orders_ == OrderWeights::equal && std::holds_alternative<NgramCode>(code_))
    text += detail::equal_orders;
  const std::array<detail::SavedTensor, 2> tensors = {
      {{"weight", {table_.get(), rows_ * columns_}, columns_},
       {std::string(detail::line_tensor), {}, 0, &text}}};
  save_file(path, detail::safetensors_file(tensors));
}

RUNEBOOK_API void TextEmbedding::check_words(const Batch& batch) {
  if (batch.word_ids.size() != batch.ids.size())
    detail::fail<ConfigError>("pooling by word takes a batch of texts that are split into words");
  for (std::size_t i = 0; i < batch.origins.size(); ++i) {
    const auto words = std::span(batch.word_ids).subspan(batch.first_row(i), batch.lengths[i]);
    std::int32_t last_of_first = no_word;
    for (std::size_t row = 0; row < words.size() && batch.origins[i].first_text_rows != 0; ++row) {
      if (row < batch.origins[i].first_text_rows) {
        last_of_first = std::max(last_of_first, words[row]);
      } else if (words[row] != no_word && words[row] <= last_of_first) {
        detail::fail<ConfigError>(
            "both texts of a pair number their words from 0; pool each alone");
      }
    }
  }
}

RUNEBOOK_API void TextEmbedding::write(const detail::Sequences& input, Pool pool,
                                       std::span<const std::int32_t> word_ids, unsigned threads,
                                       detail::Allocate allocate) const {
  std::optional<detail::Pooling> pooling;
  if (pool == Pool::texts) pooling = detail::pool_words(input, 1, [](std::size_t) { return 0; });
  if (pool == Pool::words) {
    std::int64_t last = no_word;
    for (const std::int64_t word : word_ids) last = std::max(last, word);
    pooling = detail::pool_words(input, static_cast<std::size_t>(last + 1),
                                 [&](std::size_t t) { return word_ids[t]; });
  }
  auto* const out = static_cast<float*>(allocate(pooling ? pooling->scales.size() : input.rows()));
  const auto gather = [&](const detail::Lookups& lookups) {
    detail::gather_slices<float>(lookups, pooling ? &*pooling : nullptr,
                                 {table_.get(), rows_, columns_}, out, threads);
  };
  std::visit([&](const auto& code) { detail::with_lookups(code, orders_, input, gather); }, code_);
}

}  // namespace runebook
