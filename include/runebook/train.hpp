// A small trainer that tests the codes: bigram models, sampling and an autoencoder. It sits on top
// of the core, which never includes it.
//
//     namespace train = runebook::train;
//     const train::Counts counts = train::count_pairs(text).training;
//     const train::Model model = train::train_bigram(runebook::make_codebook("coprime-4"), counts);
//     const double excess = train::evaluate(model, counts).loss - counts.optimum();
#pragma once

#include "runebook/runebook.hpp"
#include "runebook/train/autoencoder.hpp"
#include "runebook/train/bigram.hpp"
#include "runebook/train/corpus.hpp"
#include "runebook/train/csv.hpp"
#include "runebook/train/heat_map.hpp"
#include "runebook/train/model_file.hpp"
#include "runebook/train/sampler.hpp"
