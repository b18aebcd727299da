#pragma once

#include "runebook/text/alphabet.hpp"

namespace runebook {

/// The ids that a decoder may answer with. Order and repeats do not matter, and PAD is left out.
///
///     const runebook::IdSet digits = book.id_set("0123456789");
///     const std::string number = book.decode(output, {.allowed = &digits});
class IdSet {
 public:
  /// Without their `alphabet`, the ids are taken to be those of any codebook that gets the set.
  explicit IdSet(std::span<const Id> ids, std::optional<Alphabet> alphabet = {})
      : alphabet_(std::move(alphabet)) {
    for (const Id id : ids) {
      if (id >= limits::capacity) detail::fail<ConfigError>("no alphabet has the id {}", id);
      if (id >= members_.size()) members_.resize(id + 1);
      members_[id] = id != marker::pad ? 1 : 0;
    }
    for (Id id = 0; id < members_.size(); ++id) {
      if (contains(id)) ids_.push_back(id);
    }
    if (ids_.empty()) detail::fail<ConfigError>("the set of allowed ids is empty");
    if (alphabet_) check_against(*alphabet_);
  }

  [[nodiscard]] std::optional<Alphabet> alphabet() const { return alphabet_; }

  /// Throws unless `other` has every id of the set, and means the same character by it.
  void check_against(const Alphabet& other) const {
    if (ids_.back() >= other.size())
      detail::fail<ConfigError>("among the allowed ids, {}", other.why_missing_id(ids_.back()));
    const bool is_same =
        !alphabet_ || (alphabet_->size() == other.size() && ids_.back() < other.first_special() &&
                       alphabet_->first_special() == other.first_special() &&
                       alphabet_->lookup().data() == other.lookup().data());
    for (std::size_t i = 0; !is_same && i < ids_.size(); ++i) {
      if (alphabet_->agrees_with(other, ids_[i])) continue;
      detail::fail<ConfigError>(
          "the allowed ids belong to another alphabet, in which the id {} is another character; "
          "make the set with this codebook's id_set",
          ids_[i]);
    }
  }

  [[nodiscard]] bool contains(Id id) const { return id < members_.size() && members_[id] != 0; }
  /// Returns the ids in ascending order.
  [[nodiscard]] const std::vector<Id>& ids() const& { return ids_; }
  [[nodiscard]] std::vector<Id> ids() const&& { return ids_; }

 private:
  std::optional<Alphabet> alphabet_;
  std::vector<std::uint8_t> members_;
  std::vector<Id> ids_;
};

}  // namespace runebook
