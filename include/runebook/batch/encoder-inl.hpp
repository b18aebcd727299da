#pragma once

#include "runebook/batch/encoder.hpp"
#include "runebook/batch/word_ids.hpp"

namespace runebook {

void BatchEncoder::add(const TextView& text, std::int32_t word, std::size_t wanted, Stored& stored,
                       std::size_t origin) {
  try {
    if (!cutter().keeps_end())
      return take(reader_->read(text, characters_, used_, wanted - stored.held), word, wanted,
                  stored);
    reader_->for_each_piece(text, 16384, [&](const TextView& piece, bool) {
      take(reader_->read(piece, characters_, used_, SIZE_MAX), word, wanted, stored);
    });
  } catch (const TextError& error) {
    const auto index =
        word == no_word || has_parts_ ? std::nullopt : std::optional<std::size_t>(word);
    throw TextError(error.cause(), within_input(error.shifted(origin).place(), index));
  }
}

void BatchEncoder::place(std::string_view name, std::size_t wanted, Stored& stored) {
  try {
    *detail::room_for_block(1, characters_, used_) = reader_->alphabet().token_id(name);
  } catch (const ConfigError& error) {
    detail::fail<ConfigError>("string {}: {}", string_, error.what());
  }
  take(1, no_word, wanted, stored);
}

void BatchEncoder::take(std::size_t count, std::int32_t word, std::size_t wanted, Stored& stored) {
  const bool keeps_end = cutter().keeps_end();
  const bool tracks_words = has_words_ || has_parts_;
  stored.count += count;
  stored.held = keeps_end ? stored.held + count : std::min(stored.count, wanted);
  used_ = stored.at + stored.held;
  if (tracks_words) words_.resize(used_, word);
  if (!keeps_end) return;
  Id* const first = characters_.data() + stored.at;
  const std::size_t needless = cutter().needless({first, stored.held}, wanted);
  if (needless == 0) return;
  std::copy(first + needless, first + stored.held, first);
  if (tracks_words) {
    const auto words = words_.begin() + static_cast<std::ptrdiff_t>(stored.at);
    words_.erase(words, words + static_cast<std::ptrdiff_t>(needless));
  }
  stored.held -= needless;
  stored.dropped += needless;
  used_ -= needless;
}

void BatchEncoder::truncate(Stored& stored, std::size_t room) const {
  const detail::Range kept = cutter().kept({characters_.data() + stored.at, stored.held}, room);
  stored.at += kept.first;
  stored.dropped += kept.first;
  stored.held = kept.end - kept.first;
}

void BatchEncoder::add_sequences(const Stored* first, Stored last, std::size_t room) {
  const std::size_t lead =
      frame_->before.size() + (first ? first->held + frame_->between.size() : 0);
  const auto record = [&](detail::Range range) {
    batch_.lengths.push_back(lead + range.end - range.first + frame_->after.size());
    batch_.origins.emplace_back() = {string_, last.dropped + range.first, first ? lead : 0,
                                     first ? first->dropped : 0};
    sources_.emplace_back() = {first ? first->at : 0, last.at + range.first};
  };
  if (last.held > room && options_.overflow == Overflow::windows) {
    for (detail::Range window{0, 0}; window.end != last.held; record(window))
      window = cutter().next_window({characters_.data() + last.at, last.held}, window, room);
  } else {
    if (last.held > room) truncate(last, room);
    record({0, last.held});
  }
  if (++string_ % 256 == 0) detail::check_interrupt();
}

template <class T, class Marker>
void BatchEncoder::fill(const std::vector<T>& values, const Marker& marker,
                        std::vector<T>& rows) const {
  const detail::Frame& frame = *frame_;
  for (std::size_t i = 0; i < batch_.size(); ++i) {
    T* out = rows.data() + batch_.first_row(i);
    T* end = out + batch_.lengths[i] - frame.after.size();
    for (const Id id : frame.before) *out++ = marker(id);
    if (const std::size_t first_rows = batch_.origins[i].first_text_rows; first_rows != 0) {
      out = std::copy_n(values.data() + sources_[i].first,
                        first_rows - frame.before.size() - frame.between.size(), out);
      for (const Id id : frame.between) *out++ = marker(id);
    }
    std::copy_n(values.data() + sources_[i].last, end - out, out);
    for (const Id id : frame.after) *end++ = marker(id);
  }
}

Batch& BatchEncoder::lay_out() {
  const bool padded = options_.padding != Padding::none && !options_.packs();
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
  detail::reserve(batch_.ids, rows + (options_.packs() ? options_.max_length : 0));
  batch_.ids.resize(rows);  // Zero is PAD.
  fill(
      characters_, [](Id id) { return id; }, batch_.ids);
  std::vector<std::int32_t>& words = batch_.word_ids;
  batch_.placed_.clear();
  batch_.documents_ = nullptr;
  if (has_parts_) {
    words.assign(rows, 0);
    fill(
        words_, [](Id) { return 0; }, words);
    for (auto row = words.begin(); (row = std::find(row, words.end(), no_word)) != words.end();
         ++row)
      batch_.placed_.push_back(static_cast<std::size_t>(row - words.begin()));
  }
  words.assign(has_words_ ? rows : 0, no_word);
  if (has_words_)
    fill(
        words_, [](Id) { return no_word; }, words);
  if (options_.packs()) pack();
  if (options_.split_words && !has_words_) detail::split_into_words(reader_->alphabet(), batch_);
  return batch_;
}

/// The texts lie back to back already, so only the places where sequences start are new.
void BatchEncoder::pack() {
  const auto documents = std::make_shared<const Batch>(batch_);
  const std::size_t rows = batch_.ids.size();
  const std::size_t block = options_.max_length;
  batch_.lengths.clear();
  batch_.origins.clear();
  batch_.offsets.clear();
  std::size_t text = 0;
  for (std::size_t row = 0; row < rows; row += block) {
    while (documents->offsets[text + 1] <= row) ++text;
    const std::size_t first = documents->offsets[text] + documents->lead_rows(text);
    batch_.lengths.push_back(std::min(block, rows - row));
    batch_.origins.push_back({text, std::max(row, first) - first});
    batch_.offsets.push_back(row);
  }
  if (options_.padding != Padding::none) {
    batch_.width = block;
    batch_.ids.resize(batch_.size() * block);
  }
  batch_.offsets.push_back(batch_.ids.size());
  batch_.documents_ = documents;
}

}  // namespace runebook
