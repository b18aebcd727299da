// What a text embedding consists of, apart from its weights.
#pragma once

#include <variant>

#include "runebook/codebook/codebook.hpp"
#include "runebook/ngrams/ngram_code.hpp"

namespace runebook {

using EmbeddingCode = std::variant<NgramCode, Codebook>;

/// How much the orders of an n-gram code count in a vector. With `halved`, order n counts
/// 2^(1 - n), so that training moves the weights of rare, long n-grams more slowly.
enum class OrderWeights { halved, equal };

}  // namespace runebook
