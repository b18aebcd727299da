// Turns text into ids, a block at a time. Every text that the library reads passes through here.
#pragma once

#include "runebook/simd/dispatch.hpp"
#include "runebook/text/alphabet.hpp"
#include "runebook/text/encode_options.hpp"
#include "runebook/text/text_view.hpp"
#include "runebook/text/utf8_windows.hpp"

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

// These functions take a range beside the text, because copying views costs short strings a
// quarter of their time.
template <Pass What>
Run read_run(const TextView& text, std::size_t begin, std::size_t end, Id* out,
             bool is_well_formed = false) {
  const char* const data = text.bytes().data();
  if (text.is_utf8()) return read_utf8<What>({data + begin, end - begin}, out, is_well_formed);
  return wide_encoding_of(text).read(data + begin * text.unit_bytes(), end - begin, out);
}

RUNEBOOK_NOINLINE inline void read_past_faults(const TextView& text, std::size_t begin,
                                               std::size_t end, Id* out, Run& whole) {
  while (begin + whole.units < end) {
    // The kernel stops up to a window before a fault.
    for (const std::size_t stop = std::min(whole.units + window_units, end - begin);
         whole.units < stop;) {
      const utf8::Decoded next = text.decode(begin + whole.units);
      whole.replaced |= next.fault != utf8::Fault::none;
      out[whole.characters++] = utf8::ordinal(next.character);
      whole.units += next.length;
    }
    const Run run = read_run<Pass::decode>(text, begin + whole.units, end, out + whole.characters);
    whole = {whole.units + run.units, whole.characters + run.characters, 4, true, whole.replaced};
  }
}

/// Writes the ordinals of the block that starts at `begin`, with U+FFFD for each ill-formed
/// sequence. `out` must have room for one for each code unit, plus `window_units` more.
RUNEBOOK_INLINE inline Run read_ordinals(const TextView& text, std::size_t begin, Id* out,
                                         bool is_well_formed = false) {
  const std::size_t end = text.boundary(begin + block_ids);
  Run run = read_run<Pass::decode>(text, begin, end, out, is_well_formed);
  if (begin + run.units != end) read_past_faults(text, begin, end, out, run);
  return run;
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
    const Id end = alphabet.first_special() - Id{markers.size()};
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

[[noreturn]] RUNEBOOK_COLD inline void refuse_ill_formed(const TextView& text, std::size_t offset) {
  const std::uint32_t unit = text.unit(offset);
  const utf8::Fault fault = text.decode(offset).fault;
  const std::string cause =
      text.is_utf8()
          ? fmt::format("ill-formed UTF-8: the byte 0x{:02X} {}", unit, utf8::describe(fault))
          : fmt::format("ill-formed UTF-{}: 0x{:04X} is {}", 8 * text.unit_bytes(), unit,
                        fault == utf8::Fault::surrogate ? "a lone surrogate" : "past U+10FFFF");
  throw TextError(cause, {offset, text.is_utf8()});
}

class TextReader {
 public:
  /// Reads the text from `begin` on. It keeps a reference to the view.
  TextReader(const Alphabet& alphabet, const TextView& text, const EncodeOptions& options,
             std::size_t begin = 0)
      : alphabet_(alphabet),
        text_(text),
        next_(begin),
        invalid_(options.invalid),
        unknown_(options.unknown) {}
  TextReader(const Alphabet&, const TextView&&, const EncodeOptions&, std::size_t = 0) = delete;

  /// Skips the checks for ill-formed text, once another reader's `count` has found none.
  void trust() { is_well_formed_ = true; }

  [[nodiscard]] bool done() const { return next_ == text_.size(); }

  /// Decodes up to `block_ids` code units and returns the number of ids. `out` must have room for
  /// one id for each unit, plus `window_units` more.
  std::size_t read(Id* out) {
    const Run run = read_ordinals(text_, next_, out, is_well_formed_);
    bool accepted = !run.replaced || invalid_ == Invalid::replace;
    if (!are_ids(alphabet_, run))
      accepted &= ordinals_to_ids(alphabet_, {out, run.characters}) || unknown_ == Unknown::unk;
    if (!accepted) check(next_ + run.units);
    next_ += run.units;
    return run.characters;
  }

  /// Counts the ids of all the rest, and throws whatever reading them would.
  std::size_t count() {
    std::size_t count = 0;
    IdBlock scratch;
    // With a custom alphabet only the ids themselves tell whether every character is known.
    bool counting_suffices = !alphabet_.is_custom() || unknown_ == Unknown::unk;
    while (!done()) {
      if (counting_suffices) {
        const Run run = read_run<Pass::count>(text_, next_, text_.size(), nullptr);
        counting_suffices = run.longest <= alphabet_.longest() || unknown_ == Unknown::unk;
        if (counting_suffices) next_ += run.units;
        if (counting_suffices) count += run.characters;
      }
      count += read(scratch.data());
    }
    return count;
  }

 private:
  /// Throws the first error before `end`. There is none if only a replacement was unknown.
  RUNEBOOK_COLD void check(std::size_t end) const {
    for (std::size_t offset = next_; offset < end;) {
      const utf8::Decoded next = text_.decode(offset);
      if (next.fault != utf8::Fault::none) {
        if (invalid_ == Invalid::error) refuse_ill_formed(text_, offset);
      } else if (unknown_ == Unknown::error && !alphabet_.contains(next.character)) {
        throw TextError(alphabet_.why_missing(next.character), {offset, text_.is_utf8()});
      }
      offset += next.length;
    }
  }

  const Alphabet& alphabet_;
  const TextView& text_;
  std::size_t next_;
  Invalid invalid_;
  Unknown unknown_;
  bool is_well_formed_ = false;
};

}  // namespace runebook::detail
