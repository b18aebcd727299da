#pragma once

#include "runebook/base/interrupt.hpp"
#include "runebook/text/id_reader.hpp"
#include "runebook/text/text_reader.hpp"

namespace runebook::detail {

RUNEBOOK_API Id* room_for_block(std::size_t units, std::vector<Id>& out, std::size_t at) {
  const std::size_t needed = at + std::min(units, block_ids) + window_units;
  if (out.size() < needed) out.resize(needed);
  return &out[at];
}

std::size_t IdReader::read(const TextView& text, std::vector<Id>& out, std::size_t at,
                           std::size_t wanted) const {
  TextReader reader(alphabet_, text, options_);
  std::size_t count = 0;
  std::size_t blocks = 0;
  do {
    if (++blocks % 16 == 2) check_interrupt();
    count += reader.read(room_for_block(text.size(), out, at + count));
  } while (!reader.done() && count <= wanted);
  return reader.done() ? count : count + reader.count();
}

}  // namespace runebook::detail
