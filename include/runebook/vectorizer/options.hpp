// The options of a vectorizer, and what follows from them. None of it needs utf8proc.
#pragma once

#include "runebook/ngrams/ngram_code.hpp"
#include "runebook/tokenizer/unicode_data.hpp"

namespace runebook {

/// `unicode` decomposes as NFKD does and drops the combining marks. `ascii` drops all but ASCII.
enum class StripAccents { none, unicode, ascii };

template <>
inline constexpr Names<3> names_of<StripAccents> = {"none", "unicode", "ascii"};

/// These have the defaults of scikit-learn's `HashingVectorizer`.
struct VectorizerOptions {
  unsigned min_n = 1;
  unsigned max_n = 1;
  std::uint32_t n_features = 1U << 20;
  bool lowercase = true;  ///< Text is put in `nfkc_casefold`, or without this in NFC.
  StripAccents strip_accents = StripAccents::none;
  Invalid invalid = Invalid::error;
  bool binary = false;  ///< Every count becomes 1.
  Norm norm = Norm::l2;
};

namespace detail {

/// Returns the code that docs/classifying.md defines for these options, or throws if there is none.
RUNEBOOK_API NgramCode vectorizer_code(const VectorizerOptions& options);
RUNEBOOK_API std::shared_ptr<const IdReader> vectorizer_reader(const VectorizerOptions& options,
                                                               const UnicodeData& unicode);

struct SavedVectorizer {
  VectorizerOptions options;
  std::string unicode;
};

RUNEBOOK_API std::string vectorizer_text(const SavedVectorizer& saved);
RUNEBOOK_API SavedVectorizer parse_vectorizer(std::string_view text);

}  // namespace detail

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/vectorizer/options-inl.hpp"
#endif
