// The core of runebook: codebooks, their outputs and their decoders. Needs Eigen and fmt.
//
//     const auto book = runebook::make_codebook("utf8:4/coprime:23,31,37,43");
//     const runebook::Matrix<float> x = book.dense<float>("Grüße, 世界");
//     const std::string text = book.decode(x);
#pragma once

#include "runebook/analysis/plan.hpp"
#include "runebook/batch.hpp"
#include "runebook/code_words.hpp"
#include "runebook/codebook.hpp"
#include "runebook/embedding.hpp"
#include "runebook/heads.hpp"
#include "runebook/io/npy.hpp"
#include "runebook/io/settings.hpp"
#include "runebook/make_codebook.hpp"
#include "runebook/masking.hpp"
#include "runebook/stream_encoder.hpp"
#include "runebook/text/character_counts.hpp"
