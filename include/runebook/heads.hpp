// Activations, training targets and sampling for an output layer that is as wide as the code.
//
//     const Matrix<std::int64_t> labels = runebook::targets(book, text);
//     const std::vector<Id> drawn = runebook::sample(book, Logits{output}, random);
#pragma once

#include "runebook/heads/heads.hpp"
