// A chain predicts a character one block at a time, each given the blocks before it. A few hundred
// outputs then give an exact distribution over the whole alphabet.
//
//     const runebook::Chain chain(runebook::make_codebook("segment-4"));
//     const std::vector<Id> drawn = runebook::sample(chain, model, rows, random);
#pragma once

#include "runebook/chain/chain.hpp"
#include "runebook/heads/heads.hpp"
