// Computes the rows of an n-gram code, in planes of 64 ids as output/planes.hpp does.
//
// The number that n ids spell is the sum of id[t - j] 2^(21 j). Modulo m, each power may be
// replaced by its remainder. The sum x then stays below 2^24 m, which is at most 2^45, so doubles
// hold it exactly. (x + 1/2) / m lies at least 2^-22 from a whole number, far more than multiplying
// by 1 / m can be off, so truncating that product gives the exact quotient.
#pragma once

#include "runebook/base/parallel.hpp"
#include "runebook/ngrams/layout.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

/// Up to `plane_ids` neighbouring ids, each with those before it.
class NgramPlanes {
 public:
  static constexpr std::size_t ones = 8;  ///< The planes that are transposed together.

  /// Takes the `count` ids from the index `first` on.
  RUNEBOOK_INLINE NgramPlanes(const Sequences& input, unsigned n, std::size_t first,
                              std::size_t count) {
    std::array<Id, limits::ngram + plane_ids> ids{};
    const std::size_t before = std::min<std::size_t>(first, limits::ngram);
    std::copy_n(&input.ids[first - before], before + count, &ids[limits::ngram - before]);
    for (unsigned j = 0; j < n; ++j) {
      const Id* const earlier = &ids[limits::ngram - j];
      for (std::size_t i = 0; i < plane_ids; ++i)
        digits_[j][i] = static_cast<std::int32_t>(earlier[i]);
    }
    // An id that lies before the start of a sequence is 0 to the first ids of that sequence.
    for (auto start = std::lower_bound(input.starts.begin(), input.starts.end(), first - before);
         start != input.starts.end() && *start < first + count; ++start) {
      for (std::size_t t = std::max(*start, first); t < std::min(*start + n, first + count); ++t) {
        for (std::size_t j = t - *start + 1; j < n; ++j) digits_[j][t - first] = 0;
      }
    }
  }

  /// Returns the column of each id's one in a block.
  [[nodiscard]] RUNEBOOK_INLINE Plane columns(const Block& block,
                                              const NgramModulus& modulus) const {
    Doubles sums;
    const double first_factor = modulus.factors[0];
    for (std::size_t i = 0; i < plane_ids; ++i) sums[i] = digits_[0][i] * first_factor;
    for (unsigned j = 1; j < modulus.n; ++j) {
      const double factor = modulus.factors[j];
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < plane_ids; ++i) sums[i] += digits_[j][i] * factor;
    }
    const double width = block.width;
    const double inverse = 1 / width;
    Plane plane;
    for (std::size_t i = 0; i < plane_ids; ++i) {
      const double quotient = static_cast<std::int32_t>((sums[i] + 0.5) * inverse);
      plane[i] = block.offset + static_cast<std::int32_t>(sums[i] - quotient * width);
    }
    return plane;
  }

 private:
  using Doubles = std::array<double, plane_ids>;
  /// digits_[j][i] is the id that lies j places before id i in its sequence, or 0.
  alignas(simd::cache_line) std::array<Doubles, limits::ngram> digits_;
};

/// Writes the rows of the ids from `first` to `end`.
template <class Index>
void write_ngram_range(const NgramLayout& code, const Sequences& input, bool skips_pad,
                       std::size_t first, std::size_t end, std::byte* out) {
  constexpr std::size_t ones = NgramPlanes::ones;
  const std::size_t weight = code.blocks.size();
  for (std::size_t at = first; at < end; at += plane_ids) {
    const std::span<const Id> ids(&input.ids[at], std::min(plane_ids, end - at));
    out = simd::dispatch([&, rows = out]<class Set>(Set) RUNEBOOK_INLINE {
      const NgramPlanes digits(input, code.orders.back().n, at, ids.size());
      std::byte* row = rows;
      for (std::size_t one = 0; one < weight; one += ones) {
        const std::size_t count = std::min(ones, weight - one);
        std::array<Plane, ones> planes;
        for (std::size_t i = 0; i < ones; ++i)
          planes[i] =
              i < count ? digits.columns(code.blocks[one + i], code.moduli[one + i]) : Plane{};
        std::array<std::array<Column, ones>, plane_ids> transposed;
        for (std::size_t i = 0; i < plane_ids; i += ones) {
          Set::transpose(&planes[0][i], plane_ids, reinterpret_cast<std::byte*>(&transposed[i]),
                         sizeof transposed[i]);
        }
        row = rows;
        for (std::size_t i = 0; i < ids.size(); ++i) {
          if (ids[i] == marker::pad) [[unlikely]] {
            if (skips_pad) continue;
            transposed[i].fill(code.dimension);
          }
          std::array<Index, ones> some;
          for (std::size_t j = 0; j < ones; ++j) some[j] = transposed[i][j];
          // A copy of a constant size takes no call.
          count == ones
              ? std::memcpy(row + one * sizeof(Index), some.data(), sizeof some)
              : std::memcpy(row + one * sizeof(Index), some.data(), count * sizeof(Index));
          row += weight * sizeof(Index);
        }
      }
      return row;
    });
  }
}

RUNEBOOK_API void write_ngrams(const NgramLayout& code, const Sequences& input, bool skips_pad,
                               unsigned threads, std::size_t index_bytes, void* out) {
  const std::size_t row_bytes = code.blocks.size() * index_bytes;
  const std::size_t pieces = piece_count(threads, input.rows(), (2 << 20) / row_bytes + 1);
  const auto cut = [&](std::size_t i) {
    return i == pieces ? input.ids.size() : input.first_row + input.rows() / pieces * i;
  };
  for_each_piece(pieces, [&](std::size_t piece) {
    const std::span<const Id> before(input.ids.data() + cut(0), cut(piece) - cut(0));
    const std::size_t skipped =
        skips_pad ? std::count(before.begin(), before.end(), marker::pad) : 0;
    const auto write =
        index_bytes == 4 ? write_ngram_range<std::uint32_t> : write_ngram_range<std::uint64_t>;
    write(code, input, skips_pad, cut(piece), cut(piece + 1),
          static_cast<std::byte*>(out) + (before.size() - skipped) * row_bytes);
  });
}

}  // namespace runebook::detail
