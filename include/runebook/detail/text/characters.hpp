// Reads text as characters, for the layers that count them.
#pragma once

#include "runebook/alphabet.hpp"
#include "runebook/detail/base/function_ref.hpp"
#include "runebook/encode_options.hpp"

namespace runebook::detail {

/// Calls `visit` with each run of ids. `origin` is added to the offsets in errors.
RUNEBOOK_API void read_ids(const Alphabet& alphabet, std::string_view text, Invalid invalid,
                           std::uint64_t origin, FunctionRef<void(std::span<const Id>)> visit);

template <class Visit>
void for_each_character(std::string_view text, const Visit& visit,
                        const Alphabet& alphabet = Alphabet::utf8(4), std::uint64_t origin = 0) {
  read_ids(alphabet, text, Invalid::error, origin, [&](std::span<const Id> ids) {
    for (const Id id : ids) visit(alphabet.character(id));
  });
}

/// Calls `visit` with each character of a corpus. Unless `exact`, it drops a byte order mark and
/// turns CRLF and CR into LF.
template <class Visit>
void for_each_corpus_character(std::string_view text, const Alphabet& alphabet, bool exact,
                               Visit visit) {
  const std::string_view body = exact ? text : utf8::without_byte_order_mark(text);
  bool after_return = false;
  const auto unify_line_ends = [&](char32_t c) {
    const bool is_return = !exact && c == '\r';
    if (!(after_return && c == '\n')) visit(is_return ? U'\n' : c);
    after_return = is_return;
  };
  for_each_character(body, unify_line_ends, alphabet, text.size() - body.size());
}

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/detail/text/characters-inl.hpp"
#endif
