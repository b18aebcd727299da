// The core of runebook: codebooks, their outputs and their decoders. It needs Eigen and fmt.
//
//     const auto book = runebook::make_codebook("utf8:4/coprime:23,31,37,43");
//     const runebook::Matrix<float> x = book.dense<float>("Grüße, 世界");
//     const std::string text = book.decode(x);
//
// Everything else has a header of its own, so that a program compiles only what it uses.
// docs/api.md lists them. The headers under detail/ are not for users.
#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/codebook/make_codebook.hpp"
