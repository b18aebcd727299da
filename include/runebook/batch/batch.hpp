// Encodes a batch in one call, and decodes one.
#pragma once

#include "runebook/batch/encoder.hpp"

namespace runebook {

namespace detail {
/// Returns the strings of ids that are laid out like `batch`.
RUNEBOOK_API std::vector<std::string> texts_of(const Alphabet& alphabet, std::span<const Id> ids,
                                               const Batch& batch, const DecodeOptions& options);
}  // namespace detail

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
  const std::vector<Id> ids = book.decode_ids(rows, options);
  options.stop_at_etx = stop_at_etx;
  return detail::texts_of(book.alphabet(), ids, batch, options);
}

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/batch/batch-inl.hpp"
#endif
