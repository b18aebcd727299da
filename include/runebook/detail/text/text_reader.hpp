// Turns text into ids, a block at a time. Every text that the library reads passes through here.
#pragma once

#include "runebook/alphabet.hpp"
#include "runebook/detail/simd/dispatch.hpp"
#include "runebook/detail/text/utf8_windows.hpp"
#include "runebook/encode_options.hpp"
#include "runebook/error.hpp"
#include "runebook/text_view.hpp"

namespace runebook::detail {

/// A block is small enough that its ids stay in the first-level cache until they are used.
inline constexpr std::size_t block_ids = 2048;

struct alignas(simd::cache_line) IdBlock : std::array<Id, block_ids + window_units> {};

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

template <bool Store>
Run read_run(TextView text, Id* out) {
  if (text.is_utf8()) return read_utf8<Store>(text.bytes(), out);
  return text.wide()->read(text.bytes().data(), text.size(), out);
}

/// Writes the ordinals of all of `text`, with U+FFFD for each ill-formed sequence. `out` must have
/// room for one for each code unit, plus `window_units` more. Returns false if it replaced any.
inline bool read_ordinals(TextView text, Id* out, Run& whole) {
  whole = read_run<true>(text, out);
  if (whole.units == text.size()) [[likely]]
    return true;
  bool well_formed = true;
  while (whole.units < text.size()) {
    // The kernel stops up to a window before a fault.
    for (const std::size_t end = std::min(whole.units + window_units, text.size());
         whole.units < end;) {
      const utf8::Decoded next = text.decode(whole.units);
      well_formed &= next.fault == utf8::Fault::none;
      out[whole.characters++] = utf8::ordinal(next.character);
      whole.units += next.length;
    }
    const Run run = read_run<true>(text.substr(whole.units), out + whole.characters);
    whole = {whole.units + run.units, whole.characters + run.characters, 4, true};
  }
  return well_formed;
}

/// Tests whether the ordinals of a run are its ids already.
inline bool are_ids(const Alphabet& alphabet, const Run& run) {
  return !alphabet.is_custom() && run.longest <= alphabet.longest() && !run.displaced;
}

/// Replaces ordinals by ids. Returns false if a character is unknown, which then becomes UNK.
inline bool ordinals_to_ids(const Alphabet& alphabet, std::span<Id> values) {
  Id seen = 0;
  if (const std::span<const Id> table = alphabet.lookup(); !table.empty()) {
    seen = simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
      return Set::look_up(values.data(), values.size(), table.data(),
                          static_cast<Id>(table.size() - 1));
    });
  } else {
    const Id end = alphabet.size() - Id{markers.size()};
    // This takes no branches, so that text full of NULs is as quick as any other.
    for (Id& value : values) {
      const Displacement& move = displacements[std::min<Id>(value, 32)];
      seen |= value = (value + move.offset + (move.mask & end)) | (0 - Id{value >= end});
    }
  }
  if (seen != no_id) return true;
  for (Id& value : values) value = value == no_id ? marker::unk : value;
  return false;
}

/// `origin` is added to the offset in the error.
[[noreturn]] RUNEBOOK_COLD inline void refuse_ill_formed(TextView text, std::size_t offset,
                                                         std::uint64_t origin) {
  const std::uint32_t unit = text.unit(offset);
  const utf8::Fault fault = text.decode(offset).fault;
  const std::string cause =
      text.is_utf8()
          ? fmt::format("ill-formed UTF-8: the byte 0x{:02X} {}", unit, utf8::describe(fault))
          : fmt::format("ill-formed UTF-{}: 0x{:04X} is {}", 8 * text.unit_bytes(), unit,
                        fault == utf8::Fault::surrogate ? "a lone surrogate" : "past U+10FFFF");
  throw TextError(cause, {origin + offset, text.is_utf8()});
}

class TextReader {
 public:
  /// `origin` is added to the offsets in errors.
  TextReader(const Alphabet& alphabet, TextView text, EncodeOptions policy,
             std::uint64_t origin = 0)
      : alphabet_(alphabet), rest_(text), end_offset_(origin + text.size()), policy_(policy) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  /// Decodes up to `block_ids` code units and returns the number of ids. `out` must have room for
  /// one id for each unit, plus `window_units` more.
  std::size_t read(Id* out) {
    const TextView block = rest_.substr(0, rest_.boundary(block_ids));
    Run run;
    bool accepted = read_ordinals(block, out, run) || policy_.invalid == Invalid::replace;
    if (!are_ids(alphabet_, run)) {
      accepted &=
          ordinals_to_ids(alphabet_, {out, run.characters}) || policy_.unknown == Unknown::unk;
    }
    if (!accepted) check(block);
    rest_ = rest_.substr(block.size());
    return run.characters;
  }

  /// Counts the ids of all the rest, and throws whatever reading them would.
  std::size_t count() {
    std::size_t count = 0;
    IdBlock scratch;
    // With a custom alphabet only the ids themselves tell whether every character is known.
    bool counting_suffices = !alphabet_.is_custom() || policy_.unknown == Unknown::unk;
    while (!done()) {
      if (counting_suffices) {
        const Run run = read_run<false>(rest_, nullptr);
        counting_suffices = run.longest <= alphabet_.longest() || policy_.unknown == Unknown::unk;
        if (counting_suffices) rest_ = rest_.substr(run.units);
        if (counting_suffices) count += run.characters;
      }
      count += read(scratch.data());
    }
    return count;
  }

 private:
  /// Throws the first error in a block. There is none if only a replacement was unknown.
  RUNEBOOK_COLD void check(TextView block) const {
    const std::uint64_t origin = end_offset_ - rest_.size();
    for (std::size_t offset = 0; offset < block.size();) {
      const utf8::Decoded next = block.decode(offset);
      if (next.fault != utf8::Fault::none) {
        if (policy_.invalid == Invalid::error) refuse_ill_formed(block, offset, origin);
      } else if (policy_.unknown == Unknown::error && !alphabet_.contains(next.character)) {
        throw TextError(alphabet_.why_missing(next.character), {origin + offset, block.is_utf8()});
      }
      offset += next.length;
    }
  }

  const Alphabet& alphabet_;
  TextView rest_;
  std::uint64_t end_offset_;
  EncodeOptions policy_;
};

}  // namespace runebook::detail
