// A vocabulary is a list of tokens that can be searched for the nearest spelling.
#pragma once

#include "runebook/compose/composer.hpp"
#include "runebook/compose/word_list.hpp"

namespace runebook {

/// A vector, array or span of numbers.
template <class T>
concept TokenCounts =
    std::ranges::sized_range<const T> && std::is_arithmetic_v<std::ranges::range_value_t<T>>;

/// Tokens get ids from 0, in the order of their first appearance. Any number of threads may
/// search at once, while none appends.
///
///     const runebook::Vocabulary words{"receive", "recipe", "relieve"};
///     const runebook::Match best = words.nearest("receeve").at(0);
///     const std::string& word = words.int2symbol(best.id);
class Vocabulary {
 public:
  Vocabulary() : Vocabulary(Composer()) {}

  explicit Vocabulary(Composer composer)
      : composer_(std::move(composer)), list_(detail::make_word_list(composer_.coder_)) {}

  Vocabulary(const Vocabulary& other) : composer_(other.composer_), list_(other.list_->clone()) {}
  // The other one is left as an empty vocabulary, which takes memory.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor)
  Vocabulary(Vocabulary&& other) : Vocabulary(other.composer_) { list_.swap(other.list_); }
  Vocabulary& operator=(Vocabulary other) {
    composer_ = std::move(other.composer_);
    list_.swap(other.list_);
    return *this;
  }

  template <Tokens T>
  explicit Vocabulary(const T& tokens, Composer composer = {}) : Vocabulary(std::move(composer)) {
    append(tokens);
  }

  template <Tokens T, TokenCounts C>
  Vocabulary(const T& tokens, const C& counts, Composer composer = {})
      : Vocabulary(std::move(composer)) {
    append(tokens, counts);
  }
  Vocabulary(std::initializer_list<TextView> tokens) : Vocabulary() { append(tokens); }

  [[nodiscard]] const Composer& composer() const& { return composer_; }
  [[nodiscard]] Composer composer() const&& { return composer_; }
  [[nodiscard]] Id size() const { return static_cast<Id>(symbols().size()); }
  [[nodiscard]] Column dimension() const { return composer_.dimension(); }
  /// Returns the tokens as they were given, indexed by id.
  [[nodiscard]] const std::vector<std::string>& symbols() const& { return list_->symbols(); }
  [[nodiscard]] std::vector<std::string> symbols() const&& { return symbols(); }

  /// Returns the id of exactly these characters, or `no_id`.
  [[nodiscard]] Id find(TextView token) const {
    return detail::with_utf8(token, [&](std::string_view bytes) { return list_->find(bytes); });
  }

  [[nodiscard]] Id symbol2int(TextView token) const {
    return detail::with_utf8(token, [&](std::string_view bytes) {
      const Id id = list_->find(bytes);
      if (id == no_id) throw TextError(excerpt(bytes) + " is not in the vocabulary", 0);
      return id;
    });
  }

  [[nodiscard]] const std::string& int2symbol(Id id) const& {
    if (id >= size()) {
      throw RowError(fmt::format("id {} is not in a vocabulary of {} tokens", id, size()), 0);
    }
    return symbols()[id];
  }

  [[nodiscard]] std::string int2symbol(Id id) const&& { return int2symbol(id); }
  /// Returns the sum of the counts that a token was given, or 0.
  [[nodiscard]] double count(Id id) const { return list_->count(id); }

  /// Computes the code of each token, with a row for each id.
  [[nodiscard]] Matrix<float> matrix() const { return composer_.matrix(symbols()); }

  /// Returns the token's id, new or old. No other id or row changes.
  Id append(TextView token, double count = 0) {
    return detail::with_utf8(token, [&](std::string_view bytes) {
      const std::vector<std::string> own = {std::string(bytes)};
      try {
        list_->add(own, {count});
      } catch (const TextError& error) {
        throw error.in_string(std::nullopt);
      }
      return list_->find(own[0]);
    });
  }

  /// Appends the tokens that are new. If one is bad, none is appended.
  template <Tokens T>
  void append(const T& tokens) {
    add_copies(tokens, {});
  }

  /// Appends tokens with how often each occurs, which makes searches prefer the common ones. The
  /// counts of a repeated token add up. They may be fractions, since only their ratios matter.
  template <Tokens T, TokenCounts C>
  void append(const T& tokens, const C& counts) {
    if (std::ranges::size(counts) != std::ranges::size(tokens)) {
      detail::fail<SizeError>("there are {} counts for {} tokens", std::ranges::size(counts),
                              std::ranges::size(tokens));
    }
    add_copies(tokens, std::vector<double>(std::ranges::begin(counts), std::ranges::end(counts)));
  }

  /// Finds the tokens with the highest cosine, weighted by their counts, exactly and best first. A
  /// token in the list finds itself first. Other ties go to the spelling closer to the query's
  /// before case folding, then to the lower id. The empty token resembles nothing else.
  [[nodiscard]] std::vector<Match> nearest(TextView token,
                                           const SearchOptions& options = {}) const {
    const auto only = [&](std::size_t, detail::UseToken use) { detail::with_utf8(token, use); };
    return std::move(list_->nearest(1, only, options)[0]);
  }

  /// Gives the results of `nearest` for each token, much more quickly than a call for each.
  template <Tokens T>
  [[nodiscard]] std::vector<std::vector<Match>> nearest_each(
      const T& tokens, const SearchOptions& options = {}) const {
    return list_->nearest(std::ranges::size(tokens), detail::token_reader(tokens), options);
  }

  /// Finds the nearest tokens to each row, the lower id first on a tie. A row of zeros has none.
  template <class Derived>
  [[nodiscard]] std::vector<std::vector<Match>> decode(const Eigen::MatrixBase<Derived>& vectors,
                                                       const SearchOptions& options = {}) const {
    if (std::cmp_not_equal(vectors.cols(), dimension())) {
      detail::fail<SizeError>("the vectors have {} columns, but a token's code has {}",
                              vectors.cols(), dimension());
    }
    return list_->decode(detail::DenseInput(vectors, dimension()), options);
  }

 private:
  /// The tokens may be views of this list's own strings, which move as it grows.
  template <Tokens T>
  void add_copies(const T& tokens, const std::vector<double>& counts) {
    std::vector<std::string> copies(std::ranges::size(tokens));
    for (std::size_t i = 0; i < copies.size(); ++i) {
      detail::token_reader(tokens)(i, [&](std::string_view token) { copies[i] = token; });
    }
    try {
      list_->add(copies, counts);
    } catch (const TextError& error) {
      // This gives the offset in the code units of the caller's token.
      detail::token_reader(tokens)(error.string().value(), [&](std::string_view) { throw error; });
    }
  }

  Composer composer_;
  std::unique_ptr<detail::WordList> list_;
};

}  // namespace runebook
