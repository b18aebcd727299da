// Text -> ids, a block at a time. Every text that the library reads passes through here.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runebook/base/error.hpp"
#include "runebook/simd/dispatch.hpp"
#include "runebook/text/alphabet.hpp"
#include "runebook/text/names.hpp"
#include "runebook/text/utf8.hpp"
#include "runebook/text/utf8_windows.hpp"

namespace runebook {

/// Ill-formed UTF-8 is an error, or each maximal subpart becomes U+FFFD (UNK if that has no id).
enum class Invalid { error, replace };

template <>
inline constexpr detail::Names<2> names_of<Invalid> = {"error", "replace"};

/// A character outside the alphabet is an error, or becomes UNK.
enum class Unknown { error, unk };

template <>
inline constexpr detail::Names<2> names_of<Unknown> = {"error", "unk"};

struct ErrorPolicy {
  Invalid invalid = Invalid::error;
  Unknown unknown = Unknown::error;

  friend bool operator==(const ErrorPolicy&, const ErrorPolicy&) = default;
};

namespace detail {

/// Small enough that a block's ids stay in the first-level cache until they are used.
inline constexpr std::size_t block_ids = 2048;

struct alignas(simd::cache_line) IdBlock : std::array<Id, block_ids + utf8::window_bytes> {};

class TextReader {
 public:
  /// `origin` is added to the offsets in errors.
  TextReader(const Alphabet& alphabet, std::string_view text, ErrorPolicy policy,
             std::uint64_t origin = 0)
      : alphabet_(alphabet), rest_(text), end_offset_(origin + text.size()), policy_(policy) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  /// Writes the ids of the next `block_ids` bytes at most, and returns how many. `out` has room
  /// for an id a byte and a window more.
  std::size_t read(Id* out) {
    const std::size_t left_after = rest_.size() - utf8::boundary(rest_, block_ids);
    std::size_t count = 0;
    while (rest_.size() > left_after) {
      const utf8::Run run =
          utf8::read_ordinals({rest_.data(), rest_.size() - left_after}, out + count);
      if ((ordinals_are_ids(run) && !run.displaced) || translate(out + count, run.characters)) {
        count += run.characters;
        rest_.remove_prefix(run.bytes);
      }
      if (rest_.size() > left_after) count += read_slowly(left_after, out + count);
    }
    return count;
  }

  /// Counts the ids of all the rest, and throws whatever reading them would.
  std::size_t count() {
    std::size_t count = 0;
    IdBlock scratch;
    // With a custom alphabet only the ids themselves tell whether every character is known.
    bool counting_suffices = !alphabet_.is_custom() || policy_.unknown == Unknown::unk;
    while (!done() && counting_suffices) {
      const utf8::Run run = utf8::check(rest_);
      counting_suffices = ordinals_are_ids(run) || policy_.unknown == Unknown::unk;
      if (!counting_suffices) break;
      rest_.remove_prefix(run.bytes);
      count += run.characters + read_slowly(0, scratch.data());
    }
    while (!done()) count += read(scratch.data());
    return count;
  }

 private:
  [[nodiscard]] bool ordinals_are_ids(const utf8::Run& run) const {
    return !alphabet_.is_custom() && run.longest <= alphabet_.longest();
  }

  /// Ordinals to ids in place. False if a character is unknown and that is an error.
  bool translate(Id* values, std::size_t count) const {
    Id seen = 0;
    if (const std::span<const Id> table = alphabet_.lookup(); !table.empty()) {
      seen = simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
        return Set::look_up(values, count, table.data(), static_cast<Id>(table.size() - 1));
      });
    } else {
      const Id end = alphabet_.size() - Id{markers.size()};
      std::array<Id, 33> moves{};  // Added, so that text full of NULs takes no branches.
      for (const Marker& taken : markers) moves[taken.id] = alphabet_.find(taken.id) - taken.id;
      for (Id& value : std::span(values, count)) {
        seen |= value = (value + moves[std::min<Id>(value, 32)]) | (0 - Id{value >= end});
      }
    }
    if (seen != no_id) return true;
    if (policy_.unknown == Unknown::error) return false;
    for (Id& value : std::span(values, count)) value = value == no_id ? marker::unk : value;
    return true;
  }

  /// Takes a window's worth of characters one by one, applying the policy.
  std::size_t read_slowly(std::size_t left_after, Id* out) {
    left_after = std::max(left_after, rest_.size() - std::min(rest_.size(), utf8::window_bytes));
    std::size_t count = 0;
    while (rest_.size() > left_after) {
      const utf8::Decoded next = utf8::decode(rest_);
      Id id = alphabet_.find(next.character);
      if (next.fault != utf8::Fault::none ? policy_.invalid == Invalid::error
                                          : id == no_id && policy_.unknown == Unknown::error) {
        refuse(next);
      }
      if (id == no_id) id = marker::unk;
      out[count++] = id;
      rest_.remove_prefix(next.length);
    }
    return count;
  }

  [[noreturn]] RUNEBOOK_COLD void refuse(const utf8::Decoded& next) const {
    throw TextError(
        next.fault == utf8::Fault::none
            ? alphabet_.why_missing(next.character)
            : fmt::format("ill-formed UTF-8: the byte 0x{:02X} {}",
                          static_cast<std::uint8_t>(rest_[0]), utf8::describe(next.fault)),
        end_offset_ - rest_.size());
  }

  const Alphabet& alphabet_;
  std::string_view rest_;
  std::uint64_t end_offset_;
  ErrorPolicy policy_;
};

/// Calls `visit` with each character of `text`. `origin` is added to the offsets in errors.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit,
                        const Alphabet& alphabet = Alphabet::utf8(4), std::uint64_t origin = 0) {
  IdBlock ids;
  for (TextReader reader(alphabet, text, {}, origin); !reader.done();) {
    for (const Id id : std::span(ids.data(), reader.read(ids.data())))
      visit(alphabet.character(id));
  }
}

}  // namespace detail

/// The characters of well-formed `text`. Anything else is a TextError.
inline std::u32string characters_of(std::string_view text) {
  std::u32string characters;
  detail::for_each_character(text, [&](char32_t c) { characters += c; });
  return characters;
}

}  // namespace runebook
