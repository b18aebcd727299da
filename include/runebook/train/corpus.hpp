// Counts the pairs of neighbouring characters in a text.
//
//     const train::Counts counts = train::count_pairs(text).training;
#pragma once

#include <unordered_map>

#include "runebook/base/numeric.hpp"
#include "runebook/text/characters.hpp"
#include "runebook/train/counts.hpp"
#include "runebook/train/limits.hpp"
#include "runebook/train/options.hpp"

namespace runebook::train {

struct CorpusOptions {
  /// The share of the pairs, at the end of the text, that is kept out of training.
  double held_out = 0;
  /// By default a leading byte order mark is dropped, and CRLF and CR count as LF, so that how a
  /// file was saved changes nothing. A NUL is refused, since it means that the text is
  /// not UTF-8. With this, all of them are characters like any other.
  bool exact = false;
};

/// Both parts list the characters of the whole text, so that the held-out loss is finite.
struct Corpus {
  Counts training;
  Counts held_out;
};

/// Counts the pairs of neighbouring characters. One outside `alphabet` is a TextError.
inline Corpus count_pairs(TextView text, const Alphabet& alphabet = Alphabet::utf8(4),
                          const CorpusOptions& options = {}) {
  if (!detail::is_within(options.held_out, 0, 1) || options.held_out == 1) {
    detail::fail<ConfigError>("the held-out share must be at least 0 and below 1, not {}",
                              options.held_out);
  }
  std::vector<bool> seen(utf8::last_character + 1);
  std::u32string characters;
  std::uint64_t length = 0;
  detail::for_each_corpus_character(text, alphabet, options.exact, [&](char32_t c) {
    ++length;
    if (seen[c]) return;
    seen[c] = true;
    characters += c;
    if (characters.size() > limits::characters) {
      detail::fail<TrainingError>("the corpus has more than the limit of {} distinct characters",
                                  limits::characters);
    }
  });
  if (seen[0] && !options.exact) {
    std::size_t offset = 0;
    while (text.unit(offset) != 0) ++offset;
    throw TextError(
        "a NUL byte, as in UTF-16; save the text as UTF-8, or keep its NULs with the option exact "
        "(--exact)",
        {offset, text.is_utf8()});
  }
  if (length < 2) {
    detail::fail<TrainingError>("a corpus needs at least two characters, and this has {}", length);
  }
  const std::uint64_t pairs = length - 1;
  const auto held =
      static_cast<std::uint64_t>(std::round(options.held_out * static_cast<double>(pairs)));
  if (options.held_out > 0 && (held == 0 || held >= pairs)) {
    detail::fail<TrainingError>("the corpus is too short to hold out {} of its {} pairs",
                                options.held_out, pairs);
  }

  std::unordered_map<std::uint64_t, std::uint64_t> training;
  std::unordered_map<std::uint64_t, std::uint64_t> held_out;
  std::uint64_t last_two = 0;
  std::uint64_t place = 0;
  detail::for_each_corpus_character(text, alphabet, options.exact, [&](char32_t c) {
    last_two = last_two << 32 | c;
    if (place > 0) ++(place <= pairs - held ? training : held_out)[last_two];
    ++place;
  });

  std::sort(characters.begin(), characters.end());
  const auto symbol = [&](std::uint64_t c) {
    return static_cast<Symbol>(std::lower_bound(characters.begin(), characters.end(), c) -
                               characters.begin());
  };
  const auto counts = [&](const auto& tally) {
    std::vector<Transition> transitions;
    transitions.reserve(tally.size());
    for (const auto& [two, count] : tally) {
      transitions.push_back({symbol(two >> 32), symbol(two & 0xFFFFFFFF), count});
    }
    return Counts(characters, std::move(transitions));
  };
  return {counts(training), counts(held_out)};
}

}  // namespace runebook::train
