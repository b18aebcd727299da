// The first layer of a network, code x W, without forming the code matrix.
//
//     const runebook::Matrix<float> y = runebook::embed(book, text, weights);
//     const runebook::Matrix<float> dw = runebook::embedding_gradient(book, text, dy);
#pragma once

#include "runebook/embedding/embedding.hpp"
