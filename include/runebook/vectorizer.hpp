// One sparse row of character n-grams for each text, as a linear classifier takes it.
//
//     const auto vectorizer = runebook::NgramVectorizer::load("vectorizer.runebook");
//     const runebook::SparseMatrix<double> x = vectorizer.transform(texts);
#pragma once

#include "runebook/tokenizer.hpp"
#include "runebook/vectorizer/vectorizer.hpp"
