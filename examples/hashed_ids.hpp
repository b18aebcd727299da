// A user-defined generator in the style of CANINE (Clark et al., 2022): each of several hash
// functions puts an id in one of many buckets. Unlike a code, it only makes collisions unlikely.
//
//     const runebook::Codebook book{runebook::Alphabet::utf8(4), example::HashedIds{}};
#pragma once

#include <cstdint>
#include <vector>

#include "runebook/codes/generator.hpp"
#include "runebook/random.hpp"

namespace example {

struct HashedIds {
  std::uint32_t hashes = 8;
  runebook::Column buckets = 16384;

  [[nodiscard]] std::vector<runebook::Block> blocks() const {
    return {hashes, runebook::Block::one_hot(buckets)};
  }

  void ones(runebook::Id id, runebook::Ones& row) const {
    runebook::Random random(id);
    for (std::uint32_t hash = 0; hash < hashes; ++hash) {
      row.add(hash * buckets + static_cast<runebook::Column>(random.below(buckets)));
    }
  }
};

}  // namespace example
