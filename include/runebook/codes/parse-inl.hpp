#pragma once

#include "runebook/codes/parse.hpp"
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
  if (name == "coprime") return Coprime{numbers};
  if (name == "choose") {
    check_width(chosen += numbers.empty() ? 0 : numbers[0]);
    return Choose{numbers};
  }
  if (name == "cycle") return Cycle{numbers};
  if (name == "rs") return ReedSolomon{numbers};
  if (name == "segment") return Segment{numbers};
  if (name == "binary") return Binary{numbers};
  if (part == "length") return Length{};
  if (part == "utf8bits") return Utf8Bits{};
  if (part == "onehot") return OneHot{};
  fail<ConfigError>(
      "unknown code {} at offset {} of {}; the codes are segment[:S], coprime:m1,m2,.., "
      "choose:N,k, rs:q,n,k, cycle:s1,s2,.., length, binary:B, utf8bits and onehot",
      excerpt(part), part.data() - whole.data(), excerpt(whole));
}

}  // namespace detail

RUNEBOOK_API Code parse_code(std::string_view line) {
  detail::Splitter parts(line, '+');
  std::uint64_t chosen = 0;
  Code code = detail::parse_part(parts.next(), line, chosen);
  // One part too many is enough for the codebook to refuse.
  while (parts.more() && code.parts().size() <= limits::parts) {
    code += detail::parse_part(parts.next(), line, chosen);
  }
  return code;
}

}  // namespace runebook
