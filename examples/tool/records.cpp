#include "tool/records.hpp"

#include <charconv>
#include <cstring>
#include <limits>

#include "runebook/stream_encoder.hpp"
#include "runebook/utf8.hpp"
#include "tool/progress.hpp"

namespace tool {

namespace records {

std::uint64_t character_start(Input& input, std::uint64_t offset) {
  const std::uint64_t back = std::min<std::uint64_t>(offset, 3);
  std::array<char, 4> bytes{};
  input.stream().seekg(static_cast<std::streamoff>(offset - back));
  const auto size = static_cast<std::size_t>(
      input.stream().read(bytes.data(), static_cast<std::streamsize>(back + 1)).gcount());
  return offset - back + runebook::utf8::boundary({bytes.data(), size}, back);
}

std::uint64_t next_line_start(Input& input, std::uint64_t offset) {
  input.stream().seekg(static_cast<std::streamoff>(offset - 1));
  input.stream().ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  return offset - 1 + static_cast<std::uint64_t>(input.stream().gcount());
}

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

ByteRange shard_range(Input& input, const std::string& shard, bool by_lines) {
  if (shard.empty()) return {};
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  const char* const end = shard.data() + shard.size();
  const auto [slash, error] = std::from_chars(shard.data(), end, index);
  if (error != std::errc{} || *slash != '/' || std::from_chars(slash + 1, end, count).ptr != end ||
      index >= count) {
    throw ConfigError("--shard takes I/N, where I runs from 0 to N - 1");
  }
  const std::optional<std::uint64_t> size = input.size();
  if (!size) throw ConfigError("--shard needs the name of a regular file, not a pipe");
  const auto cut = [&](std::uint64_t i) {
    const std::uint64_t even = *size / count * i + *size % count * i / count;
    if (even == 0 || even == *size) return even;
    const std::uint64_t offset =
        by_lines ? records::next_line_start(input, even) : records::character_start(input, even);
    input.stream().clear();
    return offset;
  };
  const ByteRange range{cut(index), cut(index + 1)};
  input.stream().seekg(static_cast<std::streamoff>(range.begin));
  return range;
}

void for_each_chunk(Input& input, ByteRange range,
                    const std::function<void(std::string_view, std::uint64_t)>& visit) {
  Progress progress("bytes read",
                    input.size() ? std::min(*input.size(), range.end) - range.begin : 0);
  std::uint64_t offset = range.begin;
  for (std::string_view chunk; !(chunk = input.next_chunk(range.end - offset)).empty();) {
    visit(chunk, offset);
    offset += chunk.size();
    progress.update(offset - range.begin);
  }
}

void for_each_id_run(Input& input, const Codebook& book, const runebook::EncodeOptions& options,
                     const std::function<void(std::span<const Id>)>& visit) {
  runebook::StreamEncoder stream(book, options);
  bool started = false;
  records::for_each_chunk_after_mark(input, {}, [&](std::string_view chunk, std::uint64_t offset) {
    if (!std::exchange(started, true)) stream.restart(offset);
    visit(stream.feed(chunk));
  });
  visit(stream.finish());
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
  records::for_each_chunk_after_mark(input, range,
                                     [&](std::string_view rest, std::uint64_t offset) {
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
                                     });
  if (!piece.is_last) pass_on(holds_return ? "\r" : "", end - (holds_return ? 1 : 0), true, false);
}

}  // namespace tool
