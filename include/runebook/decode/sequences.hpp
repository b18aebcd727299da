// How decoding is steered, and which rows belong to which string.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>

#include "runebook/base/error.hpp"
#include "runebook/base/owner.hpp"
#include "runebook/decode/id_set.hpp"
#include "runebook/text/names.hpp"

namespace runebook {

/// Where the padding of each string lies in a block of rows. With `none`, strings are back to back.
enum class Padding { right, left, none };

template <>
inline constexpr detail::Names<3> names_of<Padding> = {"right", "left", "none"};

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
    if constexpr (detail::OwningTemporary<Range>) {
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
  /// The rows of each string. Its other rows are padding: they become PAD without being read.
  /// Without lengths, all rows are one string.
  Lengths lengths = {};
  Padding padding = Padding::right;
  /// End each string at its first ETX.
  bool stop_at_etx = false;
  /// In text, show markers as ◁STX▷ and so on. Otherwise they are dropped, and UNK is U+FFFD.
  bool show_markers = false;
  /// The most threads to use; 0 for every core.
  unsigned threads = 1;
};

namespace detail {

/// A string's ids up to its first ETX, if that is where it should stop.
inline std::span<const Id> before_stop(std::span<const Id> ids, const DecodeOptions& options) {
  const auto etx = options.stop_at_etx ? std::find(ids.begin(), ids.end(), marker::etx) : ids.end();
  return etx == ids.end() ? ids : ids.first(static_cast<std::size_t>(etx - ids.begin()) + 1);
}

/// Calls `visit(first_row, length)` for each string.
template <class Visit>
void for_each_string(std::size_t rows, const DecodeOptions& options, const Visit& visit) {
  const std::span<const std::size_t> lengths = options.lengths;
  if (lengths.empty()) return visit(std::size_t{0}, rows);
  const bool padded = options.padding != Padding::none;
  if (padded && rows % lengths.size() != 0) {
    fail<SizeError>("{} rows do not divide among {} padded strings", rows, lengths.size());
  }
  std::size_t first = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::size_t room = padded ? rows / lengths.size() : rows - first;
    if (lengths[i] > room) {
      fail<SizeError>("string {} has the length {}, but only {} rows", i, lengths[i], room);
    }
    visit(options.padding == Padding::left ? first + room - lengths[i] : first, lengths[i]);
    first += padded ? room : lengths[i];
  }
  if (first != rows)
    fail<SizeError>("the lengths add up to {}, but there are {} rows", first, rows);
}

}  // namespace detail
}  // namespace runebook
