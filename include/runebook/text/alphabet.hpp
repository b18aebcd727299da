// An alphabet gives each of its characters an integer id.
#pragma once

#include "runebook/base/error.hpp"
#include "runebook/limits.hpp"
#include "runebook/text/markers.hpp"
#include "runebook/text/utf8.hpp"

namespace runebook {
namespace detail {
struct CharacterList {
  std::vector<char32_t> characters;  ///< The character of each id.
  std::vector<Id> ids;               ///< The id of each ordinal, or `no_id`.
};

struct SpecialNames {
  std::vector<std::string> names;  ///< In the order of their ids.
  std::vector<Id> sorted;          ///< The indices of those, in the order of the names.
};
}  // namespace detail

/// A set of characters whose ids count up from 0, with the markers among them. It is cheap to copy.
///
///     const runebook::Alphabet latin("chars:21-7E,A0-17F");
///     const runebook::Id id = latin.char2int(U'é');
class Alphabet {
 public:
  static constexpr std::string_view european_line =
      "chars:21-7E,A0-24F,300-52F,531-58F,591-5F4,1E00-206F,20A0-20CF,2116,2122,FE0F,FFFD,"
      "1F600-1F64F@2560";

  /// Takes `utf8:1` to `utf8:4`, `european`, or `chars:` with ranges and an optional `@capacity`.
  /// A semicolon and the names of special tokens may follow.
  explicit Alphabet(std::string_view line) : Alphabet(parse(line)) {}

  /// Returns the alphabet of all characters whose UTF-8 form has up to `bytes` bytes.
  RUNEBOOK_NOINLINE RUNEBOOK_API static Alphabet utf8(unsigned bytes);

  static Alphabet european() { return parse(european_line); }

  /// Makes a custom alphabet, with ids in the order given. `capacity` defaults to the size.
  RUNEBOOK_NOINLINE RUNEBOOK_API static Alphabet from_ranges(std::span<const CharRange> ranges,
                                                             std::optional<Id> capacity = {});

  /// Returns this alphabet with the new characters of `ranges` appended, within the same capacity.
  [[nodiscard]] RUNEBOOK_NOINLINE RUNEBOOK_API Alphabet
  extended(std::span<const CharRange> ranges) const;

  /// Returns this alphabet with more special tokens, which get the next ids. Text never gives
  /// those.
  [[nodiscard]] RUNEBOOK_NOINLINE RUNEBOOK_API Alphabet
  with_special_tokens(std::span<const std::string> names) const;

  /// Returns an alphabet that has the ids of every other one, for code that needs no names.
  static Alphabet any() {
    Alphabet alphabet = utf8(4);
    alphabet.size_ += limits::special_tokens;
    return alphabet;
  }

  /// Tests whether every id of `base` means the same here, and the capacity is the same.
  [[nodiscard]] bool extends(const Alphabet& base) const {
    if (capacity_ != base.capacity_ || size_ < base.size_) return false;
    for (Id id = 0; id < base.size_; ++id) {
      if (!agrees_with(base, id)) return false;
    }
    return true;
  }

  /// Tests whether an id that both alphabets have means the same in them.
  [[nodiscard]] bool agrees_with(const Alphabet& other, Id id) const {
    return character(id) == other.character(id) && token_name(id) == other.token_name(id);
  }

  /// Ids run from 0 to `size() - 1`.
  [[nodiscard]] Id size() const noexcept { return size_; }
  /// Codes are laid out for this many ids, so the alphabet may grow to it without changing a row.
  [[nodiscard]] Id capacity() const noexcept { return capacity_; }
  /// Returns how many ids a code must tell apart. Special tokens may lie past the capacity.
  [[nodiscard]] Id extent() const noexcept { return std::max(size_, capacity_); }
  /// The special tokens have the ids from this one up.
  [[nodiscard]] Id first_special() const noexcept { return first_special_; }
  [[nodiscard]] std::span<const std::string> special_tokens() const noexcept {
    return specials_ ? std::span(specials_->names) : std::span<const std::string>();
  }
  /// Tests for a marker or a special token, which stand for no character.
  [[nodiscard]] bool is_token(Id id) const noexcept {
    return is_marker(id) || id >= first_special_;
  }
  /// Returns the id of the special token or the marker with this name, or throws.
  [[nodiscard]] RUNEBOOK_API Id token_id(std::string_view name) const;
  /// Returns the name of a special token or a marker, and nothing for another id.
  [[nodiscard]] std::string_view token_name(Id id) const noexcept {
    if (is_marker(id)) return markers[marker_index(id)].name;
    const std::size_t index = id - first_special_;
    return index < special_tokens().size() ? special_tokens()[index] : std::string_view();
  }

  /// Returns the UTF-8 length of the longest character.
  [[nodiscard]] unsigned longest() const noexcept { return longest_; }
  [[nodiscard]] bool is_custom() const noexcept { return list_ != nullptr; }

  /// Returns the id of `c`, or `no_id` if the alphabet lacks it.
  [[nodiscard]] Id find(char32_t c) const noexcept {
    if (!utf8::is_character(c)) return no_id;
    const std::uint32_t ordinal = utf8::ordinal(c);
    if (list_) return list_->ids[std::min<std::size_t>(ordinal, list_->ids.size() - 1)];
    if (is_marker(c)) return first_displaced() + marker_index(c);
    return ordinal < first_displaced() ? ordinal : no_id;
  }

  [[nodiscard]] bool contains(char32_t c) const noexcept { return find(c) != no_id; }

  [[nodiscard]] Id char2int(char32_t c) const {
    const Id id = find(c);
    if (id == no_id) throw Error(why_missing(c));
    return id;
  }

  /// Returns the character of `id`, or the glyph of a marker. All special tokens have ◈.
  [[nodiscard]] char32_t int2char(Id id) const {
    if (id >= size_) throw Error(why_missing_id(id));
    return is_marker(id) ? markers[marker_index(id)].glyph : character(id);
  }

  /// Returns the character of `id` without checking that it is below `size()` and is no marker.
  [[nodiscard]] char32_t character(Id id) const noexcept {
    if (id >= first_special_) return 0x25C8;
    if (list_) return list_->characters[id];
    return id < first_displaced() ? utf8::from_ordinal(id) : markers[id - first_displaced()].id;
  }

  /// Replaces a group of ids by their characters, with the same conditions. A marker stays as it
  /// is.
  template <std::size_t Count>
  RUNEBOOK_INLINE void characters(std::array<std::uint32_t, Count>& ids) const noexcept {
    const Id plain_end = list_ ? 0 : first_displaced();
    Id others = 0;
    for (const Id id : ids) others |= plain_end - 1 - id;
    if (others >> 31 == 0) {
      for (Id& id : ids) id = utf8::from_ordinal(id);
    } else {
      for (Id& id : ids) id = is_marker(id) ? id : character(id);
    }
  }

  /// Returns the canonical spelling, which the constructor reads.
  [[nodiscard]] RUNEBOOK_NOINLINE RUNEBOOK_API std::string line() const;

  /// Returns a custom alphabet's ids, indexed by `utf8::ordinal`. The last entry is `no_id`, and
  /// stands for every later character.
  [[nodiscard]] std::span<const Id> lookup() const noexcept {
    return list_ ? std::span<const Id>(list_->ids) : std::span<const Id>();
  }

  /// Names a character that is not here, and an alphabet that has it.
  [[nodiscard]] RUNEBOOK_COLD RUNEBOOK_API std::string why_missing(char32_t c) const;

  template <class Integer>
  [[nodiscard]] RUNEBOOK_COLD std::string why_missing_id(Integer id) const {
    return fmt::format("the id {} is out of range; ids run from 0 to {}", id, size_ - 1);
  }

 private:
  Alphabet() = default;

  /// In utf8:n, the last ids belong to the control characters whose places the markers took.
  [[nodiscard]] Id first_displaced() const noexcept { return first_special_ - Id{markers.size()}; }

  RUNEBOOK_NOINLINE RUNEBOOK_API static Alphabet parse(std::string_view line);

  std::shared_ptr<const detail::CharacterList> list_;
  std::shared_ptr<const detail::SpecialNames> specials_;
  Id first_special_ = 0;
  Id size_ = 0;
  Id capacity_ = 0;
  unsigned longest_ = 0;
};

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/text/alphabet-inl.hpp"
#endif
