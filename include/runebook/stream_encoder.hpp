// Encodes a text that arrives in chunks.
//
//     runebook::StreamEncoder stream(book);
//     for (std::string_view chunk : chunks) consume(stream.feed(chunk));
#pragma once

#include "runebook/batch/stream_encoder.hpp"
