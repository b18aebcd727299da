// Reads text as characters, for the layers that count them.
#pragma once

#include "runebook/base/function_ref.hpp"
#include "runebook/text/alphabet.hpp"
#include "runebook/text/encode_options.hpp"
#include "runebook/text/text_view.hpp"

namespace runebook::detail {

/// Calls `visit` with each run of the ids of the text from `begin` on.
RUNEBOOK_API void read_ids(const Alphabet& alphabet, TextView text, Invalid invalid,
                           std::size_t begin, FunctionRef<void(std::span<const Id>)> visit);

template <class Visit>
void for_each_character(TextView text, const Visit& visit,
                        const Alphabet& alphabet = Alphabet::utf8(4), std::size_t begin = 0) {
  read_ids(alphabet, text, Invalid::error, begin, [&](std::span<const Id> ids) {
    for (const Id id : ids) visit(alphabet.character(id));
  });
}

/// Returns `use(bytes)` for the text in UTF-8. The offset of a TextError still refers to `text`.
template <class Use>
auto with_utf8(TextView text, const Use& use) {
  if (text.is_utf8()) return use(text.bytes());
  std::string bytes;
  for_each_character(text, [&](char32_t c) { utf8::append(bytes, c); });
  try {
    return use(std::string_view(bytes));
  } catch (const TextError& error) {
    std::size_t offset = 0;
    for (std::size_t at = 0; at < error.offset(); offset += text.decode(offset).length)
      at += utf8::length(text.decode(offset).character);
    throw TextError(error.cause(), {offset, false});
  }
}

/// Calls `visit` with each character of a corpus. Unless `exact`, it drops a byte order mark and
/// turns CRLF and CR into LF.
template <class Visit>
void for_each_corpus_character(TextView text, const Alphabet& alphabet, bool exact, Visit visit) {
  bool after_return = false;
  const auto unify_line_ends = [&](char32_t c) {
    const bool is_return = !exact && c == '\r';
    if (!(after_return && c == '\n')) visit(is_return ? U'\n' : c);
    after_return = is_return;
  };
  for_each_character(text, unify_line_ends, alphabet, exact ? 0 : text.byte_order_mark_size());
}

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/text/characters-inl.hpp"
#endif
