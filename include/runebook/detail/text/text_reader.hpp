// Turns UTF-8 into ids, a block at a time. Every text that the library reads passes through here.
#pragma once

#include "runebook/alphabet.hpp"
#include "runebook/detail/simd/dispatch.hpp"
#include "runebook/detail/text/utf8_windows.hpp"
#include "runebook/encode_options.hpp"
#include "runebook/error.hpp"
#include "runebook/utf8.hpp"

namespace runebook::detail {

/// A block is small enough that its ids stay in the first-level cache until they are used.
inline constexpr std::size_t block_ids = 2048;

struct alignas(simd::cache_line) IdBlock : std::array<Id, block_ids + window_bytes> {};

/// Markers took the ids of seven control characters, which get ids at the alphabet's end. Such a
/// character's id is its code point plus `offset + (mask & first_displaced)`.
struct Displacement {
  Id offset;
  Id mask;
};

inline constexpr auto displacements = [] {
  std::array<Displacement, 33> table{};
  for (const Marker& taken : markers) table[taken.id] = {marker_index(taken.id) - taken.id, no_id};
  return table;
}();

class TextReader {
 public:
  /// `origin` is added to the offsets in errors.
  TextReader(const Alphabet& alphabet, std::string_view text, EncodeOptions policy,
             std::uint64_t origin = 0)
      : alphabet_(alphabet), rest_(text), end_offset_(origin + text.size()), policy_(policy) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  /// Decodes up to `block_ids` bytes and returns the number of ids. `out` must have room for one id
  /// for each byte, plus `window_bytes` more.
  std::size_t read(Id* out) {
    const std::size_t left_after = rest_.size() - utf8::boundary(rest_, block_ids);
    std::size_t count = 0;
    while (rest_.size() > left_after) {
      const Run run = read_utf8<true>({rest_.data(), rest_.size() - left_after}, out + count);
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
      const Run run = read_utf8<false>(rest_, nullptr);
      counting_suffices = ordinals_are_ids(run) || policy_.unknown == Unknown::unk;
      if (!counting_suffices) break;
      rest_.remove_prefix(run.bytes);
      count += run.characters + read_slowly(0, scratch.data());
    }
    while (!done()) count += read(scratch.data());
    return count;
  }

 private:
  [[nodiscard]] bool ordinals_are_ids(const Run& run) const {
    return !alphabet_.is_custom() && run.longest <= alphabet_.longest();
  }

  /// Replaces ordinals by ids. Returns false if a character is unknown and that is an error.
  bool translate(Id* values, std::size_t count) const {
    Id seen = 0;
    if (const std::span<const Id> table = alphabet_.lookup(); !table.empty()) {
      seen = simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
        return Set::look_up(values, count, table.data(), static_cast<Id>(table.size() - 1));
      });
    } else {
      const Id end = alphabet_.size() - Id{markers.size()};
      // This takes no branches, so that text full of NULs is as quick as any other.
      for (Id& value : std::span(values, count)) {
        const Displacement& move = displacements[std::min<Id>(value, 32)];
        seen |= value = (value + move.offset + (move.mask & end)) | (0 - Id{value >= end});
      }
    }
    if (seen != no_id) return true;
    if (policy_.unknown == Unknown::error) return false;
    for (Id& value : std::span(values, count)) value = value == no_id ? marker::unk : value;
    return true;
  }

  /// Decodes up to `window_bytes` bytes one character at a time, and applies the error policies.
  std::size_t read_slowly(std::size_t left_after, Id* out) {
    left_after = std::max(left_after, rest_.size() - std::min(rest_.size(), window_bytes));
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
  EncodeOptions policy_;
};

}  // namespace runebook::detail
