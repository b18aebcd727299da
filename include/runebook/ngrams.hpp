// The n-gram code gives each character a sparse row that also tells which characters came before
// it.
//
//     const runebook::NgramCode code({.n = 3, .rows = 8192});
//     const runebook::SparseMatrix<float> x = code.sparse("Grüße");
#pragma once

#include "runebook/ngrams/ngram_code.hpp"
#include "runebook/runebook.hpp"
