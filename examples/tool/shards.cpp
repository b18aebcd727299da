#include "tool/shards.hpp"

#include <charconv>
#include <limits>

namespace tool {
namespace shards {

/// Returns the parts of whole files that hold the bytes in `range` of their concatenation.
std::vector<FilePart> slice(const std::vector<FilePart>& files, ByteRange range) {
  std::vector<FilePart> parts;
  std::uint64_t start = 0;
  for (const FilePart& file : files) {
    const std::uint64_t begin = std::max(range.begin, start) - start;
    const std::uint64_t end = std::min(std::max(range.end, start) - start, file.least_bytes);
    if (begin < end) parts.push_back({file.path, {begin, end}, end - begin});
    start += file.least_bytes;
  }
  return parts;
}

std::uint64_t next_line_start(const std::vector<FilePart>& files, std::uint64_t offset) {
  const FilePart before = slice(files, {offset - 1, offset}).at(0);
  Input input(before.path);
  input.seek(before.range.begin);
  input.stream().ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  return offset - 1 + static_cast<std::uint64_t>(input.stream().gcount());
}

/// Looks further and further back, since a run of combining marks can have any length.
std::uint64_t last_boundary(const std::vector<FilePart>& files, std::uint64_t offset,
                            const Tokenizer& tokenizer) {
  constexpr std::size_t longest_character = 4;
  for (std::uint64_t reach = 256;; reach *= 4) {
    const std::uint64_t begin = offset - std::min(offset, reach);
    std::string text;
    for (const FilePart& part : slice(files, {begin, offset + longest_character})) {
      Input input(part.path);
      input.seek(part.range.begin);
      text += input.read_all(part.least_bytes);
    }
    // The text may start inside a character, whose rest would pass for a boundary.
    const std::size_t found = tokenizer.boundary(text, offset - begin);
    if (begin == 0 || found >= longest_character) return begin + found;
  }
}

}  // namespace shards

std::vector<FilePart> select_parts(const std::vector<std::string>& files, const std::string& shard,
                                   bool by_lines, const Tokenizer& tokenizer) {
  std::uint32_t index = 0;
  std::uint32_t count = 0;
  const char* const end = shard.data() + shard.size();
  const auto [slash, error] = std::from_chars(shard.data(), end, index);
  if (!shard.empty() && (error != std::errc{} || *slash != '/' ||
                         std::from_chars(slash + 1, end, count).ptr != end || index >= count)) {
    throw ConfigError("--shard takes I/N, where I runs from 0 to N - 1");
  }
  std::vector<FilePart> whole;
  std::uint64_t size = 0;
  for (const std::string& path : files) {
    // A missing file is reported before any work, but a pipe can be opened only once.
    const std::optional<std::uint64_t> own =
        path == "-" || fs::is_other(path) ? std::nullopt : Input(path).size();
    if (!own && !shard.empty())
      throw ConfigError("--shard needs the name of a regular file, not a pipe");
    size += whole.emplace_back(FilePart{path, {}, own.value_or(0)}).least_bytes;
  }
  if (shard.empty()) return whole;
  const auto cut = [&](std::uint64_t i) {
    const std::uint64_t even = size / count * i + size % count * i / count;
    if (even == 0 || even == size) return even;
    return by_lines ? shards::next_line_start(whole, even)
                    : shards::last_boundary(whole, even, tokenizer);
  };
  return shards::slice(whole, {cut(index), cut(index + 1)});
}

void for_each_id_run(const std::vector<FilePart>& parts, const Tokenizer& tokenizer,
                     const VisitIds& visit) {
  runebook::StreamEncoder stream = tokenizer.stream();
  std::vector<std::uint64_t> starts;  // Each part starts at this offset of the stream.
  std::uint64_t fed = 0;
  for (const FilePart& part : parts) {
    Input input(part.path);
    starts.push_back(fed);
    try {
      for_each_chunk(input, part.range, [&](std::string_view chunk, std::uint64_t) {
        visit(stream.feed(chunk));
        fed += chunk.size();
      });
      if (&part == &parts.back()) visit(stream.finish());
    } catch (const runebook::TextError& error) {
      // The stream holds the end of a file back, so the fault may be in an earlier one.
      const auto at = static_cast<std::size_t>(
          std::upper_bound(starts.begin(), starts.end(), error.offset()) - starts.begin() - 1);
      const auto refuse = [&] { throw error.shifted(parts[at].range.begin - starts[at]); };
      &parts[at] == &part ? input.naming_errors(refuse)
                          : runebook::naming_file(parts[at].path, refuse);
    }
  }
}

}  // namespace tool
