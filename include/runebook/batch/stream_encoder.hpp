#pragma once

#include "runebook/batch/batch.hpp"

namespace runebook {

/// Encodes a text that arrives in chunks, cut anywhere. The ids, and the offsets in errors, are
/// those of one call on the whole text. Pass the ids to any output of the codebook.
///
///     runebook::StreamEncoder stream(book);
///     for (std::string_view chunk : chunks) consume(book.dense<float>(stream.feed(chunk)));
///     consume(book.dense<float>(stream.finish()));
class StreamEncoder {
 public:
  /// `origin` is the offset of the first code unit, for a stream that starts inside a file. Of
  /// `sequence`, the markers, `max_length` and truncation apply; a stream is never padded. If it
  /// truncates on the left or between graphemes, only `finish` can tell which characters stay.
  explicit StreamEncoder(const Codebook& book, const EncodeOptions& options = {},
                         std::uint64_t origin = 0, const BatchOptions& sequence = {})
      : StreamEncoder(detail::exact_reader(book.alphabet(), options), origin, sequence) {}

  /// Drops any unfinished text, and starts a new one whose first code unit has the offset `origin`.
  void restart(std::uint64_t origin = 0) {
    offset_ = origin;
    characters_ = 0;
    started_ = false;
    held_.clear();
    waiting_.clear();
  }

  /// Returns the ids that no later chunk can change, which last until the next call. After an error
  /// the encoder is as it was before the call.
  std::span<const Id> feed(TextView chunk) & {
    if (held_.empty()) {
      encoding_ = chunk.with_bytes({});
      const std::size_t cut = reader_->boundary(chunk, chunk.size(), 0);
      const std::span<const Id> ids = encode(chunk.substr(0, cut));
      held_ = chunk.substr(cut).bytes();
      return ids;
    }
    if (!chunk.empty() && !chunk.has_encoding_of(encoding_)) {
      detail::fail<ConfigError>("all the chunks of a text must have the same encoding");
    }
    const std::size_t held_bytes = held_.size();
    const std::size_t held_units = held().size();
    held_ += chunk.bytes();
    try {
      // Only the last character of what was held can have become a place to cut.
      const std::size_t cut =
          reader_->boundary(held(), SIZE_MAX, std::max<std::size_t>(held_units, 4) - 4);
      const std::span<const Id> ids = encode(held().substr(0, cut));
      held_.erase(0, cut * encoding_.unit_bytes());
      return ids;
    } catch (...) {
      held_.resize(held_bytes);
      throw;
    }
  }

  /// Ends the text. A character that is still incomplete is ill-formed. If another text follows,
  /// its offsets count on from here unless `restart` is called.
  std::span<const Id> finish() & {
    std::size_t count = encode(held()).size();
    const auto [first, end] = detail::Cutter(*reader_, sequence_).kept(waiting_, sequence_.room());
    append(std::span(waiting_).subspan(first, end - first), count);
    append(frame_->after, count);
    restart(offset_);
    return {ids_.data(), count};
  }

  /// A temporary encoder can get no other chunk, so it ends the text and returns a copy of the ids.
  std::vector<Id> feed(TextView chunk) && {
    const std::span<const Id> fed = feed(chunk);
    std::vector<Id> ids(fed.begin(), fed.end());
    for (const Id id : finish()) ids.push_back(id);
    return ids;
  }

 private:
  friend class Tokenizer;

  StreamEncoder(std::shared_ptr<const detail::IdReader> reader, std::uint64_t origin,
                const BatchOptions& sequence,
                const std::shared_ptr<const detail::Frame>& frame = nullptr)
      : reader_(std::move(reader)),
        sequence_(sequence),
        frame_(frame ? frame : detail::frame_of(sequence, *reader_)),
        offset_(origin) {
    if (sequence.overflow == Overflow::windows) {
      detail::fail<ConfigError>("a stream is one sequence, so it cannot be split into windows");
    }
  }

  [[nodiscard]] TextView held() const { return encoding_.with_bytes(held_); }

  /// Writes ids after the first `count` of `ids_`, and counts them.
  void append(std::span<const Id> ids, std::size_t& count) {
    if (ids_.size() < count + ids.size()) ids_.resize(count + ids.size());
    for (const Id id : ids) ids_[count++] = id;
  }

  std::span<const Id> encode(TextView text) {
    std::size_t lead = 0;
    if (!started_) append(frame_->before, lead);
    const detail::Cutter cutter(*reader_, sequence_);
    const std::size_t needed = cutter.needs(sequence_.room());
    const std::size_t wanted = cutter.keeps_end() ? SIZE_MAX : needed - characters_;
    std::size_t count = 0;
    try {
      count = reader_->read(text, ids_, lead, wanted);
    } catch (const TextError& error) {
      throw error.shifted(offset_);
    }
    if (const std::size_t room = sequence_.room() - characters_;
        sequence_.overflow == Overflow::error && count > room)
      refuse_length(text, room);
    count = std::min(count, wanted);
    offset_ += text.size();
    characters_ += count;
    started_ = true;
    if (sequence_.overflow != Overflow::truncate ||
        !(cutter.keeps_end() || sequence_.whole_graphemes))
      return {ids_.data(), lead + count};
    waiting_.insert(waiting_.end(), ids_.data() + lead, ids_.data() + lead + count);
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(
                                                            cutter.needless(waiting_, needed)));
    return {ids_.data(), lead};
  }

  [[noreturn]] RUNEBOOK_COLD void refuse_length(TextView text, std::size_t room) const {
    std::size_t offset = 0;
    reader_->locate(text, [&](std::size_t begin, std::size_t) {
      offset = begin;
      return room-- != 0;
    });
    throw TextError("the text is longer than max_length allows; ask for truncation",
                    {offset_ + offset, text.is_utf8()});
  }

  std::shared_ptr<const detail::IdReader> reader_;
  BatchOptions sequence_;
  std::shared_ptr<const detail::Frame> frame_;
  std::uint64_t offset_;  ///< The first code unit that is not encoded yet has this offset.
  std::size_t characters_ = 0;
  bool started_ = false;
  std::string held_;   ///< The bytes that wait for the next chunk.
  TextView encoding_;  ///< An empty view in the encoding of `held_`.
  std::vector<Id> ids_;
  std::vector<Id> waiting_;  ///< The ids that truncation has yet to decide on.
};

}  // namespace runebook
