// Lets a scan of a Reed-Solomon code skip nearly all ids.
//
// The blocks are split into G groups. An id that loses at most L in all loses at most L / G in one
// of them, and few choices of a group's columns lose so little. The ids that share such a choice
// are a coset: one of them XOR each id whose values in that group are zero.
#pragma once

#include "runebook/codes/bound_code.hpp"

namespace runebook::detail {

struct Cosets {
  static constexpr std::size_t most_blocks = 64;

  struct Group {
    /// The choice of the group's values, read as digits with the first highest, indexes an id that
    /// has it.
    std::vector<Id> leaders;
    std::vector<Id> members;                  ///< These have zeros in the group.
    std::vector<std::uint8_t> member_values;  ///< It is indexed by block, and then by member.
  };

  /// A choice of a group's values, with its loss.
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
    Id choices = 1;
    for (; choices * field * 256 <= end; choices *= field) ++group_blocks;
    if (group_blocks < 2 || blocks < 3 * group_blocks || blocks > most_blocks) return;
    for (Id id = 0; id < choices; ++id) append_values(code, id, leader_values);
    for (std::size_t first = 0; first + group_blocks <= blocks; first += group_blocks) {
      const auto digits_of = [&](const std::uint8_t* values) {
        return std::accumulate(values + first, values + first + group_blocks, Id{0},
                               [&](Id digits, Id value) { return digits * field + value; });
      };
      Group& group = groups.emplace_back(Group{std::vector<Id>(choices), {}, {}});
      for (Id id = 0; id < choices; ++id)
        group.leaders[digits_of(&leader_values[id * blocks])] = id;
      group.member_values.resize(blocks * (end / choices));
      std::vector<std::uint8_t> values;
      for (Id high = 0; high < end; high += choices, values.clear()) {
        append_values(code, high, values);
        const Id leader = group.leaders[digits_of(values.data())];
        for (std::size_t x = 0; x < blocks; ++x)
          group.member_values[x * (end / choices) + high / choices] =
              values[x] ^ leader_values[leader * blocks + x];
        group.members.push_back(high ^ leader);
      }
    }
  }

  /// Returns the choices of a group that lose at most `limit`, the best first.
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
    std::vector<std::uint32_t> places(limit + 1);
    for (const Choice& choice : choices) ++places[choice.loss];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    longer.resize(choices.size());
    for (const Choice& choice : choices) longer[places[choice.loss]++] = choice;
    return longer;
  }

  std::size_t blocks;
  Column field;
  Id end;  ///< The cosets cover the ids below this.
  std::size_t group_blocks = 0;
  std::vector<Group> groups;
  std::vector<std::uint8_t> leader_values;  ///< It is indexed by id, and then by block.

 private:
  void append_values(const BoundCode& code, Id id, std::vector<std::uint8_t>& values) const {
    std::array<Column, most_blocks + 1> record;
    code.write_with_pad({&id, 1}, record.data());
    for (const Column one : Record(record.data()))
      values.push_back(static_cast<std::uint8_t>(one & (field - 1)));
  }
};

}  // namespace runebook::detail
