#pragma once

#include "runebook/batch/batch.hpp"

namespace runebook::detail {

RUNEBOOK_API std::vector<std::string> texts_of(const Alphabet& alphabet, std::span<const Id> ids,
                                               const Batch& batch, const DecodeOptions& options) {
  if (ids.size() != batch.ids.size()) {
    fail<SizeError>("there are {} rows, but the batch has {}", ids.size(), batch.ids.size());
  }
  std::vector<std::string> texts;
  const Batch& layout = batch.documents();
  const auto continues = [&](std::size_t i) {
    return i != 0 && i < layout.size() && layout.origins[i].string == layout.origins[i - 1].string;
  };
  std::size_t written = 0;  // The characters of the string that its earlier windows had.
  for (std::size_t i = 0; i < layout.size(); ++i) {
    std::span<const Id> own = ids.subspan(layout.first_row(i), layout.lengths[i]);
    const Batch::Origin& origin = layout.origins[i];
    if (continues(i)) {
      own = own.subspan(layout.lead_rows(i) + written - origin.first_character);
    } else {
      if (origin.first_text_rows != 0) {
        append_text(alphabet, own.first(origin.first_text_rows), options, texts.emplace_back());
        own = own.subspan(origin.first_text_rows);
      }
      texts.emplace_back();
    }
    written = origin.first_character + layout.lengths[i] - layout.lead_rows(i) -
              batch.options.rows_after();
    if (continues(i + 1)) own = own.first(own.size() - batch.options.rows_after());
    append_text(alphabet, own, options, texts.back());
  }
  return texts;
}

}  // namespace runebook::detail
