#pragma once

#include "runebook/batch/encoder.hpp"

namespace runebook {

void BatchEncoder::add(const TextView& text, std::int32_t word, std::size_t wanted,
                       Stored& stored) {
  try {
    stored.count += reader_->read(text, characters_, used_, wanted - (used_ - stored.at));
  } catch (const TextError& error) {
    const auto index = word == no_word ? std::nullopt : std::optional<std::size_t>(word);
    throw TextError(error.cause(), within_input(error.place(), index));
  }
  used_ = stored.at + std::min(stored.count, wanted);
  if (has_words_) words_.resize(used_, word);
}

void BatchEncoder::add_sequences(const Stored* first, Stored last, std::size_t room) {
  const std::size_t first_rows = first ? std::size_t{options_.stx} + first->count + 1 : 0;
  const std::size_t other_rows = options_.marker_rows() + (first ? first->count + 1 : 0);
  for (std::size_t skipped = 0;; skipped += room - options_.overlap) {
    batch_.lengths.push_back(std::min(last.count - skipped, room) + other_rows);
    batch_.origins.emplace_back() = {string_, skipped, first_rows};
    sources_.emplace_back() = {first ? first->at : 0, last.at + skipped};
    if (last.count - skipped <= room || options_.overflow != Overflow::windows) break;
  }
  if (++string_ % 256 == 0) detail::check_interrupt();
}

template <class T>
void BatchEncoder::fill(const std::vector<T>& values, T stx, T etx, std::vector<T>& rows) const {
  for (std::size_t i = 0; i < batch_.size(); ++i) {
    T* out = rows.data() + batch_.first_row(i);
    T* const end = out + batch_.lengths[i] - std::size_t{options_.etx};
    if (options_.stx) *out++ = stx;
    if (const std::size_t first_rows = batch_.origins[i].first_text_rows; first_rows != 0) {
      out = std::copy_n(values.data() + sources_[i].first,
                        first_rows - std::size_t{options_.stx} - 1, out);
      *out++ = etx;
    }
    std::copy_n(values.data() + sources_[i].last, end - out, out);
    if (options_.etx) *end = etx;
  }
}

Batch& BatchEncoder::lay_out() {
  const bool padded = options_.padding != Padding::none;
  std::size_t width = options_.fixed_length ? options_.max_length : 0;
  for (const std::size_t length : batch_.lengths) width = std::max(width, length);
  width = padded ? (width + options_.multiple - 1) / options_.multiple * options_.multiple : 0;
  batch_.width = width;
  batch_.offsets.resize(batch_.size() + 1);
  std::size_t rows = batch_.offsets[0] = 0;
  for (std::size_t i = 0; i < batch_.size(); ++i) {
    batch_.offsets[i + 1] = rows += padded ? width : batch_.lengths[i];
  }
  batch_.ids.clear();
  detail::reserve(batch_.ids, rows);
  batch_.ids.resize(rows);  // Zero is PAD.
  fill(characters_, marker::stx, marker::etx, batch_.ids);
  batch_.word_ids.assign(has_words_ ? rows : 0, no_word);
  if (has_words_) fill(words_, no_word, no_word, batch_.word_ids);
  return batch_;
}

}  // namespace runebook
