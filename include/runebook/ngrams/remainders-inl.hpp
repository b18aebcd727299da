// Computes the rows of an n-gram code, in planes of 64 ids as output/planes.hpp does.
//
// The number x that n ids spell is the sum of id[t - j] 2^(21 j), and x mod m is m times the
// fractional part of x / m. In binary fractions of 32 bits, that part is the sum of id[t - j] times
// the fractional part of 2^(21 j) / m, since whole numbers simply overflow. If the sum is too large
// by e units of 2^-32, its product with m still has the right whole part while e m < 2^32.
//
// For the narrow ids and moduli of most text, each fraction is rounded up to 32 bits, and the sum
// up to 16, so e is at most the sum of the ids plus 2^16. Otherwise the next 16 bits of each
// fraction times the top 16 of its id are added too. A term is then too small by less than 66, so
// adding 1024 leaves e from 0 to 1024, which suits any modulus.
#pragma once

#include "runebook/base/parallel.hpp"
#include "runebook/ngrams/layout.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

/// Up to `plane_ids` neighbouring ids, each with those before it.
class NgramPlanes {
 public:
  static constexpr std::size_t ones = 8;        ///< The planes that are transposed together.
  static constexpr unsigned number_digits = 3;  ///< The most ids that 64 bits hold.

  /// Takes the `count` ids from the index `first` on.
  RUNEBOOK_INLINE NgramPlanes(const NgramLayout& code, const Sequences& input, std::size_t first,
                              std::size_t count) {
    const unsigned n = code.orders.back().n;
    std::array<Id, limits::ngram + plane_ids> ids{};
    const std::size_t before = std::min<std::size_t>(first, limits::ngram);
    std::copy_n(&input.ids[first - before], before + count, &ids[limits::ngram - before]);
    is_narrow_ = largest(ids) < code.narrow_ids;
    for (unsigned j = 0; j < n; ++j)
      std::memcpy(digits_[j].data(), &ids[limits::ngram - j], sizeof(Plane));
    // An EOT ends a document, so it and all before it are 0 to the ids after it.
    Plane visible;
    visible.fill(no_id);
    for (unsigned j = 1; j < n; ++j) {
      for (std::size_t i = 0; i < plane_ids; ++i) {
        visible[i] &= -Id{digits_[j][i] != marker::eot};
        digits_[j][i] &= visible[i];
      }
    }
    // An id that lies before the start of a sequence is 0 to the first ids of that sequence.
    for (auto start = std::lower_bound(input.starts.begin(), input.starts.end(), first - before);
         start != input.starts.end() && *start < first + count; ++start) {
      for (std::size_t t = std::max(*start, first); t < std::min(*start + n, first + count); ++t) {
        for (std::size_t j = t - *start + 1; j < n; ++j) digits_[j][t - first] = 0;
      }
    }
  }

  /// Takes `plane_ids` numbers, as `write_numbers` gives them.
  RUNEBOOK_INLINE NgramPlanes(const NgramLayout& code, const std::uint64_t* numbers) {
    for (unsigned j = 0; j < number_digits; ++j) {
      for (std::size_t i = 0; i < plane_ids; ++i)
        digits_[j][i] = static_cast<Id>(numbers[i] >> 21 * j) % limits::capacity;
      is_narrow_ &= largest(digits_[j]) < code.narrow_ids;
    }
  }

  /// Writes the number that each id spells with those before it, for n up to `number_digits`.
  RUNEBOOK_INLINE void write_numbers(unsigned n, std::uint64_t* RUNEBOOK_RESTRICT numbers) const {
    for (std::size_t i = 0; i < plane_ids; ++i) numbers[i] = digits_[0][i];
    for (unsigned j = 1; j < n; ++j) {
      for (std::size_t i = 0; i < plane_ids; ++i)
        numbers[i] |= std::uint64_t{digits_[j][i]} << 21 * j;
    }
  }

  /// Writes the column of each id's one in a block, or the code's dimension for PAD.
  RUNEBOOK_INLINE void write(const NgramLayout& code, std::size_t block, Column* out) const {
    is_narrow_ ? write_as<true>(code, block, out) : write_as<false>(code, block, out);
  }

 private:
  template <std::size_t Count>
  RUNEBOOK_INLINE static Id largest(const std::array<Id, Count>& ids) {
    Id most = 0;
    for (const Id id : ids) most = std::max(most, id);
    return most;
  }

  template <bool Narrow>
  RUNEBOOK_INLINE void write_as(const NgramLayout& code, std::size_t index,
                                Column* RUNEBOOK_RESTRICT out) const {
    const Block block = code.blocks[index];
    const NgramModulus& modulus = code.moduli[index];
    const Column filler = code.dimension;
    const auto term = [&](unsigned j, std::size_t i) RUNEBOOK_INLINE {
      const auto high = static_cast<std::uint32_t>(modulus.fractions[j] >> 16);
      const std::uint32_t low = modulus.fractions[j] & 0xFFFF;
      const Id id = digits_[j][i];
      return Narrow ? id * (high + 1) : id * high + ((id >> 5) * low >> 11);
    };
    alignas(simd::cache_line) Plane sums;
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < plane_ids; ++i) sums[i] = term(0, i) + (Narrow ? 1U << 16 : 1024);
    for (unsigned j = 1; j < modulus.n; ++j) {
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < plane_ids; ++i) sums[i] += term(j, i);
    }
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < plane_ids; ++i) {
      const Column column =
          block.offset + (Narrow ? (sums[i] >> 16) * block.width >> 16
                                 : static_cast<Column>(std::uint64_t{sums[i]} * block.width >> 32));
      out[i] = std::max(column, filler & -Column{digits_[0][i] == marker::pad});
    }
  }

  /// digits_[j][i] is the id that lies j places before id i in its sequence, or 0.
  alignas(simd::cache_line) std::array<Plane, limits::ngram> digits_;
  bool is_narrow_ = true;  ///< Whether the shorter formula suits these ids.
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
      const NgramPlanes digits(code, input, at, ids.size());
      std::byte* row = rows;
      for (std::size_t one = 0; one < weight; one += ones) {
        const std::size_t count = std::min(ones, weight - one);
        std::array<Plane, ones> planes;
        for (std::size_t i = 0; i < count; ++i) digits.write(code, one + i, planes[i].data());
        std::fill(planes.begin() + count, planes.end(), Plane{});
        std::array<std::array<Column, ones>, plane_ids> transposed;
        for (std::size_t i = 0; i < plane_ids; i += ones) {
          Set::transpose(&planes[0][i], plane_ids, reinterpret_cast<std::byte*>(&transposed[i]),
                         sizeof transposed[i]);
        }
        row = rows;
        for (std::size_t i = 0; i < ids.size(); ++i) {
          if (skips_pad && ids[i] == marker::pad) continue;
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
