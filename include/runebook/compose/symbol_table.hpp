// Maps tokens to ids and back. Two tokens are the same if their bytes are.
#pragma once

#include <unordered_map>

#include "runebook/base/error.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook::detail {

class SymbolTable {
 public:
  [[nodiscard]] const std::vector<std::string>& symbols() const { return symbols_; }

  [[nodiscard]] Id find(std::string_view token) const {
    const auto found = ids_.find(token);
    return found == ids_.end() ? no_id : found->second;
  }

  /// Returns the token's id, new or old.
  Id add(std::string_view token) {
    if (const Id known = find(token); known != no_id) return known;
    const auto id = static_cast<Id>(symbols_.size());
    if (id == no_id) fail<SizeError>("a vocabulary holds at most {} tokens", no_id);
    symbols_.emplace_back(token);
    try {
      ids_.emplace(symbols_.back(), id);
    } catch (...) {
      symbols_.pop_back();
      throw;
    }
    return id;
  }

  /// Forgets the ids from `size` up.
  void truncate(std::size_t size) {
    for (; symbols_.size() > size; symbols_.pop_back()) ids_.erase(symbols_.back());
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::vector<std::string> symbols_;
  std::unordered_map<std::string, Id, Hash, std::equal_to<>> ids_;
};

}  // namespace runebook::detail
