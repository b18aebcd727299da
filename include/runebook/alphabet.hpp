// An alphabet gives each of its characters an integer id.
#pragma once

#include "runebook/detail/text/character_list.hpp"
#include "runebook/detail/text/splitter.hpp"
#include "runebook/error.hpp"
#include "runebook/limits.hpp"
#include "runebook/markers.hpp"
#include "runebook/printable.hpp"
#include "runebook/utf8.hpp"

namespace runebook {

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
  explicit Alphabet(std::string_view line) : Alphabet(parse(line)) {}

  /// Returns the alphabet of all characters whose UTF-8 form has up to `bytes` bytes.
  static Alphabet utf8(unsigned bytes) {
    if (bytes < 1 || bytes > 4) {
      detail::fail<ConfigError>("there is no utf8:{}; use utf8:1 to utf8:4", bytes);
    }
    constexpr std::array<Id, 4> characters = {128, 2048, 63488, 1112064};
    Alphabet alphabet;
    alphabet.longest_ = bytes;
    alphabet.size_ = alphabet.capacity_ = characters[bytes - 1] + Id{markers.size()};
    return alphabet;
  }

  static Alphabet european() { return parse(european_line); }

  /// Makes a custom alphabet, with ids in the order given. `capacity` defaults to the size.
  static Alphabet from_ranges(std::span<const CharRange> ranges, std::optional<Id> capacity = {}) {
    Alphabet alphabet;
    alphabet.list_ = std::make_shared<const detail::CharacterList>(ranges);
    const std::vector<char32_t>& characters = alphabet.list_->characters();
    alphabet.longest_ = utf8::length(*std::max_element(characters.begin(), characters.end()));
    alphabet.size_ = static_cast<Id>(characters.size());
    alphabet.capacity_ = capacity.value_or(alphabet.size_);
    if (alphabet.capacity_ < alphabet.size_) {
      detail::fail<ConfigError>("the alphabet needs {} ids, past its capacity of {}",
                                alphabet.size_, alphabet.capacity_);
    }
    if (alphabet.capacity_ > limits::capacity) {
      detail::fail<ConfigError>("a capacity of {} is past the limit of {}", alphabet.capacity_,
                                limits::capacity);
    }
    return alphabet;
  }

  /// Returns this alphabet with the new characters of `ranges` appended, within the same capacity.
  [[nodiscard]] Alphabet extended(std::span<const CharRange> ranges) const {
    if (!list_) detail::fail<ConfigError>("only a chars: alphabet can be extended, not {}", line());
    std::vector<CharRange> all = list_->ranges();
    all.insert(all.end(), ranges.begin(), ranges.end());
    return from_ranges(all, capacity_);
  }

  /// Tests whether every id of `base` means the same here, and the capacity is the same.
  [[nodiscard]] bool extends(const Alphabet& base) const {
    if (capacity_ != base.capacity_ || size_ < base.size_) return false;
    for (Id id = 0; id < base.size_; ++id) {
      if (character(id) != base.character(id)) return false;
    }
    return true;
  }

  /// Ids run from 0 to `size() - 1`.
  [[nodiscard]] Id size() const noexcept { return size_; }
  /// Codes are laid out for this many ids, so the alphabet may grow to it without changing a row.
  [[nodiscard]] Id capacity() const noexcept { return capacity_; }
  /// Returns the UTF-8 length of the longest character.
  [[nodiscard]] unsigned longest() const noexcept { return longest_; }
  [[nodiscard]] bool is_custom() const noexcept { return list_ != nullptr; }

  /// Returns the id of `c`, or `no_id` if the alphabet lacks it.
  [[nodiscard]] Id find(char32_t c) const noexcept {
    if (!utf8::is_character(c)) return no_id;
    const std::uint32_t ordinal = utf8::ordinal(c);
    if (list_) return list_->ids()[std::min<std::size_t>(ordinal, list_->ids().size() - 1)];
    if (is_marker(c)) return first_displaced() + marker_index(c);
    return ordinal < first_displaced() ? ordinal : no_id;
  }

  [[nodiscard]] bool contains(char32_t c) const noexcept { return find(c) != no_id; }

  [[nodiscard]] Id char2int(char32_t c) const {
    const Id id = find(c);
    if (id == no_id) throw Error(why_missing(c));
    return id;
  }

  /// Returns the character of `id`, or the glyph of a marker.
  [[nodiscard]] char32_t int2char(Id id) const {
    if (id >= size_) throw Error(why_missing_id(id));
    return is_marker(id) ? markers[marker_index(id)].glyph : character(id);
  }

  /// Returns the character of `id` without checking that it is below `size()` and is no marker.
  [[nodiscard]] char32_t character(Id id) const noexcept {
    if (list_) return list_->characters()[id];
    return id < first_displaced() ? utf8::from_ordinal(id) : markers[id - first_displaced()].id;
  }

  /// Returns the canonical spelling, which the constructor reads.
  [[nodiscard]] std::string line() const {
    if (!list_) return fmt::format("utf8:{}", longest_);
    return capacity_ == size_ ? list_->line() : fmt::format("{}@{}", list_->line(), capacity_);
  }

  /// Returns a custom alphabet's ids, indexed by `utf8::ordinal`. The last entry is `no_id`, and
  /// stands for every later character.
  [[nodiscard]] std::span<const Id> lookup() const noexcept {
    return list_ ? std::span<const Id>(list_->ids()) : std::span<const Id>();
  }

  /// Names a character that is not here, and an alphabet that has it.
  [[nodiscard]] RUNEBOOK_COLD std::string why_missing(char32_t c) const {
    const std::uint32_t value = c;
    if (!utf8::is_character(c)) return fmt::format("U+{:04X} is not a Unicode character", value);
    return fmt::format("the character U+{:04X} '{}' is not in the alphabet {}; utf8:{} has it",
                       value, printable(c), excerpt(line(), 40), utf8::length(c));
  }

  template <class Integer>
  [[nodiscard]] RUNEBOOK_COLD std::string why_missing_id(Integer id) const {
    return fmt::format("the id {} is out of range; ids run from 0 to {}", id, size_ - 1);
  }

 private:
  Alphabet() = default;

  /// In utf8:n, the last ids belong to the control characters whose places the markers took.
  [[nodiscard]] Id first_displaced() const noexcept { return size_ - Id{markers.size()}; }

  RUNEBOOK_COLD static Alphabet parse(std::string_view line) {
    if (line.size() > limits::line_bytes) {
      detail::fail<ConfigError>("the alphabet is longer than the limit of {} bytes",
                                limits::line_bytes);
    }
    if (line == "european") line = european_line;
    const auto number = [&](std::string_view field, Id most, int base) {
      return static_cast<Id>(detail::parse_number(field, line, most, base));
    };
    if (line.starts_with("utf8:")) return utf8(number(line.substr(5), no_id, 10));
    if (!line.starts_with("chars:")) {
      detail::fail<ConfigError>(
          "unknown alphabet {}; use utf8:1 to utf8:4, european, or a list such as chars:21-7E,20AC",
          excerpt(line));
    }
    detail::Splitter halves(line.substr(6), '@');
    std::vector<CharRange> ranges;
    for (detail::Splitter items(halves.next(), ','); items.more();) {
      detail::Splitter ends(items.next(), '-');
      const Id first = number(ends.next(), utf8::last_character, 16);
      ranges.push_back(
          {first, ends.more() ? number(ends.rest(), utf8::last_character, 16) : first});
    }
    if (!halves.more()) return from_ranges(ranges);
    return from_ranges(ranges, number(halves.rest(), limits::capacity, 10));
  }

  std::shared_ptr<const detail::CharacterList> list_;
  Id size_ = 0;
  Id capacity_ = 0;
  unsigned longest_ = 0;
};

}  // namespace runebook
