// The options that lay strings out as the sequences of a batch.
//
//     const runebook::BatchOptions options{.max_length = 512, .overflow = Overflow::truncate};
#pragma once

#include "runebook/decode/options.hpp"

namespace runebook {

/// What happens to a string that needs more than `max_length` rows.
enum class Overflow {
  error,
  truncate,  ///< Some characters are dropped. The markers around it stay.
  windows,   ///< It becomes several sequences, each with its own markers.
  pack       ///< All strings go end to end, each with an EOT after it, into blocks of `max_length`.
};

template <>
inline constexpr Names<4> names_of<Overflow> = {"error", "truncate", "windows", "pack"};

/// Which text of a pair is truncated. Windows always move over the second.
enum class Truncation {
  longest_first,  ///< The longer text loses characters until the pair fits.
  only_second     ///< The first text stays whole, as a question should.
};

template <>
inline constexpr Names<2> names_of<Truncation> = {"longest-first", "only-second"};

/// The end of a text at which truncation drops characters.
enum class Side { right, left };

template <>
inline constexpr Names<2> names_of<Side> = {"right", "left"};

struct BatchOptions {
  Padding padding = Padding::right;
  /// This counts the markers and special tokens, and 0 means no limit.
  std::size_t max_length = 0;
  /// Pad to `max_length`, not to the longest sequence.
  bool fixed_length = false;
  /// Round the padded length up to a multiple of this.
  std::size_t multiple = 1;
  Overflow overflow = Overflow::error;
  /// The characters that a window shares with the one before.
  std::size_t overlap = 0;
  bool stx = false;
  bool etx = false;
  Truncation truncation = Truncation::longest_first;
  /// Text that is already split into words gets a space between them, as it has when it is not.
  bool space_between_words = true;

  /// These name special tokens or markers. A sequence is STX, `prefix`, the text, `suffix` and ETX.
  std::vector<std::string> prefix{};
  std::vector<std::string> suffix{};
  /// These go between the texts of a pair. Without any, ETX does.
  std::vector<std::string> separator{};
  Side truncation_side = Side::right;
  /// Truncation and windows cut only between grapheme clusters. This takes a `Tokenizer`.
  bool whole_graphemes = false;
  /// Text that is not split into words gets word ids, by splitting each sequence at white space.
  bool split_words = false;
  /// That also cuts a run without white space into words of this many characters.
  std::size_t max_word_length = 16;

  [[nodiscard]] bool packs() const { return overflow == Overflow::pack; }

  /// These three count the rows before a text, between those of a pair, and after the last.
  [[nodiscard]] std::size_t rows_before() const { return std::size_t{stx} + prefix.size(); }
  [[nodiscard]] std::size_t rows_between() const {
    return std::max<std::size_t>(separator.size(), 1);
  }
  [[nodiscard]] std::size_t rows_after() const {
    return suffix.size() + std::size_t{etx} + std::size_t{packs()};
  }
  [[nodiscard]] std::size_t marker_rows() const { return rows_before() + rows_after(); }

  /// Returns how many characters fit in a sequence beside its markers.
  [[nodiscard]] std::size_t room() const {
    return max_length == 0 || packs() ? SIZE_MAX : max_length - marker_rows();
  }

  /// Throws if the options contradict each other.
  void check() const {
    const auto require = [](bool holds, const char* rule) {
      if (!holds) detail::fail<ConfigError>("in the batch options, {}", rule);
    };
    require(std::max({max_length, multiple, max_word_length}) >> 31 == 0,
            "lengths must be under 2^31");
    require(multiple != 0 && max_length % multiple == 0,
            "multiple must be positive and divide max_length");
    require(max_length != 0 || (!fixed_length && overflow == Overflow::error),
            "a fixed length, truncation, windows and packing need max_length");
    require(max_length == 0 || packs() || max_length > marker_rows(),
            "max_length must leave room for a character beside the markers");
    require(overlap == 0 || (overflow == Overflow::windows && overlap < room()),
            "overlap needs windows, and must be less than the characters of one");
    require(padding != Padding::none || (!fixed_length && multiple == 1),
            "a fixed length or a multiple needs padding");
    require(truncation_side == Side::right || overflow == Overflow::error ||
                overflow == Overflow::truncate,
            "windows and packing drop nothing, so they cannot truncate on the left");
    require(!packs() || (padding != Padding::left && !whole_graphemes),
            "packed blocks are full, so they take neither padding on the left nor whole graphemes");
    require(max_word_length != 0, "max_word_length must be positive");
  }

  friend bool operator==(const BatchOptions&, const BatchOptions&) = default;
};

}  // namespace runebook
