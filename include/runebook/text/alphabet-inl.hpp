// Builds custom alphabets, and reads and writes the spelling of an alphabet.
#pragma once

#include "runebook/text/alphabet.hpp"
#include "runebook/text/special_tokens.hpp"

namespace runebook {
namespace detail {

/// Markers, the other control characters and the space keep their ASCII places.
inline constexpr Id reserved_ids = 33;

struct Ordinals {
  std::uint32_t begin;
  std::uint32_t end;
};

inline Ordinals ordinals(CharRange range) {
  const auto refuse = [&](const char* why) {
    fail<ConfigError>("the range {:X}-{:X} {}", std::uint32_t{range.first},
                      std::uint32_t{range.last}, why);
  };
  if (range.first > range.last) refuse("descends");
  if (range.last > utf8::last_character) refuse("goes past 10FFFF, the last character");
  const char32_t first = utf8::is_character(range.first) ? range.first : 0xE000;
  const char32_t last = utf8::is_character(range.last) ? range.last : 0xD7FF;
  if (first > last) refuse("holds only surrogates, which are not characters");
  return {utf8::ordinal(first), utf8::ordinal(last) + 1};
}

RUNEBOOK_COLD inline CharacterList list_of(std::span<const CharRange> ranges) {
  CharacterList list;
  std::uint32_t end = 128;  // Vector code loads the entries of ASCII as a whole.
  for (const CharRange& range : ranges) end = std::max(end, ordinals(range).end);
  list.ids.assign(end + 1, no_id);  // The extra entry answers for every later character.

  // Each taken ordinal links to a later one, so that overlapping ranges are skipped quickly.
  std::vector<std::uint32_t> skip(end + 1);
  for (Id id = 0; id < reserved_ids; ++id) {
    list.characters.push_back(id);
    if (!is_marker(id)) {
      list.ids[id] = id;
      skip[id] = id + 1;
    }
  }
  for (const CharRange& range : ranges) {
    const Ordinals span = ordinals(range);
    for (std::uint32_t n = span.begin; n < span.end;) {
      if (list.ids[n] == no_id) {
        list.ids[n] = static_cast<Id>(list.characters.size());
        list.characters.push_back(utf8::from_ordinal(n));
      }
      const std::uint32_t next = std::max(skip[n], n + 1);
      skip[n] = std::max(next, span.end);
      n = next;
    }
  }
  return list;
}

/// Returns the listed characters as the fewest ranges that keep their order.
RUNEBOOK_COLD inline std::vector<CharRange> ranges_of(const CharacterList& list) {
  std::vector<CharRange> merged;
  for (const char32_t c : std::span(list.characters).subspan(reserved_ids)) {
    if (merged.empty() || utf8::ordinal(c) != utf8::ordinal(merged.back().last) + 1) {
      merged.push_back({c, c});
    }
    merged.back().last = c;
  }
  return merged;
}

inline std::vector<Id>::const_iterator place_of(const SpecialNames& all, std::string_view name) {
  return std::partition_point(all.sorted.begin(), all.sorted.end(),
                              [&](Id i) { return all.names[i] < name; });
}

inline Id marker_named(std::string_view name) {
  for (const Marker& marker : markers) {
    if (marker.name == name) return marker.id;
  }
  return no_id;
}

}  // namespace detail

Alphabet Alphabet::from_ranges(std::span<const CharRange> ranges, std::optional<Id> capacity) {
  Alphabet alphabet;
  alphabet.list_ = std::make_shared<const detail::CharacterList>(detail::list_of(ranges));
  const std::vector<char32_t>& characters = alphabet.list_->characters;
  alphabet.longest_ = utf8::length(*std::max_element(characters.begin(), characters.end()));
  alphabet.size_ = alphabet.first_special_ = static_cast<Id>(characters.size());
  alphabet.capacity_ = capacity.value_or(alphabet.size_);
  if (alphabet.capacity_ < alphabet.size_) {
    detail::fail<ConfigError>("the alphabet needs {} ids, past its capacity of {}", alphabet.size_,
                              alphabet.capacity_);
  }
  if (alphabet.capacity_ > limits::capacity) {
    detail::fail<ConfigError>("a capacity of {} is past the limit of {}", alphabet.capacity_,
                              limits::capacity);
  }
  return alphabet;
}

Alphabet Alphabet::extended(std::span<const CharRange> ranges) const {
  if (!list_) detail::fail<ConfigError>("only a chars: alphabet can be extended, not {}", line());
  if (specials_)
    detail::fail<ConfigError>("more characters would move the ids of the special tokens");
  std::vector<CharRange> all = detail::ranges_of(*list_);
  all.insert(all.end(), ranges.begin(), ranges.end());
  return from_ranges(all, capacity_);
}

Alphabet Alphabet::with_special_tokens(std::span<const std::string> names) const {
  if (names.empty()) return *this;
  if (special_tokens().size() + names.size() > limits::special_tokens)
    detail::fail<ConfigError>("there are more than the limit of {} special tokens",
                              limits::special_tokens);
  detail::SpecialNames all = specials_ ? *specials_ : detail::SpecialNames();
  for (const std::string& name : names) {
    detail::check_special_name(name);
    const auto place = detail::place_of(all, name);
    if (detail::marker_named(name) != no_id ||
        (place != all.sorted.end() && all.names[*place] == name))
      detail::fail<ConfigError>("the name {} is taken by another special token or a marker",
                                excerpt(name));
    all.sorted.insert(place, static_cast<Id>(all.names.size()));
    all.names.push_back(name);
  }
  Alphabet alphabet = *this;
  alphabet.size_ = first_special_ + static_cast<Id>(all.names.size());
  alphabet.specials_ = std::make_shared<const detail::SpecialNames>(std::move(all));
  return alphabet;
}

Id Alphabet::token_id(std::string_view name) const {
  if (specials_) {
    const auto place = detail::place_of(*specials_, name);
    if (place != specials_->sorted.end() && specials_->names[*place] == name)
      return first_special_ + *place;
  }
  if (const Id id = detail::marker_named(name); id != no_id) return id;
  detail::fail<ConfigError>(
      "no marker or special token has the name {}; the special tokens are {}", excerpt(name),
      specials_ ? excerpt(detail::spell_names(special_tokens()), 200) : "none");
}

std::string Alphabet::line() const {
  const std::string tokens = specials_ ? ';' + detail::spell_names(special_tokens()) : "";
  if (!list_) return fmt::format("utf8:{}{}", longest_, tokens);
  std::string list;
  for (const CharRange& range : detail::ranges_of(*list_)) {
    list += fmt::format(",{:X}", std::uint32_t{range.first});
    if (range.last != range.first) list += fmt::format("-{:X}", std::uint32_t{range.last});
  }
  list = list.empty() ? "chars:20" : "chars:" + list.substr(1);  // A list is never empty.
  return (capacity_ == first_special_ ? list : fmt::format("{}@{}", list, capacity_)) + tokens;
}

std::string Alphabet::why_missing(char32_t c) const {
  const std::uint32_t value = c;
  if (!utf8::is_character(c)) return fmt::format("U+{:04X} is not a Unicode character", value);
  return fmt::format("the character U+{:04X} '{}' is not in the alphabet {}; utf8:{} has it", value,
                     printable(c), excerpt(line(), 40), utf8::length(c));
}

Alphabet Alphabet::parse(std::string_view line) {
  if (line.size() > limits::line_bytes) {
    detail::fail<ConfigError>("the alphabet is longer than the limit of {} bytes",
                              limits::line_bytes);
  }
  if (const std::size_t end = line.find(';'); end != std::string_view::npos)
    return parse(line.substr(0, end))
        .with_special_tokens(detail::parse_names(line.substr(end + 1)));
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
    ranges.push_back({first, ends.more() ? number(ends.rest(), utf8::last_character, 16) : first});
  }
  if (!halves.more()) return from_ranges(ranges);
  return from_ranges(ranges, number(halves.rest(), limits::capacity, 10));
}

Alphabet Alphabet::utf8(unsigned bytes) {
  if (bytes < 1 || bytes > 4) {
    detail::fail<ConfigError>("there is no utf8:{}; use utf8:1 to utf8:4", bytes);
  }
  constexpr std::array<Id, 4> characters = {128, 2048, 63488, 1112064};
  Alphabet alphabet;
  alphabet.longest_ = bytes;
  alphabet.size_ = alphabet.first_special_ = alphabet.capacity_ =
      characters[bytes - 1] + Id{markers.size()};
  return alphabet;
}

}  // namespace runebook
