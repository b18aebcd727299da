// Puts any generator behind one virtual interface. Each call takes many ids, so it costs little.
#pragma once

#include "runebook/codes/generator.hpp"
#include "runebook/codes/structure.hpp"
#include "runebook/simd/isa.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook::detail {

/// Sorts the ones that a user's generator gave, and checks them against its blocks. Decoders and
/// buffers rely on both.
RUNEBOOK_NOINLINE inline void check_user_row(Id id, std::span<Column> ones,
                                             std::span<const Block> blocks) {
  std::sort(ones.begin(), ones.end());
  if (std::adjacent_find(ones.begin(), ones.end()) != ones.end()) {
    fail<ConfigError>("a generator set a column twice for id {}", id);
  }
  std::size_t next = 0;
  for (const Block& block : blocks) {
    const std::size_t first = next;
    while (next < ones.size() && ones[next] - block.offset < block.width) ++next;
    if (next - first < block.min_ones || next - first > block.max_ones) {
      fail<ConfigError>(
          "for id {} a generator set {} ones in the block at column {}, which takes "
          "{} to {}",
          id, next - first, block.offset, block.min_ones, block.max_ones);
    }
  }
  if (next < ones.size()) fail<ConfigError>("a generator set a column past its last for id {}", id);
}

/// Where a part lies in its code.
struct Placement {
  Column offset = 0;
  std::uint32_t max_weight = 0;
  std::vector<Block> blocks;
};

class Part {
 public:
  Part() = default;
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  virtual ~Part() = default;

  /// Stores a copy that is bound to `alphabet` in `bound`, and fills in that copy's facts.
  virtual void bind(const Alphabet& alphabet, std::unique_ptr<Part>& bound,
                    PartFacts& facts) const = 0;

  /// Adds this part's ones to each id's index row: a count, and then that many columns.
  virtual void append(std::span<const Id> ids, const Placement& placement, Column* index_rows,
                      std::size_t stride) const = 0;

  /// Writes a plane for each of this part's ones, if its facts say that it can.
  virtual void write_planes(const Plane& ids, const Placement& placement, Plane* planes) const = 0;

  /// Returns the lowest id that has these ones in its key. `Key` has the details.
  [[nodiscard]] virtual std::uint64_t invert(std::span<const Column> ones) const = 0;
};

template <class G>
class PartOf final : public Part {
 public:
  template <class... Arguments>
  explicit PartOf(const Arguments&... arguments) : generator_(arguments...) {}

  RUNEBOOK_COLD void bind(const Alphabet& alphabet, std::unique_ptr<Part>& bound,
                          PartFacts& facts) const override {
    auto* const copy = new PartOf(generator_);
    bound.reset(copy);
    G& g = copy->generator_;
    if constexpr (requires { g.bind(alphabet); }) g.bind(alphabet);
    facts.blocks = g.blocks();
    for (const Block& block : facts.blocks) facts.max_weight += block.max_ones;
    if constexpr (requires { g.period(); }) facts.period = g.period();
    if constexpr (built_in) {
      facts.line = g.line();
      facts.has_planes = has_formulas || places_ones;
      if constexpr (requires { g.max_weight(); }) facts.max_weight = g.max_weight();
      g.describe(facts);
    }
  }

  void append(std::span<const Id> ids, const Placement& placement, Column* index_rows,
              std::size_t stride) const override {
    const Column offset = placement.offset;
    const std::size_t room = placement.max_weight;
    [[maybe_unused]] const Column* before = nullptr;
    [[maybe_unused]] Id expected = no_id;
    for (const Id id : ids) {
      Column* first = index_rows + 1 + index_rows[0];
      BasicOnes<!built_in> row(first, room, offset);
      if constexpr (built_in && requires { generator_.follow(before, offset, row); }) {
        // Tables and scans take ids in order, and the last row often gives the next one cheaply.
        if (id != expected || !generator_.follow(before, offset, row)) generator_.ones(id, row);
        before = first;
        expected = id + 1;
      } else {
        generator_.ones(id, row);
      }
      if constexpr (!built_in) check_user_row(id, {first, row.end()}, placement.blocks);
      index_rows[0] = static_cast<Column>(row.end() - index_rows - 1);
      index_rows += stride;
    }
  }

  void write_planes([[maybe_unused]] const Plane& ids, [[maybe_unused]] const Placement& placement,
                    [[maybe_unused]] Plane* planes) const override {
    if constexpr (has_formulas) {
      simd::vectorised([&]() RUNEBOOK_INLINE {
        Plane values = ids;
        for (std::uint32_t one = 0; one < placement.max_weight; ++one) {
          // A formula takes the ids themselves, unless the generator prepares other values for it.
          if constexpr (requires { generator_.prepare(ids, one, values); })
            generator_.prepare(ids, one, values);
          const auto formula = generator_.formula(one);
          const Column offset = placement.offset;
          for (std::size_t i = 0; i < plane_ids; ++i)
            planes[one][i] = offset + formula.column_of(values[i]);
        }
      });
    } else if constexpr (places_ones) {
      generator_.place_ones(ids, [planes, offset = placement.offset](std::uint32_t one,
                                                                     std::size_t i, Column column) {
        planes[one][i] = offset + column;
      });
    }
  }

  [[nodiscard]] std::uint64_t invert([[maybe_unused]] std::span<const Column> ones) const override {
    if constexpr (built_in && requires { generator_.invert(ones); }) {
      return generator_.invert(ones);
    } else {
      return no_id;
    }
  }

 private:
  // A user's type may inherit a built-in generator and change its rows, so the type must match.
  static constexpr bool built_in = requires {
    requires std::same_as<decltype(&G::describe), void (G::*)(PartFacts&) const>;
  };

  /// A formula gives one of a row's ones without a branch, so a loop over ids vectorises.
  static constexpr bool has_formulas = built_in && requires(const G& g) { g.formula(0); };
  static constexpr bool places_ones = built_in && requires(const G& g) {
    g.place_ones(Plane{}, 0);
  };

  G generator_;
};

}  // namespace runebook::detail
