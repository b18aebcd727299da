// Encodes many strings as one padded array of ids, and decodes a model's output for them.
//
//     const Batch batch = encode_batch(book, texts, {.stx = true, .etx = true});
//     const Matrix<float> x = book.dense<float>(batch.ids);  // size() * width rows
//     const std::vector<std::string> back = decode_batch(book, x, batch);
#pragma once

#include "runebook/batch/batch.hpp"
