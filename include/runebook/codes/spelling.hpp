// Converts between ids and bytes, for the codes that are made from a character's UTF-8 form.
#pragma once

#include "runebook/codes/structure.hpp"
#include "runebook/simd/isa.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook::detail {

/// One block of a segment code, for the bytes of a character as a word.
struct ByteBlock {
  /// Block 0 is the length, and block 1 the first byte.
  unsigned index;

  static constexpr Column offset(unsigned index) {
    return index < 2 ? 4 * index : 4 + 256 + 64 * (index - 2);
  }

  [[nodiscard]] RUNEBOOK_INLINE Column column_of(std::uint32_t word) const {
    const auto mask = [](bool condition) { return 0 - Column{condition}; };
    const Column further = (word >> 15 & 1) + (word >> 23 & 1) + (word >> 31);
    const Column byte =
        word >> 8 * (index - 1) % 32 & (index == 0 ? 0 : (index == 1 ? 0xFF : 0xBF));
    // A further byte that is present has its top bit set.
    const Column absent = no_one & mask(index > 1) & mask(byte == 0);
    return offset(index) + (further & mask(index == 0)) + (byte & (index > 1 ? 0x3F : 0xFF)) +
           absent;
  }
};

class Spelling {
 public:
  void bind(const Alphabet& alphabet) { alphabet_ = alphabet; }

 protected:
  static ByteBlock formula(unsigned block) { return {block}; }

  /// Gives the formulas of all the ones `word_of` each id.
  RUNEBOOK_INLINE void prepare(const Plane& ids, unsigned one, Plane& values) const {
    if (one == 0) values = words_of(ids);
  }

  [[nodiscard]] RUNEBOOK_NOINLINE Plane words_of(const Plane& ids) const {
    Plane all;
    simd::vectorised([&]() RUNEBOOK_INLINE {
      Plane words = ids;
      alphabet_.characters(words);
      Id markers_seen = 0;
      for (const Id id : ids)
        markers_seen |=
            (marker_flag(id) & Id{id != marker::pad}) | Id{id >= alphabet_.first_special()};
      for (std::uint32_t& word : words) word = utf8::encode_word(word);
      for (std::size_t i = 0; markers_seen != 0 && i < plane_ids; ++i) words[i] = word_of(ids[i]);
      all = words;
    });
    return all;
  }

  /// Marker number i counts as this byte plus i. UTF-8 never uses these.
  static constexpr std::uint8_t marker_base = 0xF8;

  /// Special token number i counts as the bytes 0x80 + i / 64 and 0x80 + i % 64, of which the first
  /// starts no character.
  static constexpr std::uint8_t special_base = 0x80;
  static_assert(limits::special_tokens <= 64 * 64);

  [[nodiscard]] Id specials() const { return alphabet_.size() - alphabet_.first_special(); }

  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }

  /// Returns the UTF-8 length of the longest character that the alphabet has or may gain.
  [[nodiscard]] unsigned longest_possible() const {
    if (alphabet_.first_special() < alphabet_.capacity()) return 4;
    return std::max(alphabet_.longest(), specials() != 0 ? 2U : 1U);
  }

  /// Returns an id's bytes, with the first one lowest.
  [[nodiscard]] std::uint32_t word_of(Id id) const {
    if (id >= alphabet_.first_special()) {
      const Id index = id - alphabet_.first_special();
      return (special_base + index / 64) | (0x80 + index % 64) << 8;
    }
    return is_marker(id) ? marker_base + marker_index(id)
                         : utf8::encode_word(alphabet_.character(id));
  }

  /// Returns the id that has exactly these bytes, or `no_id`.
  [[nodiscard]] Id id_of(const utf8::Bytes& bytes) const {
    if (const std::size_t index = bytes.values[0] - std::size_t{marker_base};
        bytes.length == 1 && index < markers.size()) {
      return markers[index].id;
    }
    if (bytes.length == 2 && bytes.values[0] >> 6 == 2 && bytes.values[1] >> 6 == 2) {
      const Id index = bytes.values[0] % 64U * 64 + bytes.values[1] % 64U;
      return index < specials() ? alphabet_.first_special() + index : no_id;
    }
    const utf8::Decoded decoded =
        utf8::decode({reinterpret_cast<const char*>(bytes.values.data()), bytes.length});
    if (decoded.fault != utf8::Fault::none || decoded.length != bytes.length) return no_id;
    return alphabet_.find(decoded.character);
  }

 private:
  Alphabet alphabet_ = Alphabet::utf8(4);
};

}  // namespace runebook::detail
