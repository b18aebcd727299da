// The moduli of an n-gram code, and the entry points that plan, read and apply them.
#pragma once

#include "runebook/output/encode.hpp"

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
  std::array<double, limits::ngram> factors;  ///< factors[j] is 2^(21 j) modulo the modulus.
};

struct NgramLayout {
  std::vector<NgramOrder> orders;
  std::string line;
  std::vector<Block> blocks;  ///< One for each modulus, and so for each one of a row.
  Column dimension = 0;
  bool tells_all_apart = true;
  std::vector<NgramModulus> moduli;  ///< One for each block.
};

RUNEBOOK_API std::vector<NgramOrder> plan_orders(unsigned n, std::uint32_t rows, unsigned slices);
RUNEBOOK_API std::vector<NgramOrder> parse_orders(std::string_view line);
/// Throws a ConfigError unless the orders make a code.
RUNEBOOK_API std::shared_ptr<const NgramLayout> lay_out(std::vector<NgramOrder> orders);

/// Returns `ids` followed by those that the source has in utf8:4.
inline std::vector<Id> ids_after(std::vector<Id> ids, const Source& source, EncodeOptions options) {
  options.threads = 1;  // Reading the ids is a small part of the work.
  visit_ids(
      Alphabet::utf8(4), source, options,
      [&](std::size_t count) { reserve(ids, ids.size() + count); },
      [&](std::span<const Id> run) { ids.insert(ids.end(), run.begin(), run.end()); });
  return ids;
}

/// Valid ids, in sequences that lie back to back.
struct Sequences {
  std::vector<Id> ids;
  std::vector<std::size_t> starts;  ///< The index at which each sequence starts, from 0 up.
  std::size_t first_row = 0;        ///< The ids before this index get no row.

  [[nodiscard]] std::size_t rows() const { return ids.size() - first_row; }
};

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
