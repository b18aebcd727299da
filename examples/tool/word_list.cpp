#include "tool/word_list.hpp"

#include <utf8proc.h>

#include "runebook/compose.hpp"
#include "tool/records.hpp"

namespace tool {
namespace word_list {

/// Spaces of every width, and the byte order marks that joining files leaves at a line's start.
bool is_blank(char32_t c) {
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  return c == 0x85 || c == 0x200B || c == 0xFEFF ||
         *utf8proc_category_string(static_cast<utf8proc_int32_t>(c)) == 'Z';
}

/// These are well-formed UTF-8, but mean that the file would be misread as a whole.
void check(const Entry& entry) {
  if (const std::size_t at = entry.token.find('\0'); at != std::string::npos) {
    entry.refuse("a NUL byte, as in UTF-16; save the file as UTF-8", at);
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> line_ends = {
      {{"\r", "a carriage return"},
       {"\xC2\x85", "the line end U+0085"},
       {"\xE2\x80\xA8", "the line end U+2028"},
       {"\xE2\x80\xA9", "the line end U+2029"}}};
  for (const auto& [bytes, name] : line_ends) {
    if (const std::size_t at = entry.token.find(bytes); at != std::string::npos) {
      entry.refuse(fmt::format("{} inside a line; end lines with LF or CRLF", name), at);
    }
  }
}

}  // namespace word_list

void Entry::trim() {
  std::size_t first = token.size();
  std::size_t last = 0;
  for (std::size_t at = 0; at < token.size();) {
    const auto next = runebook::utf8::decode(std::string_view(token).substr(at));
    if (!word_list::is_blank(next.character)) {
      first = std::min(first, at);
      last = at + next.length;
    }
    at += next.length;
  }
  is_indented = token.starts_with(' ');
  token.erase(last).erase(0, first);
  offset += first;
}

void Entry::refuse(const std::string& cause, std::uint64_t at) const {
  throw FileError(fmt::format("line {}, byte offset {}: {}", line, offset + at, cause));
}

void for_each_entry(Input& input, const std::function<void(Entry)>& visit) {
  Entry entry;
  for_each_line_piece(input, {}, [&](const LinePiece& piece) {
    if (piece.is_first) entry = {{}, piece.line, piece.offset};
    entry.token += piece.text;
    const bool too_long = entry.token.size() > runebook::limits::token_bytes;
    if (!piece.is_last && !too_long) return;
    entry.trim();
    word_list::check(entry);
    if (too_long) {
      entry.refuse(fmt::format("the line is longer than the limit of {} bytes for a token",
                               runebook::limits::token_bytes));
    }
    visit(std::move(entry));
  });
}

void naming_entries(const std::vector<Entry>& entries, const std::function<void()>& use) try {
  use();
} catch (const runebook::TextError& error) {
  entries.at(error.string().value()).refuse(error.cause(), error.offset());
}

}  // namespace tool
