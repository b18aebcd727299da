// The options that lay strings out as the sequences of a batch.
//
//     const runebook::BatchOptions options{.max_length = 512, .overflow = Overflow::truncate};
#pragma once

#include "runebook/decode/options.hpp"

namespace runebook {

/// What happens to a string that needs more than `max_length` rows.
enum class Overflow {
  error,
  truncate,  ///< Its last characters are dropped. ETX stays.
  windows    ///< It becomes several sequences, each with its own STX and ETX.
};

template <>
inline constexpr Names<3> names_of<Overflow> = {"error", "truncate", "windows"};

/// Which text of a pair is truncated. Windows always move over the second.
enum class Truncation {
  longest_first,  ///< The longer text loses characters until the pair fits.
  only_second     ///< The first text stays whole, as a question should.
};

template <>
inline constexpr Names<2> names_of<Truncation> = {"longest-first", "only-second"};

struct BatchOptions {
  Padding padding = Padding::right;
  /// This counts STX and ETX, and 0 means no limit.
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

  [[nodiscard]] std::size_t marker_rows() const { return std::size_t{stx} + std::size_t{etx}; }

  /// Returns how many characters fit in a sequence beside its markers.
  [[nodiscard]] std::size_t room() const {
    return max_length == 0 ? SIZE_MAX : max_length - marker_rows();
  }

  /// Throws if the options contradict each other.
  void check() const {
    const auto require = [](bool holds, const char* rule) {
      if (!holds) detail::fail<ConfigError>("in the batch options, {}", rule);
    };
    require(std::max(max_length, multiple) >> 31 == 0, "lengths must be under 2^31");
    require(multiple != 0 && max_length % multiple == 0,
            "multiple must be positive and divide max_length");
    require(max_length != 0 || (!fixed_length && overflow == Overflow::error),
            "a fixed length, truncation and windows need max_length");
    require(max_length == 0 || max_length > marker_rows(),
            "max_length must leave room for a character beside STX and ETX");
    require(overlap == 0 || (overflow == Overflow::windows && overlap < room()),
            "overlap needs windows, and must be less than the characters of one");
    require(padding != Padding::none || (!fixed_length && multiple == 1),
            "a fixed length or a multiple needs padding");
  }

  friend bool operator==(const BatchOptions&, const BatchOptions&) = default;
};

}  // namespace runebook
