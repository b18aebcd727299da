// The options that every decoder takes as its last argument.
//
//     const auto texts = book.decode_each(output, {.lengths = batch.lengths, .stop_at_etx = true});
#pragma once

#include "runebook/base/names.hpp"
#include "runebook/base/owner.hpp"
#include "runebook/decode/id_set.hpp"

namespace runebook {

/// Where the padding of each string lies in a block of rows. With `none`, strings are back to back.
enum class Padding { right, left, none };

template <>
inline constexpr Names<3> names_of<Padding> = {"right", "left", "none"};

/// A span of lengths that takes over a temporary container, so that options can be stored.
class Lengths : public std::span<const std::size_t> {
 public:
  Lengths() = default;
  Lengths(const std::size_t* first, std::size_t count) : span(first, count) {}
  template <std::convertible_to<span> Range>
  requires(!std::same_as<std::remove_cvref_t<Range>, Lengths>)
      // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
      Lengths(Range&& lengths)
      : span(lengths) {
    if constexpr (OwningTemporary<Range>) {
      const auto owner = detail::take_over(std::forward<Range>(lengths));
      span::operator=(*owner);
      owner_ = owner;
    }
  }

 private:
  std::shared_ptr<const void> owner_;
};

struct DecodeOptions {
  /// Answer only with these ids.
  const IdSet* allowed = nullptr;
  /// The number of rows in each string. Its other rows are padding, and become PAD without
  /// being read. Without lengths, all rows are one string.
  Lengths lengths = {};
  Padding padding = Padding::right;
  /// End each string at its first ETX.
  bool stop_at_etx = false;
  /// In text, show markers and special tokens as ◁STX▷ and so on. Otherwise they are dropped, and
  /// UNK is U+FFFD.
  bool show_markers = false;
  /// Use up to this many threads; 0 means every core.
  unsigned threads = 1;
};

}  // namespace runebook
