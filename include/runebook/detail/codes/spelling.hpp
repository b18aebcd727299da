// Converts between ids and bytes, for the codes that are made from a character's UTF-8 form.
#pragma once

#include "runebook/alphabet.hpp"
#include "runebook/utf8.hpp"

namespace runebook::detail {

class Spelling {
 public:
  void bind(const Alphabet& alphabet) { alphabet_ = alphabet; }

 protected:
  /// Marker number i counts as this byte plus i. UTF-8 never uses these.
  static constexpr std::uint8_t marker_base = 0xF8;

  [[nodiscard]] const Alphabet& alphabet() const { return alphabet_; }

  /// Returns the UTF-8 length of the longest character that the alphabet has or may gain.
  [[nodiscard]] unsigned longest_possible() const {
    return alphabet_.size() < alphabet_.capacity() ? 4 : alphabet_.longest();
  }

  [[nodiscard]] utf8::Bytes bytes_of(Id id) const {
    if (!is_marker(id)) return utf8::encode(alphabet_.character(id));
    return {{static_cast<std::uint8_t>(marker_base + marker_index(id)), 0, 0, 0}, 1};
  }

  /// Returns the id that has exactly these bytes, or `no_id`.
  [[nodiscard]] Id id_of(const utf8::Bytes& bytes) const {
    if (const std::size_t index = bytes.values[0] - std::size_t{marker_base};
        bytes.length == 1 && index < markers.size()) {
      return markers[index].id;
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
