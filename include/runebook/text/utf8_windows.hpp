// Validates and decodes UTF-8 in windows of 64 bytes. It stops at ill-formed text, and leaves the
// error or the replacement to the caller.
#pragma once

#include "runebook/simd/dispatch.hpp"
#include "runebook/text/markers.hpp"
#include "runebook/text/run.hpp"
#include "runebook/text/utf8.hpp"

namespace runebook::detail {

/// A window takes the characters that start in this many bytes, so all of them end inside it. The
/// step is fixed because one that depends on the text would make each load wait for the last.
inline constexpr std::size_t window_step = 60;

/// Marks the bytes of a window that break the rules of UTF-8. Each lead byte says which of the next
/// bytes must be continuations, and no other may be one.
template <class Window>
RUNEBOOK_INLINE inline std::uint64_t faults_in(const Window& window, std::uint64_t carried) {
  const std::uint64_t leads = window.at_least(0xC0);
  std::uint64_t expected = leads << 1 | carried;
  std::uint64_t faults = leads & ~window.at_least(0xC2);
  if (const std::uint64_t long_leads = window.at_least(0xE0); long_leads != 0) {
    const std::uint64_t next_high = window.at_least(0xA0);
    faults |= (window.equal(0xE0) << 1 & ~next_high) | (window.equal(0xED) << 1 & next_high);
    expected |= long_leads << 2;
    if (const std::uint64_t four_leads = window.at_least(0xF0); four_leads != 0) {
      const std::uint64_t next_wide = window.at_least(0x90);
      faults |= (window.equal(0xF0) << 1 & ~next_wide) | (window.equal(0xF4) << 1 & next_wide) |
                window.at_least(0xF5);
      expected |= four_leads << 3;
    }
  }
  return faults | (expected ^ (window.non_ascii() & ~leads));
}

template <class Set, Pass What>
RUNEBOOK_INLINE inline Run read_windows(std::string_view text, std::uint32_t* out,
                                        bool is_well_formed) {
  constexpr bool stores = What != Pass::count;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  Run run;
  std::uint64_t displaced = 0;
  std::uint64_t carried = 0;  // The last window checked these continuation bytes.
  const auto take_window = [&](std::size_t available, bool checks) RUNEBOOK_INLINE {
    std::size_t size = std::min(available, window_units);
    const typename Set::Window window(bytes + run.units, available);
    if constexpr (stores) displaced |= window.displaced_controls() << (window_units - size);
    const std::uint64_t high = window.non_ascii();
    if (high == 0) {
      if constexpr (stores) window.widen(out + run.characters);
      run.units += size;
      run.characters += size;
      return true;
    }
    if (checks && faults_in(window, carried) != 0) return false;

    const std::uint64_t continuations = high & ~window.at_least(0xC0);
    const unsigned longest = window.at_least(0xE0) == 0 ? 2 : (window.at_least(0xF0) == 0 ? 3 : 4);
    // A short window ends in zeros, so a character that is cut off there has failed above.
    if (size == window_units) size = window_step;
    carried = size == available ? 0 : continuations >> window_step & 7;
    const std::uint64_t starts = ~continuations & ~std::uint64_t{0} >> (window_units - size);
    if constexpr (stores) window.decode(starts, longest, out + run.characters);
    run.units += size;
    run.characters += static_cast<std::size_t>(std::popcount(starts));
    run.longest = std::max(run.longest, longest);
    return true;
  };
  // With a constant size, the first two loops are free of everything that the end of the text
  // needs.
  constexpr std::size_t whole = simd::WindowBytes::readable;
  while (stores && is_well_formed && run.units + whole <= text.size()) take_window(whole, false);
  while (run.units + whole <= text.size() && take_window(whole, true)) continue;
  while (run.units < text.size() && take_window(text.size() - run.units, true)) continue;
  // A new result lets `run` live in registers, where stores to `out` cannot touch it.
  return {run.units + static_cast<std::size_t>(std::countr_one(carried)), run.characters,
          run.longest, displaced != 0};
}

/// This portable version takes eight bytes at once while they are printable ASCII.
template <bool Store>
Run read_words(std::string_view text, std::uint32_t* out) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  Run run;
  while (run.units < text.size()) {
    const std::string_view rest(text.data() + run.units, text.size() - run.units);
    if (static_cast<std::uint8_t>(rest[0]) < 0x80 && rest.size() >= 8) {
      std::uint64_t word = 0;
      std::memcpy(&word, rest.data(), sizeof word);
      if (((word | (word - 0x20 * each_byte)) & 0x80 * each_byte) == 0) {
        if constexpr (Store) {
          std::array<std::uint8_t, 8> eight;
          std::memcpy(eight.data(), &word, sizeof word);
          std::copy(eight.begin(), eight.end(), out + run.characters);
        }
        run.units += 8;
        run.characters += 8;
        continue;
      }
    }
    const utf8::Decoded next = utf8::decode(rest);
    if (next.fault != utf8::Fault::none) break;
    if constexpr (Store) run.displaced |= is_marker(next.character);
    if constexpr (Store) out[run.characters] = utf8::ordinal(next.character);
    run.units += next.length;
    ++run.characters;
    run.longest = std::max<unsigned>(run.longest, next.length);
  }
  return run;
}

/// Counts the characters, and unless that is all, writes their ordinals to `out`. That needs room
/// for one for each byte, plus a window. It stops at most a window before ill-formed bytes,
/// and does not look for them if the caller knows that the text `is_well_formed`.
template <Pass What>
Run read_utf8(std::string_view text, std::uint32_t* out, bool is_well_formed = false) {
  return simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
    if constexpr (Set::has_window) {
      return read_windows<Set, What>(text, out, is_well_formed);
    } else {
      return read_words<What != Pass::count>(text, out);
    }
  });
}

}  // namespace runebook::detail
