// A source is what an encoder takes: text, an array of ids, or a range of ids.
//
//     const runebook::Matrix<float> capitals = book.dense<float>(runebook::IdRange{65, 26});
#pragma once

#include "runebook/detail/base/owner.hpp"
#include "runebook/markers.hpp"
#include "runebook/matrix.hpp"

namespace runebook {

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

namespace detail {

/// A 32-bit `long`, as on Windows, is as large as `Id`, but may not be read or written as one.
template <class T>
inline constexpr bool aliases_id = std::same_as<std::remove_cvref_t<T>, Id> ||
                                   std::same_as<std::remove_cvref_t<T>, std::make_signed_t<Id>>;

/// Refers to UTF-8 text, to an array of ids, or to a range of ids.
class SourceView {
 public:
  /// `ids` can be read through a pointer to `Id`. `other_ids` have another size or type.
  enum class Kind { text, ids, other_ids, range };

  template <TextLike T>
  explicit SourceView(const T& text) : SourceView(Kind::text, as_text(text)) {}
  template <IdArray T>
  explicit SourceView(const T& ids)
      : SourceView(aliases_id<decltype(*std::data(ids))> ? Kind::ids : Kind::other_ids, ids) {}
  explicit SourceView(IdRange range)
      : kind_(Kind::range), size_(range.count), first_(range.first) {}

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Returns the number of bytes of text, or the number of ids.
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view text() const { return {static_cast<const char*>(data_), size_}; }
  [[nodiscard]] std::span<const Id> ids() const { return {static_cast<const Id*>(data_), size_}; }
  [[nodiscard]] std::int64_t other_id(std::size_t i) const {
    return wide_ ? load<std::int64_t>(i) : load<std::int32_t>(i);
  }
  [[nodiscard]] Id first() const { return first_; }

 private:
  template <class Items>
  SourceView(Kind kind, const Items& items)
      : kind_(kind),
        wide_(sizeof(*std::data(items)) == 8),
        data_(std::data(items)),
        size_(static_cast<std::size_t>(std::size(items))) {}

  template <class Integer>
  [[nodiscard]] Integer load(std::size_t i) const {
    Integer id = 0;
    std::memcpy(&id, static_cast<const char*>(data_) + i * sizeof id, sizeof id);
    return id;
  }

  Kind kind_;
  bool wide_ = false;
  const void* data_ = nullptr;
  std::size_t size_;
  Id first_ = 0;
};

}  // namespace detail

/// What an output takes: UTF-8 text, an array of ids, or an `IdRange`. Each converts to it.
/// It refers to a variable and takes over a temporary string or container, so it can be stored.
class Source : public detail::SourceView {
 public:
  // NOLINTBEGIN(google-explicit-constructor,bugprone-forwarding-reference-overload)
  template <class T>
  requires TextLike<T> || IdArray<T> Source(const T& items) : SourceView(items) {}
  template <detail::OwningTemporary T>
  requires TextLike<T> || IdArray<T> Source(T&& items)
      : Source(detail::take_over(std::forward<T>(items))) {}
  Source(IdRange range) : SourceView(range) {}
  // NOLINTEND(google-explicit-constructor,bugprone-forwarding-reference-overload)

 private:
  template <class T>
  explicit Source(std::shared_ptr<const T> owner) : SourceView(*owner), owner_(std::move(owner)) {}

  std::shared_ptr<const void> owner_;
};

}  // namespace runebook
