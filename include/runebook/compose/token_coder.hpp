// A word configuration, checked and laid out. The machinery of word codes works on this.
#pragma once

#include "runebook/codebook/codebook.hpp"
#include "runebook/compose/field.hpp"
#include "runebook/tokenizer/unicode_data.hpp"

namespace runebook::detail {

struct TokenCoder {
  UnicodeData unicode;
  std::vector<Field> fields;
  Codebook characters;
  Unknown unknown;
  Invisible invisible;
  std::string newer_unicode;  ///< The configuration's version, if it is newer than the data's.
  std::vector<Field::Place> places{};
  Column dimension = 0;
  bool any_marked = false;  ///< Whether any field reads the letters with their diacritics.
  bool any_bare = false;    ///< Whether any field reads them without.
};

/// Checks the fields, and fills in the members that follow from them.
RUNEBOOK_API void lay_out(TokenCoder& coder);

using UseToken = FunctionRef<void(std::string_view)>;
/// Hands the UTF-8 of the token with some index to its second argument.
using TokenAt = FunctionRef<void(std::size_t, UseToken)>;

RUNEBOOK_API void write_tokens(const TokenCoder& coder, std::size_t count, TokenAt token_at,
                               const RowBuffer<float>& rows);

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/compose/token_coder-inl.hpp"
#endif
