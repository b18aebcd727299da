// What can be encoded, and how.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

#include "runebook/output/row_buffer.hpp"
#include "runebook/text/markers.hpp"
#include "runebook/text/text_reader.hpp"

namespace runebook {

struct EncodeOptions {
  Invalid invalid = Invalid::error;
  Unknown unknown = Unknown::error;
  /// For the `_into` forms: also set the buffer's unused rows to PAD, so no earlier text remains.
  bool pad = false;
  /// The most threads to use; 0 for every core. The result never depends on it.
  unsigned threads = 1;
};

/// The ids from `first` to `first + count - 1`.
struct IdRange {
  Id first;
  Id count;
};

template <class T>
concept TextLike = std::convertible_to<const T&, std::string_view> ||
    std::convertible_to<const T&, std::u8string_view>;

/// Integers of 32 or 64 bits, back to back: a std::vector, a std::span, or an Eigen vector.
template <class T>
concept IdArray =
    IndexNumber<std::remove_cvref_t<decltype(*std::data(std::declval<const T&>()))>> &&
    (std::ranges::contiguous_range<const T> ||
     (T::IsVectorAtCompileTime != 0 && T::InnerStrideAtCompileTime == 1));

template <TextLike T>
std::string_view as_text(const T& text) {
  if constexpr (std::convertible_to<const T&, std::string_view>) {
    return text;
  } else {
    const std::u8string_view view = text;
    return {reinterpret_cast<const char*>(view.data()), view.size()};
  }
}

/// A view of UTF-8 text, of an array of ids, or of a range of ids. Each converts to it.
class Source {
 public:
  enum class Kind { text, ids, wide_ids, range };

  // NOLINTBEGIN(google-explicit-constructor)
  template <TextLike T>
  Source(const T& text) : Source(Kind::text, as_text(text)) {}

  template <IdArray T>
  Source(const T& ids)
      : Source(sizeof(*std::data(ids)) == sizeof(Id) ? Kind::ids : Kind::wide_ids, ids) {}

  Source(IdRange range) : kind_(Kind::range), size_(range.count), first_(range.first) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Bytes of text, or ids.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view text() const { return {static_cast<const char*>(data_), size_}; }
  [[nodiscard]] std::span<const Id> ids() const { return {static_cast<const Id*>(data_), size_}; }
  [[nodiscard]] std::int64_t wide_id(std::size_t i) const {
    std::int64_t id = 0;
    std::memcpy(&id, static_cast<const char*>(data_) + i * sizeof id, sizeof id);
    return id;
  }
  [[nodiscard]] Id first() const { return first_; }

 private:
  template <class Items>
  Source(Kind kind, const Items& items)
      : kind_(kind), data_(std::data(items)), size_(static_cast<std::size_t>(std::size(items))) {}

  Kind kind_;
  const void* data_ = nullptr;
  std::size_t size_;
  Id first_ = 0;
};

}  // namespace runebook
