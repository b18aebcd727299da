#pragma once

#include "runebook/chain/tree.hpp"
#include "runebook/decode/ranking.hpp"

namespace runebook::detail {

/// Returns the one-hot blocks of a part, without those that its key shows to be redundant.
inline std::vector<Block> steps_of(const BoundCode::BoundPart& part) {
  std::vector<Block> blocks = part.placement.blocks;
  std::erase_if(blocks, [&](const Block& block) {
    bool offers_choice = part.facts.key.shapes.empty() || block.may_be_absent();
    for (const std::vector<Pick>& shape : part.facts.key.shapes) {
      for (const Pick& pick : shape) {
        offers_choice |=
            pick.width > 1 && part.placement.offset + pick.offset - block.offset < block.width;
      }
    }
    return !block.is_one_hot() || !offers_choice;
  });
  return blocks;
}

RUNEBOOK_API std::vector<Block> chain_blocks(const BoundCode& code) {
  const Id extent = code.alphabet().extent();
  std::vector<Block> blocks;
  std::uint64_t period = 1;
  for (const BoundCode::BoundPart& part : code.parts()) {
    std::vector<Block> own = steps_of(part);
    if (own.empty()) continue;
    if (part.facts.period >= extent) return own;
    // Unless one part will do alone, the first few may do together.
    const std::uint64_t longer = std::lcm(period, std::max<std::uint64_t>(part.facts.period, 1));
    if (period >= extent || longer == period) continue;
    blocks.insert(blocks.end(), own.begin(), own.end());
    period = longer;
  }
  if (period >= extent) return blocks;
  // A cycle will do for the rest, if it moves on before those parts repeat.
  for (const BoundCode::BoundPart& part : code.parts()) {
    for (std::size_t i = 0; part.facts.period == 1 && i < part.facts.separations.size(); ++i) {
      const Separation& apart = part.facts.separations[i];
      if (apart.period != complete || apart.least_gap > period) continue;
      blocks.push_back(part.placement.blocks[i]);
      std::sort(blocks.begin(), blocks.end(),
                [](const Block& a, const Block& b) { return a.offset < b.offset; });
      return blocks;
    }
  }
  return {};
}

ChainTree::ChainTree(const Codebook& book, const IdSet* allowed)
    : book_(book), blocks_(chain_blocks(code_of(book))) {
  if (blocks_.empty()) refuse();
  if (blocks_.size() > limits::chain_steps) {
    fail<ConfigError>("a chain of {} steps is past the limit of {}", blocks_.size(),
                      limits::chain_steps);
  }
  const Candidates candidates(code_of(book), allowed);
  if (allowed != nullptr) allowed_ = *allowed;

  const std::size_t count = candidates.size();
  std::vector<Id> ids;
  ids.reserve(count);
  std::vector<Column> steps(blocks_.size() * count);
  candidates.for_each_run([&](std::span<const Id> run, const Column* index_rows) {
    for (const Id id : run) {
      write_path(IndexRow(index_rows), &steps[ids.size()], count);
      ids.push_back(id);
      index_rows += code_of(book).index_row_size();
    }
  });
  grow(ids, steps);
}

void ChainTree::refuse() const {
  fail<ConfigError>(
      "a chain needs one-hot blocks that tell all ids apart, and this code has none such; "
      "segment-4 "
      "works, as does the code segment over any alphabet");
}

void ChainTree::write_path(IndexRow index_row, Column* path, std::size_t stride) const {
  const Column* one = index_row.begin();
  for (const Block& block : blocks_) {
    while (one != index_row.end() && *one < block.offset) ++one;
    const bool is_present = one != index_row.end() && *one - block.offset < block.width;
    *path = is_present ? *one - block.offset : no_column;
    path += stride;
  }
}

std::vector<Column> ChainTree::paths(std::span<const Id> ids) const {
  std::vector<Column> all(ids.size() * blocks_.size());
  Column* path = all.data();
  visit_index_rows(code_of(book_), Source(ids), {}, [&](std::span<const Column* const> index_rows) {
    for (const Column* cells : index_rows) {
      write_path(IndexRow(cells), path, 1);
      path += blocks_.size();
    }
  });
  return all;
}

/// `steps` holds the first step of all ids, then the second, and so on.
void ChainTree::grow(std::span<const Id> ids, std::span<const Column> steps) {
  const auto count = static_cast<std::uint32_t>(ids.size());
  // A radix sort brings the ids with one prefix together. Adding 1 puts an ended path first.
  std::vector<std::uint32_t> order(count);
  std::vector<std::uint32_t> sorted(count);
  std::iota(order.begin(), order.end(), 0U);
  for (std::size_t step = blocks_.size(); step-- > 0; order.swap(sorted)) {
    const Column* columns = &steps[step * count];
    std::vector<std::uint32_t> places(blocks_[step].width + 1);
    for (std::uint32_t i = 0; i < count; ++i) ++places[columns[i] + 1];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const std::uint32_t i : order) sorted[places[columns[i] + 1]++] = i;
  }

  // Until a node is split, `firsts_` has the place of its first id in that order.
  columns_ = parents_ = firsts_ = {0};
  values_ = {count};
  leaves_.assign(book_.size(), no_node);
  Node node = root;
  for (std::size_t step = 0; node < columns_.size(); ++step) {
    const auto column_at = [&](std::size_t place) {
      return step < blocks_.size() ? steps[step * count + order[place]] : no_column;
    };
    for (const std::size_t end_of_level = columns_.size(); node < end_of_level; ++node) {
      std::uint32_t place = std::exchange(firsts_[node], static_cast<Node>(columns_.size()));
      const std::uint32_t end = place + values_[node];
      if (column_at(place) == no_column) {
        if (values_[node] != 1 || node == root) refuse();
        values_[node] = ids[order[place]];
        leaves_[values_[node]] = node;
        continue;
      }
      while (place < end) {
        const Column column = column_at(place);
        firsts_.push_back(place);
        while (place < end && column_at(place) == column) ++place;
        columns_.push_back(column);
        parents_.push_back(node);
        values_.push_back(place - firsts_.back());
      }
    }
  }
  firsts_.push_back(node);
}

}  // namespace runebook::detail
