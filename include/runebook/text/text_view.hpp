// Refers to text in UTF-8, UTF-16 or UTF-32. Every string type converts to it, so a function that
// takes a TextView takes them all.
//
//     const auto x = book.dense<float>(u"Grüße");  // The same rows as for "Grüße".
#pragma once

#include "runebook/text/run.hpp"
#include "runebook/text/utf8.hpp"

namespace runebook {

/// A code unit of UTF-16 or UTF-32. A `wchar_t` is whichever of the two has its size.
template <class T>
concept WideUnit =
    std::same_as<T, char16_t> || std::same_as<T, char32_t> || std::same_as<T, wchar_t>;

template <class T>
concept CodeUnit = std::same_as<T, char> || std::same_as<T, char8_t> || WideUnit<T>;

class TextView;

namespace detail {

template <class T, class Unit>
concept StringOf = std::convertible_to<const T&, std::basic_string_view<Unit>>;

/// Returns a view of a string's code units, or nothing if `T` is no string.
template <class T>
constexpr auto units_of(const T& text) {
  if constexpr (StringOf<T, char>) {
    return std::string_view(text);
  } else if constexpr (StringOf<T, char8_t>) {
    return std::u8string_view(text);
  } else if constexpr (StringOf<T, char16_t>) {
    return std::u16string_view(text);
  } else if constexpr (StringOf<T, char32_t>) {
    return std::u32string_view(text);
  } else if constexpr (StringOf<T, wchar_t>) {
    return std::wstring_view(text);
  } else if constexpr (std::ranges::contiguous_range<const T>) {
    if constexpr (WideUnit<std::ranges::range_value_t<T>>) return std::span(text);
  }
}

/// The text must not be UTF-8.
inline const WideEncoding& wide_encoding_of(const TextView& text);

}  // namespace detail

/// A string, a string view, a literal, or a vector or span of wide code units.
template <class T>
concept AnyString = requires(const T& text) {
  detail::units_of(text).size();
};

/// Sizes and offsets count code units, which are bytes in UTF-8.
class TextView {
 public:
  TextView() = default;

  template <CodeUnit Unit>
  TextView(const Unit* units, std::size_t size)
      : data_(reinterpret_cast<const char*>(units)), size_(size) {
    if constexpr (WideUnit<Unit>) wide_ = &detail::wide_encoding<sizeof(Unit), sizeof(Unit) == 2>;
  }

  /// Views an array with one code point in each element, as Python stores its strings. That is
  /// Latin-1, UCS-2 or UTF-32, none of which has surrogate pairs.
  template <std::unsigned_integral Point>
  static TextView of_code_points(const Point* points, std::size_t size) {
    return {reinterpret_cast<const char*>(points), size,
            &detail::wide_encoding<sizeof(Point), false>};
  }

  template <AnyString T>
  TextView(const T& text)  // NOLINT(google-explicit-constructor)
      : TextView(std::in_place, detail::units_of(text)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool is_utf8() const { return wide_ == nullptr; }
  [[nodiscard]] std::size_t unit_bytes() const { return is_utf8() ? 1 : wide_->unit_bytes; }
  /// Returns the memory of the text, which is the text itself if that is UTF-8.
  [[nodiscard]] std::string_view bytes() const { return {data_, size_ * unit_bytes()}; }
  /// Returns a view of other memory in the same encoding.
  [[nodiscard]] TextView with_bytes(std::string_view bytes) const {
    return {bytes.data(), bytes.size() / unit_bytes(), wide_};
  }

  /// `first` must be at most `size()`.
  [[nodiscard]] TextView substr(std::size_t first, std::size_t count = SIZE_MAX) const {
    return {data_ + first * unit_bytes(), std::min(count, size_ - first), wide_};
  }

  /// Decodes the character at `offset`. A lone surrogate is an ill-formed sequence of one unit.
  [[nodiscard]] utf8::Decoded decode(std::size_t offset) const {
    if (is_utf8()) return utf8::decode({data_ + offset, size_ - offset});
    const char32_t c = unit(offset);
    if (utf8::is_character(c)) return {c, 1, utf8::Fault::none};
    if (!is_high(offset) || offset + 1 == size_ || !is_low(offset + 1)) {
      return {utf8::replacement, 1, c > 0xFFFF ? utf8::Fault::too_large : utf8::Fault::surrogate};
    }
    return {utf8::from_surrogates(c, unit(offset + 1)), 2, utf8::Fault::none};
  }

  /// Returns the last offset up to `offset` that is not inside a character.
  [[nodiscard]] std::size_t boundary(std::size_t offset) const {
    if (offset >= size_) return size_;
    if (is_utf8()) return utf8::boundary(bytes(), offset);
    return offset != 0 && is_low(offset) && is_high(offset - 1) ? offset - 1 : offset;
  }

  /// Counts the code units at the end that start a character which more units could complete.
  [[nodiscard]] std::size_t unfinished() const {
    if (is_utf8()) return utf8::unfinished(bytes());
    return size_ != 0 && is_high(size_ - 1) ? 1 : 0;
  }

  /// Counts the code units of a byte order mark at the start, and returns 0 if there is none.
  [[nodiscard]] std::size_t byte_order_mark_size() const {
    return !empty() && decode(0).character == 0xFEFF ? decode(0).length : 0;
  }

  [[nodiscard]] char32_t unit(std::size_t offset) const {
    if (unit_bytes() == 1) return static_cast<std::uint8_t>(data_[offset]);
    return unit_bytes() == 2 ? load<std::uint16_t>(offset) : load<std::uint32_t>(offset);
  }

  [[nodiscard]] bool has_encoding_of(const TextView& other) const { return wide_ == other.wide_; }

 private:
  friend const detail::WideEncoding& detail::wide_encoding_of(const TextView& text);

  TextView(const char* data, std::size_t size, const detail::WideEncoding* wide)
      : data_(data), size_(size), wide_(wide) {}

  template <class Units>
  TextView(std::in_place_t /*tag*/, Units units) : TextView(units.data(), units.size()) {}

  template <class Unit>
  [[nodiscard]] Unit load(std::size_t offset) const {
    Unit value = 0;
    std::memcpy(&value, data_ + offset * sizeof value, sizeof value);
    return value;
  }

  [[nodiscard]] bool is_high(std::size_t offset) const {
    return wide_->has_pairs && (unit(offset) & 0xFC00) == 0xD800;
  }
  [[nodiscard]] bool is_low(std::size_t offset) const { return (unit(offset) & 0xFC00) == 0xDC00; }

  const char* data_ = nullptr;
  std::size_t size_ = 0;
  const detail::WideEncoding* wide_ = nullptr;
};

inline const detail::WideEncoding& detail::wide_encoding_of(const TextView& text) {
  return *text.wide_;
}

template <class T>
concept TextLike = AnyString<T> || std::same_as<std::remove_cvref_t<T>, TextView>;

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/text/wide-inl.hpp"
#endif
