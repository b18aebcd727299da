// The small steps of reading a codebook line.
#pragma once

#include <charconv>
#include <system_error>

#include "runebook/base/error.hpp"
#include "runebook/text/printable.hpp"

namespace runebook::detail {

/// Hands out the pieces between separators, empty ones too.
class Splitter {
 public:
  Splitter(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  [[nodiscard]] bool more() const { return more_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view next() {
    const std::size_t end = rest_.find(separator_);
    const std::string_view field = rest_.substr(0, end);
    more_ = end != std::string_view::npos;
    rest_.remove_prefix(more_ ? end + 1 : rest_.size());
    return field;
  }

 private:
  std::string_view rest_;
  char separator_;
  bool more_ = true;
};

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(blank) + 1 - first);
}

/// Calls `visit(line, number)` for each trimmed line of a saved file, but for blank lines and
/// comments. LF, CRLF and CR each end a line.
template <class Visit>
void for_each_content_line(std::string_view text, const Visit& visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trim(text.substr(0, end));
    if (line.find('\0') != std::string_view::npos) {
      fail<ConfigError>("line {} has a NUL byte, as in UTF-16; save the file as UTF-8", number);
    }
    if (!line.empty() && !line.starts_with('#')) visit(line, number);
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));
  }
}

/// Reads `field`, which is a part of `whole`, as a number no larger than `most`.
RUNEBOOK_COLD inline std::uint64_t parse_number(std::string_view field, std::string_view whole,
                                                std::uint64_t most, int base = 10) {
  std::uint64_t value = 0;
  const char* end = field.data() + field.size();
  const auto [stop, error] = std::from_chars(field.data(), end, value, base);
  const auto offset = field.data() - whole.data();
  if (error == std::errc::invalid_argument || stop != end) {
    fail<ConfigError>("expected a {} number at offset {} of {}, found {}",
                      base == 16 ? "hexadecimal" : "decimal", offset, excerpt(whole),
                      excerpt(field));
  }
  if (error != std::errc{} || value > most) {
    fail<ConfigError>(base == 16 ? "{} at offset {} of {} is past the limit of {:X}"
                                 : "{} at offset {} of {} is past the limit of {}",
                      excerpt(field), offset, excerpt(whole), most);
  }
  return value;
}

}  // namespace runebook::detail
