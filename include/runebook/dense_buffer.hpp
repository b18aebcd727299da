// Dense rows in memory that the library owns. It remembers where its ones are, so a new text clears
// only those and not every cell.
//
//     runebook::DenseBuffer<float> buffer(book, 4096);
//     for (const std::string& text : texts) consume(buffer.encode(text));
#pragma once

#include "runebook/codebook/dense_buffer.hpp"
