#pragma once

#include "runebook/batch/encoder.hpp"
#include "runebook/batch/word_ids.hpp"

namespace runebook {

void BatchEncoder::add(const TextView& text, std::int32_t word, std::size_t wanted, Stored& stored,
                       std::size_t origin) {
  try {
    if (keeps_end_) [[unlikely]]
      return add_keeping_end(text, word, wanted, stored);
    stored.count += reader_->read(text, characters_, used_, wanted - stored.held);
  } catch (const TextError& error) {
    const auto index = word == no_word ? std::nullopt : std::optional<std::size_t>(word);
    throw TextError(error.cause(), within_input(error.shifted(origin).place(), index));
  }
  const std::size_t held = std::min(stored.count, wanted);
  stored.held = held;
  used_ = stored.at + held;
  if (has_words_) words_.resize(used_, word);
}

void BatchEncoder::add_keeping_end(const TextView& text, std::int32_t word, std::size_t wanted,
                                   Stored& stored) {
  reader_->for_each_piece(text, 16384, [&](const TextView& piece, bool) {
    const std::size_t count = reader_->read(piece, characters_, used_, SIZE_MAX);
    stored.count += count;
    stored.held += count;
    used_ += count;
    if (has_words_) words_.resize(used_, word);
    forget_start(wanted, 4096, stored);
  });
}

void BatchEncoder::forget_start(std::size_t wanted, std::size_t least, Stored& stored) {
  const std::size_t count =
      cutter().needless({characters_.data() + stored.at, stored.held}, wanted, least);
  if (count == 0) return;
  const auto shift = [&](auto& values) {
    std::copy(values.data() + stored.at + count, values.data() + used_, values.data() + stored.at);
  };
  shift(characters_);
  if (has_words_) {
    shift(words_);
    words_.resize(used_ - count);
  }
  const auto first = std::lower_bound(placed_.begin(), placed_.end(), stored.at);
  auto later = placed_.erase(first, std::lower_bound(first, placed_.end(), stored.at + count));
  for (; later != placed_.end(); ++later) *later -= count;
  stored.held -= count;
  stored.dropped += count;
  used_ -= count;
}

void BatchEncoder::place(std::string_view name, std::size_t wanted, Stored& stored) {
  try {
    *detail::room_for_block(1, characters_, used_) = reader_->alphabet().token_id(name);
  } catch (const ConfigError& error) {
    detail::fail<ConfigError>("string {}: {}", string_, error.what());
  }
  ++stored.count;
  if (stored.held == wanted && !keeps_end_) return;
  ++stored.held;
  placed_.push_back(used_++);
}

void BatchEncoder::truncate(Stored& stored, std::size_t room) const {
  const detail::Range kept = cutter().kept({characters_.data() + stored.at, stored.held}, room);
  stored.at += kept.first;
  stored.dropped += kept.first;
  stored.held = kept.end - kept.first;
}

void BatchEncoder::add_sequences(const Stored* first, Stored& last, std::size_t room) {
  const std::size_t first_rows = first ? rows_before_ + first->held + frame_->between.size() : 0;
  const std::size_t other_rows = std::max(first_rows, rows_before_) + rows_after_;
  const bool has_windows = options_.overflow == Overflow::windows;
  if (last.held > room && !has_windows) truncate(last, room);
  detail::Range range{0, last.held};
  const auto next = [&](detail::Range before) {
    return cutter().next_window({&characters_[last.at], last.held}, before, room);
  };
  if (last.held > room) range = next({0, 0});
  for (;; range = next(range)) {
    batch_.lengths.push_back(range.end - range.first + other_rows);
    batch_.origins.emplace_back() = {string_, last.dropped + range.first, first_rows,
                                     first ? first->dropped : 0};
    sources_.emplace_back() = {first ? first->at : 0, last.at + range.first};
    if (range.end == last.held) break;
  }
  if (++string_ % 256 == 0) detail::check_interrupt();
}

/// Tells the batch in which of its rows the special tokens among the parts have come to lie.
void BatchEncoder::locate_placed() {
  const auto locate = [&](std::size_t source, std::size_t row, std::size_t end_row) {
    auto at = std::lower_bound(placed_.begin(), placed_.end(), source);
    for (; at != placed_.end() && *at - source < end_row - row; ++at)
      batch_.placed_.push_back(row + *at - source);
  };
  batch_.placed_.reserve(placed_.size());
  for (std::size_t i = 0; i < batch_.size(); ++i) {
    const std::size_t row = batch_.first_row(i);
    if (const std::size_t first_rows = batch_.origins[i].first_text_rows; first_rows != 0)
      locate(sources_[i].first, row + rows_before_, row + first_rows - frame_->between.size());
    locate(sources_[i].last, row + batch_.lead_rows(i), row + batch_.lengths[i] - rows_after_);
  }
}

template <class T, class Marker>
void BatchEncoder::fill(const std::vector<T>& values, const Marker& marker,
                        std::vector<T>& rows) const {
  const std::span<const Id> before = frame_->before;
  const std::span<const Id> between = frame_->between;
  const std::span<const Id> after = frame_->after;
  for (std::size_t i = 0; i < batch_.size(); ++i) {
    T* out = rows.data() + batch_.first_row(i);
    T* end = out + batch_.lengths[i] - after.size();
    for (const Id id : before) *out++ = marker(id);
    if (const std::size_t first_rows = batch_.origins[i].first_text_rows; first_rows != 0) {
      out = std::copy_n(values.data() + sources_[i].first,
                        first_rows - before.size() - between.size(), out);
      for (const Id id : between) *out++ = marker(id);
    }
    std::copy_n(values.data() + sources_[i].last, end - out, out);
    for (const Id id : after) *end++ = marker(id);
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
  if (!placed_.empty()) locate_placed();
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
  const auto documents = std::make_shared<Batch>(batch_);
  documents->options.padding = Padding::none;
  if (options_.split_words) detail::split_into_words(reader_->alphabet(), *documents);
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
