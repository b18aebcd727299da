// The prefix tree of a chain: a node for each prefix of steps that some id has.
#pragma once

#include "runebook/codebook/codebook.hpp"

namespace runebook::detail {

/// Returns the block of each step, or none if the code does not suit a chain. Saved weights depend
/// on this choice. It looks only at the code and the capacity, so it is the same for every allowed
/// set, and for an alphabet that grows.
RUNEBOOK_API std::vector<Block> chain_blocks(const BoundCode& code);

/// Nodes are numbered level by level from the root at 0, so the children of a node are neighbours.
class ChainTree {
 public:
  using Node = std::uint32_t;
  static constexpr Node root = 0;
  static constexpr Node no_node = no_id;
  /// A path has this in place of the steps after its end.
  static constexpr Column no_column = no_id;

  RUNEBOOK_API ChainTree(const Codebook& book, const IdSet* allowed);

  [[nodiscard]] const Codebook& book() const { return book_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] const IdSet* allowed() const { return allowed_ ? &*allowed_ : nullptr; }

  /// Returns a column within each step's block for each id, back to back. It checks the ids.
  [[nodiscard]] RUNEBOOK_API std::vector<Column> paths(std::span<const Id> ids) const;

  [[nodiscard]] bool is_leaf(Node node) const { return firsts_[node] == firsts_[node + 1]; }
  [[nodiscard]] Id id(Node leaf) const { return values_[leaf]; }
  /// Returns `no_node` for an id of the alphabet that the chain does not cover.
  [[nodiscard]] Node leaf(Id id) const { return leaves_[id]; }
  [[nodiscard]] std::size_t node_count() const { return columns_.size(); }
  /// Returns the number of ids that start with a node's prefix.
  [[nodiscard]] std::uint32_t size(Node node) const { return is_leaf(node) ? 1 : values_[node]; }
  [[nodiscard]] Node parent(Node node) const { return parents_[node]; }
  [[nodiscard]] Column column(Node node) const { return columns_[node]; }
  [[nodiscard]] Node first_child(Node node) const { return firsts_[node]; }
  /// Returns the ascending columns of a node's children.
  [[nodiscard]] std::span<const Column> next(Node node) const {
    return {columns_.data() + firsts_[node], columns_.data() + firsts_[node + 1]};
  }

  [[nodiscard]] Node child(Node node, Column column) const {
    const std::span<const Column> columns = next(node);
    const auto found = std::lower_bound(columns.begin(), columns.end(), column);
    if (found == columns.end() || *found != column) return no_node;
    return firsts_[node] + static_cast<Node>(found - columns.begin());
  }

  [[nodiscard]] Node find(std::span<const Column> prefix) const {
    Node node = root;
    for (std::size_t i = 0; i < prefix.size() && node != no_node; ++i)
      node = child(node, prefix[i]);
    return node;
  }

 private:
  RUNEBOOK_API void write_path(IndexRow index_row, Column* path, std::size_t stride) const;
  RUNEBOOK_API void grow(std::span<const Id> ids, std::span<const Column> steps);
  [[noreturn]] RUNEBOOK_API void refuse() const;

  Codebook book_;
  std::optional<IdSet> allowed_;
  std::vector<Block> blocks_;
  std::vector<Column> columns_;
  std::vector<Node> parents_;
  std::vector<Node> firsts_;
  std::vector<Node> leaves_;
  std::vector<std::uint32_t> values_;  ///< A leaf has its id here, and any other node its size.
};

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/chain/tree-inl.hpp"
#endif
