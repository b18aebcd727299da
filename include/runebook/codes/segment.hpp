#pragma once

#include "runebook/codes/parameters.hpp"
#include "runebook/codes/spelling.hpp"
#include "runebook/codes/structure.hpp"

namespace runebook {

/// `length`: one-hot of the character's UTF-8 length. It only adds redundancy.
///
///     const auto code = runebook::concat(runebook::Length{}, runebook::Choose{45, 5});
class Length : private detail::Spelling {
 public:
  using Spelling::bind;
  static std::vector<Block> blocks() { return {Block::one_hot(4)}; }
  void ones(Id id, OnesLike auto& row) const { row.add(formula(0).column_of(word_of(id))); }

  static std::uint64_t period() { return 1; }
  static std::string line() { return "length"; }

 private:
  friend class detail::PartOf<Length>;

  void describe(detail::PartFacts& facts) const {
    if (!alphabet().is_custom()) facts.pattern = detail::Pattern::steady;
  }
};

/// `segment[:S]`: one-hot of the UTF-8 length, of the first byte, and of each further byte.
///
///     const runebook::Codebook book{runebook::Alphabet::utf8(4), runebook::Segment{}};
class Segment : private detail::Spelling {
 public:
  template <class... Arguments>
  requires Parameters<Arguments...>
  explicit Segment(const Arguments&... segments) : parameters_(segments...) {
    if (parameters_.get().empty()) return;
    parameters_.check("segment:S", 1);
    if (segments_used() > 4) detail::fail<ConfigError>("in segment:S, S must be from 1 to 4");
  }

  void bind(const Alphabet& alphabet) {
    Spelling::bind(alphabet);
    if (alphabet.longest() > segments_used()) {
      detail::fail<ConfigError>(
          "segment:{0} is too short for an alphabet with characters of {1} bytes; segment:{1} fits",
          segments_used(), alphabet.longest());
    }
    if (specials() != 0 && segments_used() == 1)
      detail::fail<ConfigError>("segment:1 is too short for special tokens; segment:2 fits");
  }

  [[nodiscard]] std::vector<Block> blocks() const {
    std::vector<Block> blocks(segments_used() + 1, Block::optional(64));
    blocks[0] = Block::one_hot(4);
    blocks[1] = Block::one_hot(256);
    return blocks;
  }

  void ones(Id id, OnesLike auto& row) const {
    const std::uint32_t word = word_of(id);
    RUNEBOOK_UNROLL
    for (unsigned block = 0; block < 5; ++block) {
      if (const Column column = formula(block).column_of(word); column < detail::no_one)
        row.add(column);
    }
  }

  [[nodiscard]] std::uint32_t max_weight() const {
    return 1 + std::min(segments_used(), longest_possible());
  }

  [[nodiscard]] std::string line() const {
    return segments_used() == default_segments() ? "segment" : parameters_.line("segment");
  }

  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    utf8::Bytes bytes{{static_cast<std::uint8_t>(ones[1] - lead_offset), 0, 0, 0}, ones[0] + 1};
    for (unsigned i = 1; i < bytes.length && i < bytes.values.size(); ++i) {
      bytes.values[i] = static_cast<std::uint8_t>(0x80 | (ones[i + 1] - offset(i)));
    }
    return id_of(bytes);
  }

 private:
  friend class detail::PartOf<Segment>;

  /// The markers have one shape, the special tokens another, and the characters of each UTF-8
  /// length a further one.
  void describe(detail::PartFacts& facts) const {
    // These are the first bytes that each length can have.
    constexpr std::array<detail::Pick, 4> leads = {{{lead_offset, 0x80, 1},
                                                    {lead_offset + 0xC2, 0x1E, 1},
                                                    {lead_offset + 0xE0, 0x10, 1},
                                                    {lead_offset + 0xF0, 0x05, 1}}};
    facts.add_shape();
    facts.add_pick({0, 1, 1});
    facts.add_pick({lead_offset + marker_base + 1, markers.size() - 1, 1});
    for (unsigned length = 1; length <= alphabet().longest(); ++length) {
      facts.add_shape();
      facts.add_pick({length - 1, 1, 1});
      facts.add_pick(leads[length - 1]);
      for (unsigned i = 1; i < length; ++i) facts.add_pick({offset(i), 64, 1});
    }
    if (specials() != 0) {
      facts.add_shape();
      facts.add_pick({1, 1, 1});
      facts.add_pick({lead_offset + special_base, (specials() + 63) / 64, 1});
      facts.add_pick({offset(1), 64, 1});
    }
    facts.add_separation({2});
  }

  static constexpr Column lead_offset = detail::ByteBlock::offset(1);

  static constexpr Column offset(unsigned byte) { return detail::ByteBlock::offset(byte + 1); }

  [[nodiscard]] unsigned default_segments() const {
    return alphabet().is_custom() ? 4 : alphabet().longest();
  }
  [[nodiscard]] unsigned segments_used() const {
    return parameters_.get().empty() ? default_segments() : parameters_.get()[0];
  }

  detail::ParameterList parameters_;
};

}  // namespace runebook
