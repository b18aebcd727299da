#pragma once

#include "runebook/batch.hpp"

namespace runebook {

/// Encodes a text that arrives in chunks, cut anywhere. The ids, and the offsets in errors, are
/// those of one call on the whole text. Pass the ids to any output of the codebook.
///
///     runebook::StreamEncoder stream(book);
///     for (std::string_view chunk : chunks) consume(book.dense<float>(stream.feed(chunk)));
///     consume(book.dense<float>(stream.finish()));
class StreamEncoder {
 public:
  /// `origin` is the offset of the first byte, for a stream that starts inside a file. Of
  /// `sequence`, the markers, `max_length` and truncation apply; a stream is never padded.
  explicit StreamEncoder(const Codebook& book, const EncodeOptions& options = {},
                         std::uint64_t origin = 0, const BatchOptions& sequence = {})
      : book_(book), options_(options), sequence_(sequence), offset_(origin) {
    options_.pad = false;
    sequence.check();
    if (sequence.overflow == Overflow::windows) {
      detail::fail<ConfigError>("a stream is one sequence, so it cannot be split into windows");
    }
  }

  /// Drops any unfinished text, and starts a new one whose first byte has the offset `origin`.
  void restart(std::uint64_t origin = 0) {
    offset_ = origin;
    characters_ = 0;
    started_ = false;
    held_.clear();
  }

  /// Returns the ids of the characters that are now complete, which last until the next call. After
  /// an error the encoder is as it was before the call.
  template <TextLike Text = std::string_view>
  std::span<const Id> feed(const Text& text) & {
    std::string_view chunk = as_text(text);
    // If the last chunk ended inside a character, this one's first bytes complete or refute it.
    std::string head = held_;
    while (utf8::unfinished(head) != 0 && !chunk.empty() && utf8::is_continuation(chunk[0])) {
      head += chunk[0];
      chunk.remove_prefix(1);
    }
    const bool head_is_last = chunk.empty();
    const std::size_t keep = utf8::unfinished(head_is_last ? head : chunk);
    const std::string_view last = head_is_last ? head : chunk;
    const std::string_view first = head_is_last ? std::string_view() : head;
    const std::span<const Id> ids = encode(first, last.substr(0, last.size() - keep));
    held_ = last.substr(last.size() - keep);
    return ids;
  }

  /// Ends the text. A character that is still incomplete is ill-formed.
  std::span<const Id> finish() & {
    std::size_t count = encode(held_, {}).size();
    if (sequence_.etx) ids_[count++] = marker::etx;
    restart(offset_);
    return {ids_.data(), count};
  }

  /// A temporary encoder returns a copy of its ids, which would otherwise end with it.
  template <TextLike Text = std::string_view>
  std::vector<Id> feed(const Text& text) && {
    const std::span<const Id> ids = feed(text);
    return {ids.begin(), ids.end()};
  }

 private:
  std::span<const Id> encode(std::string_view first, std::string_view second) {
    ids_.resize(std::max(ids_.size(), first.size() + second.size() + sequence_.marker_rows()));
    std::size_t count = 0;
    if (sequence_.stx && !started_) ids_[count++] = marker::stx;
    std::uint64_t offset = offset_;
    std::size_t characters = characters_;
    for (const std::string_view text : {first, second}) {
      if (text.empty()) continue;
      std::size_t found = 0;
      try {
        found = book_.ids_into(text, std::span(ids_).subspan(count), options_);
      } catch (const TextError& error) {
        throw error.shifted(offset);
      }
      const std::size_t kept = std::min(found, sequence_.room() - characters);
      if (kept < found && sequence_.overflow == Overflow::error) {
        throw TextError("the text is longer than max_length allows; ask for truncation",
                        offset + utf8::skip(text, 0, kept));
      }
      count += kept;
      characters += kept;
      offset += text.size();
    }
    offset_ = offset;
    characters_ = characters;
    started_ = true;
    return {ids_.data(), count};
  }

  Codebook book_;
  EncodeOptions options_;
  BatchOptions sequence_;
  std::uint64_t offset_;  ///< The first byte that is not encoded yet has this offset.
  std::size_t characters_ = 0;
  bool started_ = false;
  std::string held_;
  std::vector<Id> ids_;
};

}  // namespace runebook
