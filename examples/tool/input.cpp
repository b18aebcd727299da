#include "tool/input.hpp"

namespace tool {
namespace input {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  std::string_view advice;
};

constexpr std::string_view wide = "UTF-16 or UTF-32; save it as UTF-8";
constexpr std::array<Signature, 11> signatures = {{
    {"\x1F\x8B", "compressed with gzip; pipe it through zcat"},
    {"\x28\xB5\x2F\xFD", "compressed with Zstandard; pipe it through zstdcat"},
    {"\xFD\x37zXZ", "compressed with xz; pipe it through xzcat"},
    {"BZh9", "compressed with bzip2; pipe it through bzcat"},
    {"PK\3\4", "a zip archive, such as .npz or .xlsx; unpack or export it"},
    {"PAR1", "Parquet; export its text as JSON Lines"},
    {"ARROW1", "Arrow; export its text as JSON Lines"},
    {"%PDF-", "PDF; extract its text"},
    {"\xFF\xFE", wide},
    {"\xFE\xFF", wide},
    {"\0\0\xFE\xFF"sv, wide},
}};

Descriptor open(const fs::path& path) {
  Descriptor file = path == "-" ? Descriptor::copy_of(STDIN_FILENO) : Descriptor(path, O_RDONLY);
  if (!file) runebook::fail_on_file("read", path);
  if (path != "-" && fs::is_directory(path)) runebook::fail_on_file("read", path, EISDIR);
  return file;
}

}  // namespace input

Input::Input(const fs::path& path)
    : FileBuffer(input::open(path), path == "-" ? "standard input" : path) {
  stream_.exceptions(std::ios::badbit);
  if (path != "-" && fs::is_regular_file(path)) size_ = fs::file_size(path);
}

Input::int_type Input::underflow() {
  const int_type first = FileBuffer::underflow();
  if (start_.size() < 8) start_ += std::string_view(gptr(), egptr()).substr(0, 8);
  return first;
}

std::string_view Input::next_chunk(std::uint64_t most) {
  if (most == 0 || sgetc() == traits_type::eof()) return {};
  const std::string_view chunk = std::string_view(gptr(), egptr()).substr(0, most);
  gbump(static_cast<int>(chunk.size()));
  return chunk;
}

std::string Input::read_all(std::uint64_t most) {
  std::string bytes;
  bytes.reserve(std::min(size_.value_or(0), most));
  for (std::string_view chunk; !(chunk = next_chunk(most - bytes.size())).empty();) bytes += chunk;
  return bytes;
}

std::string Input::explain(std::string_view message) const {
  for (const auto& [start, advice] : input::signatures) {
    if (!start_.starts_with(start)) continue;
    return fmt::format("{}: {}. The file is {}", name().string(), message, advice);
  }
  return fmt::format("{}: {}", name().string(), message);
}

}  // namespace tool
