// The core of runebook: codebooks, their outputs and their decoders. Needs Eigen and fmt.
//
//     const auto book = runebook::make_codebook("utf8:4/coprime:23,31,37,43");
//     const runebook::Matrix<float> x = book.dense<float>("Grüße, 世界");
//     const std::string text = book.decode(x);
//
// What is built on the core has a header of its own, so that a program compiles only what it uses:
// batch.hpp, masking.hpp, stream_encoder.hpp, embedding.hpp, heads.hpp, code_words.hpp,
// text/character_counts.hpp, analysis/plan.hpp, io/npy.hpp, io/settings.hpp, train.hpp,
// compose.hpp.
#pragma once

#include "runebook/codebook.hpp"
#include "runebook/make_codebook.hpp"
