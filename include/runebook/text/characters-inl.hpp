#pragma once

#include "runebook/text/characters.hpp"
#include "runebook/text/text_reader.hpp"

namespace runebook::detail {

RUNEBOOK_API void read_ids(const Alphabet& alphabet, TextView text, Invalid invalid,
                           std::size_t begin, FunctionRef<void(std::span<const Id>)> visit) {
  IdBlock ids;
  for (TextReader reader(alphabet, text, {invalid}, begin); !reader.done();)
    visit({ids.data(), reader.read(ids.data())});
}

}  // namespace runebook::detail
