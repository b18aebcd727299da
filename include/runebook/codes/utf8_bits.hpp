#pragma once

#include "runebook/codes/spelling.hpp"
#include "runebook/codes/structure.hpp"

namespace runebook {

/// `utf8bits`: the character's UTF-8 bytes, each lowest bit first. A dense baseline.
///
///     const runebook::Codebook book{runebook::Alphabet::utf8(4), runebook::Utf8Bits{}};
class Utf8Bits : private detail::Spelling {
 public:
  using Spelling::bind;
  static std::vector<Block> blocks() { return {Block::free(32)}; }

  void ones(Id id, OnesLike auto& row) const { detail::add_bits(word_of(id), row); }

  [[nodiscard]] std::uint32_t max_weight() const {
    if (alphabet().is_custom() && alphabet().first_special() == alphabet().capacity()) {
      int most = 0;
      for (Id id = 0; id < alphabet().size(); ++id) {
        most = std::max(most, std::popcount(word_of(id)));
      }
      return static_cast<std::uint32_t>(most);
    }
    // For example, two bytes have the most ones in DF BF.
    constexpr std::array<std::uint32_t, 4> heaviest = {7, 14, 21, 27};
    return heaviest[longest_possible() - 1];
  }

  static std::string line() { return "utf8bits"; }

  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    const std::uint32_t word = detail::bits_at(ones);
    if (word == nul_word) return alphabet().find(0);
    utf8::Bytes bytes{{}, (static_cast<unsigned>(std::bit_width(word)) + 7) / 8};
    for (unsigned i = 0; i < 4; ++i) bytes.values[i] = static_cast<std::uint8_t>(word >> 8 * i);
    return id_of(bytes);
  }

 private:
  friend class detail::PartOf<Utf8Bits>;

  void describe(detail::PartFacts& facts) const {
    const Column used = 8 * std::max(alphabet().longest(), 2U);
    facts.add_shapes(used, 1, std::min(used, max_weight()));
    facts.add_separation({1});
  }

  void formula() = delete;  // Its ones have no fixed places, so it has no planes.

  /// U+0000 counts as C0 80, since a row of zeros is PAD.
  static constexpr std::uint32_t nul_word = 0x80C0;

  [[nodiscard]] std::uint32_t word_of(Id id) const {
    const std::uint32_t word = Spelling::word_of(id);
    return word == 0 ? nul_word : word;
  }
};

}  // namespace runebook
