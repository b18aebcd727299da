// The options that every encoder takes as its last argument.
//
//     const auto x = book.dense(text, {.invalid = runebook::Invalid::replace, .threads = 0});
#pragma once

#include "runebook/names.hpp"

namespace runebook {

/// Ill-formed UTF-8 is an error, or each maximal subpart becomes U+FFFD (UNK if that has no id).
enum class Invalid { error, replace };
/// A character outside the alphabet is an error, or becomes UNK.
enum class Unknown { error, unk };

template <>
inline constexpr Names<2> names_of<Invalid> = {"error", "replace"};
template <>
inline constexpr Names<2> names_of<Unknown> = {"error", "unk"};

struct EncodeOptions {
  Invalid invalid = Invalid::error;
  Unknown unknown = Unknown::error;
  /// Makes the `_into` forms set the buffer's unused rows to PAD, so that no earlier text remains.
  bool pad = false;
  /// The most threads to use, or 0 for every core. The result never depends on it.
  unsigned threads = 1;
};

}  // namespace runebook
