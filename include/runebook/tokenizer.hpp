// A tokenizer turns real text into a model's input. It is a codebook, a Unicode normalisation and
// batch options, saved as one file, so that training and serving cannot drift apart. It needs
// utf8proc: link runebook::tokenizer.
//
//     const runebook::Tokenizer tokenizer = runebook::Tokenizer::load("model.runebook");
//     const runebook::Batch batch = tokenizer.encode({"Grüße", "안녕"});
//     const auto x = tokenizer.codebook().indices(batch.ids);
#pragma once

#include "runebook/tokenizer/tokenizer.hpp"
