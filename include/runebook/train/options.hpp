// The choices that the bigram model and the autoencoder share, and the error that they throw.
//
//     const train::BigramOptions options{.output = train::Output::sigmoid};
#pragma once

#include "runebook/base/error.hpp"
#include "runebook/base/names.hpp"

namespace runebook::train {

/// A symbol is an index into a list of ids or characters.
using Symbol = std::uint32_t;

/// The output layer. The numbers are those of the model file.
enum class Output : std::uint32_t {
  softmax = 0,        ///< A column for each symbol.
  multi_softmax = 1,  ///< As wide as the code, with `Head::softmax`.
  sigmoid = 2,        ///< As wide as the code, with `Head::sigmoid`.
  chain = 3           ///< A softmax for each step of a `Chain`, given the steps before it.
};

enum class Init { uniform, zeros, ones, constant };

struct Weights {
  Init init = Init::uniform;
  double constant = 0.5;      ///< For `Init::constant`.
  bool non_negative = false;  ///< No weight or bias is ever below zero.
};

/// Called after each step with the steps done, the steps planned, and the head's own loss.
using OnStep = std::function<void(std::uint64_t done, std::uint64_t planned, double loss)>;

/// A corpus that cannot be learned from, or a loss that diverges.
class TrainingError : public Error {
 public:
  using Error::Error;
};

}  // namespace runebook::train

template <>
inline constexpr runebook::Names<4> runebook::names_of<runebook::train::Output> = {
    "softmax", "multi-softmax", "sigmoid", "chain"};

template <>
inline constexpr runebook::Names<4> runebook::names_of<runebook::train::Init> = {
    "uniform", "zeros", "ones", "constant"};
