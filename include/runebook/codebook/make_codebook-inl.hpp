#pragma once

#include "runebook/codebook/make_codebook.hpp"
#include "runebook/text/splitter.hpp"

namespace runebook {

namespace detail {

/// `chosen` adds up the widths of the choose parts, whose tables grow with them.
RUNEBOOK_COLD inline Code parse_part(std::string_view part, std::string_view whole,
                                     std::uint64_t& chosen) {
  Splitter halves(part, ':');
  const std::string_view name = halves.next();
  std::vector<std::uint32_t> numbers;
  for (Splitter fields(halves.rest(), ','); halves.more() && fields.more();) {
    if (numbers.size() == limits::weight) {
      fail<ConfigError>("{} has more than the limit of {} numbers", excerpt(part), limits::weight);
    }
    numbers.push_back(
        static_cast<std::uint32_t>(parse_number(fields.next(), whole, limits::block_width)));
  }
  if (name == "coprime") return Code::of<Coprime>(numbers);
  if (name == "choose") {
    check_width(chosen += numbers.empty() ? 0 : numbers[0]);
    return Code::of<Choose>(numbers);
  }
  if (name == "cycle") return Code::of<Cycle>(numbers);
  if (name == "rs") return Code::of<ReedSolomon>(numbers);
  if (name == "segment") return Code::of<Segment>(numbers);
  if (name == "binary") return Code::of<Binary>(numbers);
  if (part == "length") return Code::of<Length>();
  if (part == "utf8bits") return Code::of<Utf8Bits>();
  if (part == "onehot") return Code::of<OneHot>();
  fail<ConfigError>(
      "unknown code {} at offset {} of {}; the codes are segment[:S], coprime:m1,m2,.., "
      "choose:N,k, rs:q,n,k, cycle:s1,s2,.., length, binary:B, utf8bits and onehot",
      excerpt(part), part.data() - whole.data(), excerpt(whole));
}

RUNEBOOK_COLD inline Code parse_parts(std::string_view line) {
  Splitter parts(line, '+');
  std::uint64_t chosen = 0;
  Code code = parse_part(parts.next(), line, chosen);
  // One part too many is enough for the codebook to refuse.
  while (parts.more() && code.size() <= limits::parts) {
    code += parse_part(parts.next(), line, chosen);
  }
  return code;
}

RUNEBOOK_COLD inline Codebook parse_line(std::string_view line) {
  if (line.size() > limits::line_bytes) {
    fail<ConfigError>("the codebook line is longer than the limit of {} bytes", limits::line_bytes);
  }
  line = trim(utf8::without_byte_order_mark(line));
  for (const Preset& preset : presets) {
    if (preset.name == line) line = preset.line;
  }
  const std::size_t slash = line.find('/');
  if (slash == std::string_view::npos &&
      (line.starts_with("utf8:") || line.starts_with("chars:"))) {
    fail<ConfigError>("{} is only an alphabet; append a code, such as /segment", excerpt(line));
  }
  if (slash == std::string_view::npos) {
    fail<ConfigError>(
        "{} is neither a preset, such as coprime-4 or european, nor a line ALPHABET/CODE, such as "
        "{}",
        excerpt(line), default_line);
  }
  const Alphabet alphabet(line.substr(0, slash));
  return {alphabet, parse_parts(line.substr(slash + 1))};
}

/// Keeps a cold call out of the user's function, which would otherwise be optimised for size too.
RUNEBOOK_NOINLINE inline auto apart(auto parse, std::string_view line) { return parse(line); }

}  // namespace detail

RUNEBOOK_API Code parse_code(std::string_view line) {
  return detail::apart(detail::parse_parts, line);
}
RUNEBOOK_API Codebook with_special_tokens(const Codebook& book,
                                          std::span<const std::string> names) {
  if (names.empty()) return book;
  const std::string line = book.line();
  return {book.alphabet().with_special_tokens(names), parse_code(line.substr(line.find('/') + 1))};
}

RUNEBOOK_API Codebook make_codebook(std::string_view line) {
  return detail::apart(detail::parse_line, line);
}

}  // namespace runebook
