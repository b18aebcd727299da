#pragma once

#include "runebook/error.hpp"
#include "runebook/limits.hpp"
#include "runebook/markers.hpp"

namespace runebook {

/// The ids that a decoder may answer with. Order and repeats do not matter, and PAD is left out.
///
///     const runebook::IdSet digits(book.ids("0123456789"));
///     const std::string number = book.decode(output, {.allowed = &digits});
class IdSet {
 public:
  explicit IdSet(std::span<const Id> ids) {
    for (const Id id : ids) {
      if (id >= limits::capacity) detail::fail<ConfigError>("no alphabet has the id {}", id);
      if (id >= members_.size()) members_.resize(id + 1);
      members_[id] = id != marker::pad ? 1 : 0;
    }
    for (Id id = 0; id < members_.size(); ++id) {
      if (contains(id)) ids_.push_back(id);
    }
    if (ids_.empty()) detail::fail<ConfigError>("the set of allowed ids is empty");
  }

  [[nodiscard]] bool contains(Id id) const { return id < members_.size() && members_[id] != 0; }
  /// Returns the ids in ascending order.
  [[nodiscard]] const std::vector<Id>& ids() const& { return ids_; }
  [[nodiscard]] std::vector<Id> ids() const&& { return ids_; }

 private:
  std::vector<std::uint8_t> members_;
  std::vector<Id> ids_;
};

}  // namespace runebook
