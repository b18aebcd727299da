// Hides characters for masked-language-model training.
//
//     const std::vector<std::int64_t> labels = runebook::mask_characters(batch, 0.15, seed);
#pragma once

#include "runebook/batch/masking.hpp"
#include "runebook/heads/heads.hpp"
