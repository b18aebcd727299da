#pragma once

#include "runebook/batch/batch.hpp"

namespace runebook::detail {

RUNEBOOK_API std::vector<std::string> texts_of(const Alphabet& alphabet, std::span<const Id> ids,
                                               const Batch& batch, const DecodeOptions& options) {
  if (ids.size() != batch.ids.size()) {
    fail<SizeError>("there are {} rows, but the batch has {}", ids.size(), batch.ids.size());
  }
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    std::span<const Id> own = ids.subspan(batch.first_row(i), batch.lengths[i]);
    const auto continues = [&](std::size_t j) {
      return j < batch.size() && batch.origins[j].first_character != 0;
    };
    if (continues(i)) {
      own = own.subspan(batch.lead_rows(i) + batch.options.overlap);
    } else {
      if (const std::size_t first_rows = batch.origins[i].first_text_rows; first_rows != 0) {
        append_text(alphabet, own.first(first_rows), options, texts.emplace_back());
        own = own.subspan(first_rows);
      }
      texts.emplace_back();
    }
    if (continues(i + 1)) own = own.first(own.size() - std::size_t{batch.options.etx});
    append_text(alphabet, own, options, texts.back());
  }
  return texts;
}

}  // namespace runebook::detail
