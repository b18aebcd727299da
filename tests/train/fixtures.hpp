// Small corpora whose statistics are known.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "runebook/train.hpp"
#include "support/catch.hpp"
#include "support/samples.hpp"

namespace fixtures {

using namespace runebook;
using namespace runebook::train;
using detail::Activations, detail::Adam, detail::Backpropagation, detail::Examples, detail::Grid,
    detail::Network, detail::Shape, detail::Symbols, detail::symbols_for;
using detail::make_model, detail::network_of, detail::symbols_of;
using support::Approx;
using support::says;

inline constexpr std::array every_output = {Output::softmax, Output::multi_softmax,
                                            Output::sigmoid};

inline Counts counts_of(std::string_view text) { return count_pairs(text).training; }

/// A Markov chain over characters of every UTF-8 length, each with three likely followers.
inline const Counts& chain() {
  static const Counts counts = [] {
    constexpr std::u32string_view letters = U"\n abcdefghijéжя€世界😀😎";
    constexpr std::array<double, 3> odds = {0.66, 0.24, 0.10};
    Random random(1);
    std::string text;
    for (std::size_t i = 0, at = 0; i < 6000; ++i) {
      at = (at * 7 + 1 + 4 * random.pick(odds)) % letters.size();
      utf8::append(text, letters[at]);
    }
    return counts_of(text);
  }();
  return counts;
}

inline double excess(const Model& model, const Counts& counts = chain()) {
  return evaluate(model, counts).loss - counts.optimum();
}

inline Model trained(std::string_view line, const BigramOptions& options = {},
                     const Counts& counts = chain()) {
  return train_bigram(make_codebook(line), counts, options);
}

}  // namespace fixtures
