#include "tool/records.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <vector>

#include "runebook/text/fields.hpp"
#include "runebook/text/utf8.hpp"
#include "tool/progress.hpp"

namespace tool {

namespace records {

std::uint64_t character_start(Input& input, std::uint64_t offset) {
  const std::uint64_t back = std::min<std::uint64_t>(offset, 3);
  std::array<char, 4> bytes{};
  input.stream().seekg(static_cast<std::streamoff>(offset - back));
  const std::size_t size = input.read(std::span(bytes).first(back + 1));
  return offset - back + runebook::utf8::boundary({bytes.data(), size}, back);
}

std::uint64_t next_line_start(Input& input, std::uint64_t offset) {
  input.stream().seekg(static_cast<std::streamoff>(offset - 1));
  input.stream().ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  return offset - 1 + static_cast<std::uint64_t>(input.stream().gcount());
}

}  // namespace records

ByteRange shard_range(Input& input, const std::string& shard, bool by_lines) {
  if (shard.empty()) return {};
  runebook::detail::Fields halves(shard, '/');
  const std::uint64_t index = runebook::detail::parse_number(halves.next(), shard, INT32_MAX);
  const std::uint64_t count = runebook::detail::parse_number(halves.rest(), shard, INT32_MAX);
  if (index >= count) throw runebook::ConfigError("in --shard I/N, I runs from 0 to N - 1");
  const std::optional<std::uint64_t> size = input.size();
  if (!size) throw runebook::ConfigError("--shard needs the name of a regular file, not a pipe");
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
  std::vector<char> buffer(std::size_t{1} << 18);
  Progress progress("bytes read",
                    input.size() ? std::min(*input.size(), range.end) - range.begin : 0);
  std::size_t held = 0;
  for (std::uint64_t offset = range.begin;;) {
    const std::size_t wanted = std::min<std::uint64_t>(buffer.size(), range.end - offset) - held;
    const std::size_t size = held + input.read({buffer.data() + held, wanted});
    const std::string_view text(buffer.data(), size);
    const bool is_last = size < buffer.size();
    held = is_last ? 0 : (text.ends_with('\r') ? 1 : runebook::utf8::unfinished(text));
    if (size > held) visit(text.substr(0, size - held), offset);
    if (is_last) return;
    offset += size - held;
    std::memmove(buffer.data(), buffer.data() + size - held, held);
    progress.update(offset - range.begin);
  }
}

void for_each_line_piece(Input& input, ByteRange range,
                         const std::function<void(const LinePiece&)>& visit) {
  LinePiece piece{{}, 0, 1, true, true};
  for_each_chunk(input, range, [&](std::string_view chunk, std::uint64_t offset) {
    std::string_view rest = offset == 0 ? runebook::utf8::without_byte_order_mark(chunk) : chunk;
    while (!rest.empty()) {
      const std::size_t end = rest.find('\n');
      piece.offset = offset + chunk.size() - rest.size();
      piece.text = rest.substr(0, end);
      piece.is_last = end != std::string_view::npos;
      rest.remove_prefix(piece.is_last ? end + 1 : rest.size());
      if (piece.is_last && piece.text.ends_with('\r')) piece.text.remove_suffix(1);
      visit(piece);
      piece.is_first = piece.is_last;
      piece.line += piece.is_last ? 1 : 0;
    }
  });
  if (!piece.is_last) visit({{}, piece.offset + piece.text.size(), piece.line, false, true});
}

}  // namespace tool
