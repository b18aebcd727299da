// An output layer that predicts any character of an alphabet from a model's hidden state. It runs
// the weights that `runebook.torch.ChainHead` trains.
//
//     const runebook::ChainHead head = runebook::ChainHead::load("model.head");
//     const std::vector<Id> next = head.sample(states, random, {.top_p = 0.9});
#pragma once

#include "runebook/chain.hpp"
#include "runebook/chain/head.hpp"
#include "runebook/io/files.hpp"
#include "runebook/runebook.hpp"
