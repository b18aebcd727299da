// A composer turns a token into a vector of a fixed width.
#pragma once

#include "runebook/compose/token_coder.hpp"
#include "runebook/compose/word_config.hpp"

namespace runebook {

/// A vector, array or span of strings.
template <class T>
concept Tokens = std::ranges::random_access_range<const T> && std::ranges::sized_range<const T> &&
    TextLike<std::ranges::range_value_t<T>>;

namespace detail {

/// Returns a `TokenAt` for `tokens`, which names the token in a TextError.
template <Tokens T>
auto token_reader(const T& tokens) {
  return [&tokens](std::size_t index, UseToken use) {
    try {
      with_utf8(std::ranges::begin(tokens)[static_cast<std::ptrdiff_t>(index)], use);
    } catch (const TextError& error) {
      throw error.in_string(index);
    }
  };
}

}  // namespace detail

/// Builds the code of any token from the codes of its characters. Immutable, and safe to share
/// between threads.
///
///     const runebook::Composer composer({.fields = runebook::parse_fields("bare-sum+order:4")});
///     const Eigen::RowVectorXf x = composer.vector("Élan");
class Composer {
 public:
  using Place = Field::Place;

  Composer() : Composer(WordConfig{}) {}

  explicit Composer(WordConfig config)
      : config_(std::move(config)), coder_{detail::linked_unicode(),
                                           config_.fields,
                                           config_.characters,
                                           config_.unknown,
                                           config_.invisible,
                                           config_.needs_newer_unicode() ? config_.unicode : ""} {
    detail::lay_out(coder_);
  }

  [[nodiscard]] const WordConfig& config() const& { return config_; }
  [[nodiscard]] WordConfig config() const&& { return config_; }
  [[nodiscard]] Column dimension() const { return coder_.dimension; }
  /// Returns where each of `config().fields` lies.
  [[nodiscard]] const std::vector<Place>& places() const& { return coder_.places; }
  [[nodiscard]] std::vector<Place> places() const&& { return coder_.places; }

  [[nodiscard]] Eigen::RowVectorXf vector(TextView token) const {
    Eigen::RowVectorXf row(coder_.dimension);
    const auto only = [&](std::size_t, detail::UseToken use) { detail::with_utf8(token, use); };
    detail::write_tokens(coder_, 1, only, detail::rows_of(row, dimension()));
    return row;
  }

  /// Returns a row for each token.
  template <Tokens T>
  [[nodiscard]] Matrix<float> matrix(const T& tokens) const {
    Matrix<float> rows = detail::new_matrix<float>(std::ranges::size(tokens), coder_.dimension);
    matrix_into(tokens, rows);
    return rows;
  }

  /// Fills the top rows of the caller's matrix, and returns how many. A bad token throws when its
  /// turn comes, after the rows before it are written.
  template <Tokens T, Buffer B>
  std::size_t matrix_into(const T& tokens, B&& buffer) const {
    const std::size_t count = std::ranges::size(tokens);
    detail::write_tokens(coder_, count, detail::token_reader(tokens),
                         detail::rows_of(buffer, dimension()));
    return count;
  }

 private:
  friend class Vocabulary;

  WordConfig config_;
  detail::TokenCoder coder_;
};

}  // namespace runebook
