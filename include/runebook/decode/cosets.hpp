// Tables that let a scan of a Reed-Solomon code skip nearly all ids.
//
// An id's symbol in a block is the column of its one there. Symbols are linear in the id: those of
// a XOR b are the XOR of those of a and b. The blocks are split into G groups of g. An id whose
// loss (see scan_plan.hpp) is at most L in all loses at most L / G in one group, and few choices of
// g symbols lose so little. The ids that make one such choice are a coset: its leader XOR each id
// whose symbols in that group are all zero. Only those cosets need to be scanned.
#pragma once

#include "runebook/codes/bound_code.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND struct Cosets {
  static constexpr std::size_t most_blocks = 64;

  struct Group {
    /// leaders[d] is the id below field^g whose symbols in this group are the digits of d, in
    /// base `field` with the first one highest.
    std::vector<Id> leaders;
    std::vector<Id> members;  ///< The ids below `end` whose symbols in this group are all 0.
    /// member_symbols[x * members.size() + m] is the symbol of members[m] in block x.
    std::vector<std::uint8_t> member_symbols;
  };

  /// One symbol for each block of a group, as an index into `leaders`, with the sum of their
  /// losses.
  struct Choice {
    int loss;
    std::uint32_t digits;
  };

  /// There are no groups unless the code is one linear part with enough blocks.
  explicit Cosets(const BoundCode& code)
      : blocks(code.blocks().size()),
        field(code.blocks()[0].width),
        end(std::bit_floor(code.alphabet().size())) {
    if (code.parts().size() != 1 || code.parts()[0].facts.pattern != Pattern::linear) return;
    // A group is as large as leaves 256 ids in each coset.
    Id choices = 1;
    for (; choices * field * 256 <= end; choices *= field) ++group_blocks;
    if (group_blocks < 2 || blocks < 3 * group_blocks || blocks > most_blocks) return;
    for (Id id = 0; id < choices; ++id) append_symbols(code, id, leader_symbols);
    for (std::size_t first = 0; first + group_blocks <= blocks; first += group_blocks) {
      const auto digits_of = [&](const std::uint8_t* values) {
        return std::accumulate(values + first, values + first + group_blocks, Id{0},
                               [&](Id digits, Id value) { return digits * field + value; });
      };
      Group& group = groups.emplace_back(Group{std::vector<Id>(choices), {}, {}});
      for (Id id = 0; id < choices; ++id)
        group.leaders[digits_of(&leader_symbols[id * blocks])] = id;
      group.member_symbols.resize(blocks * (end / choices));
      std::vector<std::uint8_t> values;
      for (Id high = 0; high < end; high += choices, values.clear()) {
        append_symbols(code, high, values);
        const Id leader = group.leaders[digits_of(values.data())];
        for (std::size_t x = 0; x < blocks; ++x)
          group.member_symbols[x * (end / choices) + high / choices] =
              values[x] ^ leader_symbols[leader * blocks + x];
        group.members.push_back(high ^ leader);
      }
    }
  }

  /// Returns the choices of a group that lose at most `limit`, the best first. `losses` has a
  /// byte for each column.
  [[nodiscard]] std::vector<Choice> choices_within(std::size_t group, const std::uint8_t* losses,
                                                   int limit) const {
    std::vector<Choice> choices = {{0, 0}};
    std::vector<Choice> longer;
    for (std::size_t x = group * group_blocks; x < (group + 1) * group_blocks; ++x) {
      // Writing every choice and keeping some takes no branch.
      longer.resize(choices.size() * field);
      Choice* next = longer.data();
      for (const Choice choice : choices) {
        const std::uint8_t* const own = losses + x * field;
        for (Column value = 0, end_value = field; value < end_value; ++value) {
          const int loss = choice.loss + own[value];
          *next = {loss, choice.digits * end_value + value};
          next += loss <= limit ? 1 : 0;
        }
      }
      choices.assign(longer.data(), next);
    }
    // This is a counting sort by loss.
    std::vector<std::uint32_t> places(limit + 1);
    for (const Choice& choice : choices) ++places[choice.loss];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    longer.resize(choices.size());
    for (const Choice& choice : choices) longer[places[choice.loss]++] = choice;
    return longer;
  }

  std::size_t blocks;            ///< The number of blocks.
  Column field;                  ///< The number of symbols, which is the width of a block.
  Id end;                        ///< A power of two. The cosets cover the ids below it.
  std::size_t group_blocks = 0;  ///< g, the number of blocks in a group.
  std::vector<Group> groups;
  /// leader_symbols[id * blocks + x] is the symbol of a leader in block x.
  std::vector<std::uint8_t> leader_symbols;

 private:
  void append_symbols(const BoundCode& code, Id id, std::vector<std::uint8_t>& values) const {
    std::array<Column, most_blocks + 1> index_row;
    code.write_with_pad({&id, 1}, index_row.data());
    for (const Column one : IndexRow(index_row.data()))
      values.push_back(static_cast<std::uint8_t>(one & (field - 1)));
  }
};

}  // namespace runebook::detail
