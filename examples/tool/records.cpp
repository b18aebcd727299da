#include "tool/records.hpp"

#include "runebook/text/utf8.hpp"
#include "tool/progress.hpp"

namespace tool {

namespace records {

/// Like `for_each_chunk`, but drops a byte order mark at the input's start. The mark may arrive in
/// pieces, so the first three bytes are read on their own.
void for_each_chunk_after_mark(Input& input, ByteRange range,
                               const std::function<void(std::string_view, std::uint64_t)>& visit) {
  if (range.begin == 0) {
    const std::string_view mark = runebook::utf8::byte_order_mark;
    std::string start;
    while (start.size() < std::min<std::uint64_t>(mark.size(), range.end) &&
           mark.starts_with(start)) {
      const std::string_view byte = input.next_chunk(1);
      if (byte.empty()) break;
      start += byte;
    }
    if (start != mark && !start.empty()) visit(start, 0);
    range.begin = start.size();
  }
  for_each_chunk(input, range, visit);
}

}  // namespace records

void for_each_chunk(Input& input, ByteRange range,
                    const std::function<void(std::string_view, std::uint64_t)>& visit) {
  Progress progress("bytes read",
                    input.size() ? std::min(*input.size(), range.end) - range.begin : 0);
  std::uint64_t offset = range.begin;
  if (range.end != UINT64_MAX) input.seek(offset);
  for (std::string_view chunk; !(chunk = input.next_chunk(range.end - offset)).empty();) {
    visit(chunk, offset);
    offset += chunk.size();
    progress.update(offset - range.begin);
  }
}

void for_each_id_run(Input& input, const Tokenizer& tokenizer, const VisitIds& visit) {
  runebook::StreamEncoder stream = tokenizer.stream();
  bool started = false;
  records::for_each_chunk_after_mark(input, {}, [&](std::string_view chunk, std::uint64_t offset) {
    if (!std::exchange(started, true)) stream.restart(offset);
    visit(stream.feed(chunk));
  });
  visit(stream.finish());
}

void for_each_id_run(std::string_view text, runebook::StreamEncoder& stream,
                     const VisitIds& visit) {
  constexpr std::size_t step = std::size_t{1} << 18;
  stream.restart();
  for (std::size_t at = 0; at < text.size(); at += step) visit(stream.feed(text.substr(at, step)));
  visit(stream.finish());
}

std::string line_name(std::uint64_t line, ByteRange range) {
  return fmt::format("line {}{}", line, range.begin == 0 ? "" : " of the shard");
}

void for_each_line_piece(Input& input, ByteRange range,
                         const std::function<void(const LinePiece&)>& visit) {
  LinePiece piece{{}, 0, 1, true, true, false};
  const auto pass_on = [&](std::string_view text, std::uint64_t offset, bool is_last,
                           bool has_line_feed) {
    piece = {text, offset, piece.line, piece.is_last, is_last, has_line_feed};
    visit(piece);
    piece.line += is_last ? 1 : 0;
  };
  bool holds_return = false;  // A CR at a chunk's end waits to see whether LF follows.
  std::uint64_t end = 0;
  const auto split = [&](std::string_view rest, std::uint64_t offset) {
    if (std::exchange(holds_return, false) && rest[0] != '\n')
      pass_on("\r", offset - 1, false, false);
    for (end = offset + rest.size(); !rest.empty();) {
      const std::size_t feed = rest.find('\n');
      const bool ends = feed != std::string_view::npos;
      std::string_view text = rest.substr(0, feed);
      holds_return = !ends && text.ends_with('\r');
      if (text.ends_with('\r')) text.remove_suffix(1);
      pass_on(text, end - rest.size(), ends, ends);
      rest.remove_prefix(ends ? feed + 1 : rest.size());
    }
  };
  records::for_each_chunk_after_mark(input, range, split);
  if (!piece.is_last) pass_on(holds_return ? "\r" : "", end - (holds_return ? 1 : 0), true, false);
}

void for_each_line(Input& input, ByteRange range,
                   const std::function<void(std::string_view, std::uint64_t)>& visit) {
  std::string line;
  for_each_line_piece(input, range, [&](const LinePiece& piece) {
    if (piece.is_first && piece.is_last) return visit(piece.text, piece.line);
    if (piece.is_first) line.clear();
    line += piece.text;
    if (piece.is_last) visit(line, piece.line);
  });
}

}  // namespace tool
