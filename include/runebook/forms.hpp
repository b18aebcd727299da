// Encodes and decodes arrays whose form and element type are chosen at run time, as they are by a
// command line, a file's header, or a binding for another language.
//
//     std::vector<std::byte> memory(rows * columns_of(book, form) * size_of(type));
//     const ArrayView array{memory.data(), type, rows, columns_of(book, form)};
//     encode_into(book, text, form, array);
//     const std::vector<Id> ids = decode_ids(book, form, array);
#pragma once

#include "runebook/codebook/forms.hpp"
