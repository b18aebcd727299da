// Reads a text of any size in bounded memory: as chunks, or as lines.
#pragma once

#include "tool/input.hpp"

namespace tool {

/// The bytes of an input from `begin` up to `end`.
struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = UINT64_MAX;
};

using VisitIds = std::function<void(std::span<const Id>)>;

/// Calls `visit(chunk, offset)` with the bytes as they arrive. A chunk may end anywhere.
void for_each_chunk(Input& input, ByteRange range,
                    const std::function<void(std::string_view, std::uint64_t)>& visit);

/// Calls `visit` with the ids of a whole document, but for a byte order mark at its start.
void for_each_id_run(Input& input, const Tokenizer& tokenizer, const VisitIds& visit);

/// Calls `visit` with the ids of a text in memory, a bounded number at a time.
void for_each_id_run(std::string_view text, runebook::StreamEncoder& stream, const VisitIds& visit);

/// A line without its end, or a part of a long one.
struct LinePiece {
  std::string_view text;
  std::uint64_t offset;  ///< It counts from the start of the input.
  std::uint64_t line;    ///< It counts from 1 within the range.
  bool is_first;
  bool is_last;
  bool has_line_feed;  ///< False for all but the last piece, and for a last line without an end.
};

/// Names a line for a message.
std::string line_name(std::uint64_t line, ByteRange range);

/// LF and CRLF end a line, a byte order mark at the input's start is dropped, and a final newline
/// adds no line.
void for_each_line_piece(Input& input, ByteRange range,
                         const std::function<void(const LinePiece&)>& visit);

/// Calls `visit(line, number)` with each of those lines whole.
void for_each_line(Input& input, ByteRange range,
                   const std::function<void(std::string_view, std::uint64_t)>& visit);

}  // namespace tool
