#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runebook/codebook.hpp"

namespace runebook {

/// Encodes a text that arrives in chunks, cut anywhere. The ids, and the offsets in errors, are
/// those of one call on the whole text. Pass the ids to any output of the codebook.
///
///     runebook::StreamEncoder stream(book);
///     for (std::string_view chunk : chunks) consume(book.dense<float>(stream.feed(chunk)));
///     consume(book.dense<float>(stream.finish()));
class StreamEncoder {
 public:
  /// `origin` is the offset of the first byte, for a stream that starts inside a file.
  explicit StreamEncoder(const Codebook& book, const EncodeOptions& options = {},
                         std::uint64_t origin = 0)
      : book_(book), options_(options), offset_(origin) {
    options_.pad = false;
  }

  /// The ids of the characters that are now complete. They last until the next call. After an
  /// error the encoder is as it was before the call.
  template <TextLike Text = std::string_view>
  std::span<const Id> feed(const Text& text) {
    std::string_view chunk = as_text(text);
    // A held start of a character is completed, or proved ill-formed, by the continuations next.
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
  std::span<const Id> finish() {
    const std::span<const Id> ids = encode(held_, {});
    held_.clear();
    return ids;
  }

 private:
  std::span<const Id> encode(std::string_view first, std::string_view second) {
    ids_.resize(std::max(ids_.size(), first.size() + second.size()));
    std::size_t count = 0;
    std::uint64_t offset = offset_;
    for (const std::string_view text : {first, second}) {
      if (text.empty()) continue;
      try {
        count += book_.ids_into(text, std::span(ids_).subspan(count), options_);
      } catch (const TextError& error) {
        throw TextError(error.cause(), offset + error.offset());
      }
      offset += text.size();
    }
    offset_ = offset;
    return {ids_.data(), count};
  }

  Codebook book_;
  EncodeOptions options_;
  std::uint64_t offset_;  ///< Of the first byte that is not encoded yet.
  std::string held_;
  std::vector<Id> ids_;
};

}  // namespace runebook
