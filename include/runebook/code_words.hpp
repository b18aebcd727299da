// Tells whether binary rows are code words, and how far they are from one.
//
//     const bool valid = check_rows(book, rows)[0].verdict == runebook::Verdict::code_word;
#pragma once

#include "runebook/codebook/code_words.hpp"
