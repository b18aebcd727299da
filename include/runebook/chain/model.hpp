// Puts any model of a chain behind one interface, so that the searches are compiled once.
#pragma once

#include "runebook/base/function_ref.hpp"
#include "runebook/chain/prefixes.hpp"
#include "runebook/decode/input_rows.hpp"

namespace runebook::detail {

using ReadLogits = FunctionRef<void(const Cells&)>;
/// Runs a model, and hands its logits to the second argument.
using AskModel = FunctionRef<void(const Prefixes&, ReadLogits)>;

template <ChainModel Model>
auto asking(Model& model) {
  return [&model](const Prefixes& prefixes, ReadLogits read) {
    const auto& logits = model(prefixes);
    read(DenseCells(logits, prefixes.width));
  };
}

}  // namespace runebook::detail
