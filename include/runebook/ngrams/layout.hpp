// The moduli of an n-gram code, and the entry points that plan, read and apply them.
#pragma once

#include "runebook/ngrams/sequences.hpp"

namespace runebook {

/// The moduli for the number that the last `n` ids spell.
struct NgramOrder {
  unsigned n;
  std::vector<std::uint32_t> moduli;

  friend bool operator==(const NgramOrder&, const NgramOrder&) = default;
};

namespace detail {

/// One modulus of an order.
struct NgramModulus {
  unsigned n;
  /// fractions[j] has the first 48 bits of the fractional part of 2^(21 j) / modulus.
  std::array<std::uint64_t, limits::ngram> fractions;
};

struct NgramLayout {
  std::vector<NgramOrder> orders;
  std::string line;
  std::vector<Block> blocks;  ///< One for each modulus, and so for each one of a row.
  Column dimension = 0;
  bool tells_all_apart = true;
  std::vector<NgramModulus> moduli;  ///< One for each block.
  /// Ids below this get their remainders by a shorter formula, as remainders-inl.hpp explains.
  std::uint64_t narrow_ids = limits::capacity;
};

RUNEBOOK_API std::vector<NgramOrder> plan_orders(unsigned n, std::uint32_t rows, unsigned slices);
RUNEBOOK_API std::vector<NgramOrder> parse_orders(std::string_view line);
/// Throws a ConfigError unless the orders make a code.
RUNEBOOK_API std::shared_ptr<const NgramLayout> lay_out(std::vector<NgramOrder> orders);

/// Writes the columns of each row's ones, as integers of `index_bytes`, 4 or 8, back to back. The
/// row of PAD is left out if `skips_pad`, and otherwise has the code's dimension for each one.
RUNEBOOK_API void write_ngrams(const NgramLayout& code, const Sequences& input, bool skips_pad,
                               unsigned threads, std::size_t index_bytes, void* out);

}  // namespace detail
}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/ngrams/layout-inl.hpp"
#include "runebook/ngrams/remainders-inl.hpp"
#endif
