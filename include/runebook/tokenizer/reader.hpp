// The entry points of reading text in a normal form.
#pragma once

#include "runebook/text/id_reader.hpp"
#include "runebook/tokenizer/unicode_data.hpp"

namespace runebook::detail {

/// Returns a reader for the normal form that the options name.
RUNEBOOK_API std::shared_ptr<const IdReader> make_reader(const Alphabet& alphabet,
                                                         const EncodeOptions& options,
                                                         const UnicodeData& unicode);

/// Returns all the ids of a text, which up to `threads` threads read in pieces.
RUNEBOOK_API std::vector<Id> read_whole(const IdReader& reader, TextView text, unsigned threads);

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/tokenizer/reader-inl.hpp"
#endif
