// The options that every encoder takes as its last argument.
//
//     const auto x = book.dense(text, {.invalid = runebook::Invalid::replace, .threads = 0});
#pragma once

#include "runebook/base/error.hpp"
#include "runebook/base/names.hpp"

namespace runebook {

/// Ill-formed text is an error, or each maximal subpart becomes U+FFFD (UNK if that has no id).
enum class Invalid { error, replace };
/// A character outside the alphabet is an error, or becomes UNK.
enum class Unknown { error, unk };

/// The Unicode normal form that a `Tokenizer` puts text in. The last also folds letter case.
enum class Normalization { none, nfc, nfkc, nfkc_casefold };

template <>
inline constexpr Names<4> names_of<Normalization> = {"none", "nfc", "nfkc", "nfkc-casefold"};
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
  /// Only a `Tokenizer` normalises. Anything else refuses text if saved settings ask for that.
  Normalization normalization = Normalization::none;
};

namespace detail {

inline void require_exact(const EncodeOptions& options) {
  if (options.normalization == Normalization::none) return;
  fail<ConfigError>("the settings ask for the normalisation {}, which takes a Tokenizer",
                    name_of(options.normalization));
}

}  // namespace detail

}  // namespace runebook
