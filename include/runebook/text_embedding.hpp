// The first layer of a model, from ids to a vector for each character, word or text.
//
//     const auto layer = runebook::TextEmbedding::load("model.safetensors", "embedding");
//     const runebook::Matrix<float> vectors = layer(tokenizer.encode(texts));
#pragma once

#include "runebook/ngrams.hpp"
#include "runebook/text_embedding/layer.hpp"
