// Computes the rows of 64 ids at once, in vector registers.
//
// Plane j holds the column of the j-th one of each id, or `dimension` if it has none. A generator's
// formula for that one runs along the plane without branches, so the compiler vectorises it. The
// planes are then transposed into index rows, or packed into bits.
#pragma once

#include "runebook/codes/bound_code.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

class Planes {
 public:
  static constexpr std::uint32_t most_ones = 23;
  /// Both writers fill `plane_ids` rows, and up to this many bytes after them.
  static constexpr std::size_t spill_bytes = 32;

  /// The ones of a part must be in the same planes for every id, so only the last may vary in
  /// weight.
  static bool suit(const BoundCode& code) {
    for (const BoundCode::BoundPart& part : code.parts()) {
      const auto varies = [](const Block& block) { return block.min_ones != block.max_ones; };
      const std::vector<Block>& blocks = part.placement.blocks;
      if (!part.facts.has_planes) return false;
      if (&part != &code.parts().back() && std::any_of(blocks.begin(), blocks.end(), varies))
        return false;
    }
    return code.max_weight() <= most_ones;
  }

  /// Takes up to `plane_ids` valid ids.
  Planes(const BoundCode& code, std::span<const Id> some) : code_(code) {
    Plane ids{};
    std::copy(some.begin(), some.end(), ids.begin());
    Plane* next = &planes_[1];
    for (const BoundCode::BoundPart& part : code.parts()) {
      part.part->write_planes(ids, part.placement, next);
      next += part.placement.max_weight;
    }
    simd::vectorised([&]() RUNEBOOK_INLINE {
      const Column filler = code.dimension();
      // Loops over local arrays vectorise, since those cannot overlap.
      Plane pads = ids;
      for (Column& pad : pads) pad = 0 - Column{pad == marker::pad};
      Plane weights{};
      for (Plane* plane = &planes_[1]; plane != next; ++plane) {
        Column* RUNEBOOK_RESTRICT columns = plane->data();
        for (std::size_t i = 0; i < plane_ids; ++i) {
          const Column column = columns[i] | pads[i];
          columns[i] = column < filler ? column : filler;
          weights[i] += Column{column < filler};
        }
      }
      planes_[0] = weights;
    });
  }

  void write_index_rows(Column* out) const {
    transpose(planes_.data(), code_.index_row_size(), out, code_.index_row_size() * sizeof(Column));
  }

  /// Tests whether `write_bits` is quicker than setting the bits of each index row.
  [[nodiscard]] bool packs() const {
    return std::endian::native == std::endian::little && code_.packed_bytes() <= 4 * most_words;
  }

  void write_bits(std::uint8_t* out) const {
    simd::vectorised([&]() RUNEBOOK_INLINE {
      std::array<Plane, most_words> words;
      const std::size_t count = (code_.packed_bytes() + 3) / 4;
      std::fill_n(words.begin(), (count + 7) / 8 * 8, Plane{});
      const Plane* plane = &planes_[1];
      const Plane* const end = plane + code_.max_weight();
      const Column filler = code_.dimension();
      for (const Block& block : code_.blocks()) {
        for (std::uint32_t one = 0; one < block.max_ones && plane != end; ++one, ++plane) {
          for (Column word = block.offset / 32; 32 * word < block.offset + block.width; ++word) {
            const Column used = std::min(filler - 32 * word, 32U);
            add_bits(plane->data(), 32 * word, used, words[word].data());
          }
        }
      }
      transpose(words.data(), count, out, code_.packed_bytes());
    });
  }

 private:
  static constexpr std::size_t most_words = 16;

  /// Sets bit `columns[i] - first` of `words[i]`, for each i where that is below `count`.
  RUNEBOOK_INLINE static void add_bits(const Column* RUNEBOOK_RESTRICT columns, Column first,
                                       Column count, std::uint32_t* RUNEBOOK_RESTRICT words) {
    for (std::size_t i = 0; i < plane_ids; ++i) {
      const Column place = columns[i] - first;
      words[i] |= (place < count ? ~0U : 0U) & 1U << place % 32;
    }
  }

  /// Eight planes go at a time, the last first, so that what spills from a row is overwritten.
  static void transpose(const Plane* planes, std::size_t count, void* out, std::size_t row_bytes) {
    simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE {
      for (std::size_t first = (count + 7) / 8 * 8; first != 0;) {
        first -= 8;
        for (std::size_t i = 0; i < plane_ids; i += 8) {
          Set::transpose(&planes[first][i], plane_ids,
                         static_cast<std::byte*>(out) + i * row_bytes + first * sizeof(Column),
                         row_bytes);
        }
      }
    });
  }

  const BoundCode& code_;
  /// planes_[0][i] is the weight of id i, and planes_[j + 1][i] the column of its j-th one.
  alignas(simd::cache_line) std::array<Plane, most_ones + 1> planes_;
};

}  // namespace runebook::detail
