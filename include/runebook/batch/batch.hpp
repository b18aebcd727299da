// Encodes a batch in one call, and decodes one.
#pragma once

#include "runebook/batch/encoder.hpp"

namespace runebook {

template <BatchInput Texts = BracedTexts>
Batch encode_batch(const Codebook& book, const Texts& texts, const BatchOptions& options = {},
                   const EncodeOptions& text_options = {}) {
  return BatchEncoder(book, options, text_options).encode(texts);
}

/// Decodes rows that are laid out like `batch` to its strings, and joins windows again. A pair
/// gives two strings in a row.
template <Decodable Input>
std::vector<std::string> decode_batch(const Codebook& book, const Input& rows, const Batch& batch,
                                      DecodeOptions options = {}) {
  options.lengths = batch.lengths;
  options.padding = batch.options.padding;
  // The ETX between the texts of a pair must not end its sequence, so each text is cut on its own.
  const bool stop_at_etx = std::exchange(options.stop_at_etx, false);
  std::vector<Id> ids = book.decode_ids(rows, options);
  options.stop_at_etx = stop_at_etx;
  if (ids.size() != batch.ids.size()) {
    detail::fail<SizeError>("there are {} rows, but the batch has {}", ids.size(),
                            batch.ids.size());
  }
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    std::span<const Id> own = std::span(ids).subspan(batch.first_row(i), batch.lengths[i]);
    const auto continues = [&](std::size_t j) {
      return j < batch.size() && batch.origins[j].first_character != 0;
    };
    if (continues(i)) {
      own = own.subspan(batch.lead_rows(i) + batch.options.overlap);
    } else {
      if (const std::size_t first_rows = batch.origins[i].first_text_rows; first_rows != 0) {
        detail::append_text(book.alphabet(), own.first(first_rows), options, texts.emplace_back());
        own = own.subspan(first_rows);
      }
      texts.emplace_back();
    }
    if (continues(i + 1)) own = own.first(own.size() - std::size_t{batch.options.etx});
    detail::append_text(book.alphabet(), own, options, texts.back());
  }
  return texts;
}

}  // namespace runebook
