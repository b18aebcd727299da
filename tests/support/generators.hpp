// A generator as a user would write one.
#pragma once

#include <vector>

#include "runebook/codes/generator.hpp"

namespace support {

/// The id's decimal digits without leading zeros, the highest added first, so the weight varies.
struct Digits {
  [[nodiscard]] std::vector<runebook::Block> blocks() const {
    std::vector<runebook::Block> all(places, runebook::Block::optional(10));
    all[0] = runebook::Block::one_hot(10);
    return all;
  }

  void ones(runebook::Id id, runebook::Ones& row, runebook::Column place = 0) const {
    if (id >= 10) ones(id / 10, row, place + 1);
    row.add(10 * place + id % 10);
  }

  unsigned places = 4;
};

}  // namespace support
