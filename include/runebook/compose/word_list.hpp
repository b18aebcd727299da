// The interface behind a vocabulary, which keeps its index out of the programs that use one.
#pragma once

#include "runebook/compose/search.hpp"
#include "runebook/compose/token_coder.hpp"

namespace runebook::detail {

/// `Vocabulary` describes what each member does.
class WordList {
 public:
  using Matches = std::vector<std::vector<Match>>;

  virtual ~WordList() = default;
  [[nodiscard]] virtual std::unique_ptr<WordList> clone() const = 0;

  [[nodiscard]] virtual const std::vector<std::string>& symbols() const = 0;
  [[nodiscard]] virtual Id find(std::string_view token) const = 0;
  [[nodiscard]] virtual double count(Id id) const = 0;
  virtual void add(const std::vector<std::string>& tokens, const std::vector<double>& counts) = 0;
  [[nodiscard]] virtual Matches nearest(std::size_t count, TokenAt token_at,
                                        const SearchOptions& options) const = 0;
  [[nodiscard]] virtual Matches decode(const InputRows& vectors,
                                       const SearchOptions& options) const = 0;
};

RUNEBOOK_API std::unique_ptr<WordList> make_word_list(const TokenCoder& coder);

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/compose/word_list-inl.hpp"
#endif
