// A source is what an encoder takes: text, an array of ids, or a range of ids.
//
//     const runebook::Matrix<float> capitals = book.dense<float>(runebook::IdRange{65, 26});
#pragma once

#include "runebook/base/matrix.hpp"
#include "runebook/base/owner.hpp"
#include "runebook/text/markers.hpp"
#include "runebook/text/text_view.hpp"

namespace runebook {

/// The ids from `first` to `first + count - 1`.
struct IdRange {
  Id first;
  Id count;
};

/// Integers of 32 or 64 bits, back to back: a std::vector, a std::span, or an Eigen vector.
template <class T>
concept IdArray =
    IndexNumber<std::remove_cvref_t<decltype(*std::data(std::declval<const T&>()))>> &&
    (std::ranges::contiguous_range<const T> ||
     (T::IsVectorAtCompileTime != 0 && T::InnerStrideAtCompileTime == 1));

namespace detail {

/// A 32-bit `long`, as on Windows, is as large as `Id`, but may not be read or written as one.
template <class T>
inline constexpr bool aliases_id = std::same_as<std::remove_cvref_t<T>, Id> ||
                                   std::same_as<std::remove_cvref_t<T>, std::make_signed_t<Id>>;

}  // namespace detail

/// What an output takes: text, an array of ids, or an `IdRange`. Each converts to it.
/// It refers to a variable and takes over a temporary string or container, so it can be stored.
class Source {
 public:
  /// `ids` can be read through a pointer to `Id`. `other_ids` have another size or type.
  enum class Kind { text, ids, other_ids, range };

  // NOLINTBEGIN(google-explicit-constructor,bugprone-forwarding-reference-overload)
  template <TextLike T>
  Source(const T& text) : kind_(Kind::text), text_(text), size_(text_.size()) {}

  template <IdArray T>
  Source(const T& ids)
      : kind_(detail::aliases_id<decltype(*std::data(ids))> ? Kind::ids : Kind::other_ids),
        has_64_bits_(sizeof(*std::data(ids)) == 8),
        ids_(std::data(ids)),
        size_(static_cast<std::size_t>(std::size(ids))) {}

  template <OwningTemporary T>
  requires TextLike<T> || IdArray<T> Source(T&& items)
      : Source(detail::take_over(std::forward<T>(items))) {}

  Source(IdRange range) : kind_(Kind::range), size_(range.count), first_(range.first) {}
  // NOLINTEND(google-explicit-constructor,bugprone-forwarding-reference-overload)

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Returns the number of code units of text, or the number of ids.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Each of these four reads one kind of source.
  [[nodiscard]] const TextView& text() const { return text_; }
  [[nodiscard]] std::span<const Id> ids() const {
    return {static_cast<const Id*>(ids_), kind_ == Kind::ids ? size_ : 0};
  }
  [[nodiscard]] std::int64_t other_id(std::size_t i) const {
    return has_64_bits_ ? load<std::int64_t>(i) : load<std::int32_t>(i);
  }
  [[nodiscard]] Id first() const { return first_; }

 private:
  template <class T>
  explicit Source(std::shared_ptr<const T> owner) : Source(*owner) {
    owner_ = std::move(owner);
  }

  template <class Integer>
  [[nodiscard]] Integer load(std::size_t i) const {
    Integer id = 0;
    std::memcpy(&id, static_cast<const char*>(ids_) + i * sizeof id, sizeof id);
    return id;
  }

  Kind kind_;
  bool has_64_bits_ = false;
  const void* ids_ = nullptr;
  TextView text_;
  std::size_t size_;
  Id first_ = 0;                       ///< The first id of a range.
  std::shared_ptr<const void> owner_;  ///< The temporary that it took over, or null.
};

}  // namespace runebook
