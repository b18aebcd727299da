// The named values of a saved file, whether it spells them as key=value or as JSON.
#pragma once

#include "runebook/text/splitter.hpp"

namespace runebook::detail {

/// A reader takes out the keys that it knows, and refuses whatever is left.
class KeyValues {
 public:
  struct Item {
    std::string key;
    std::string value;
    std::size_t position = 0;  ///< Where the item stood, for messages.
  };

  /// No saved file has more items than this, so a longer one is refused early.
  [[nodiscard]] bool full() const { return items_.size() >= 64; }
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }
  void add(Item item) { items_.push_back(std::move(item)); }

  /// Adds `key=value`. Returns false if `text` is something else.
  bool parse(std::string_view text, std::size_t position) {
    Splitter halves(text, '=');
    const std::string_view key = trim(halves.next());
    if (!halves.more() || full()) return false;
    add({std::string(key), std::string(trim(halves.rest())), position});
    return true;
  }

  std::optional<std::string> take(std::string_view key) {
    const auto found = std::find_if(items_.begin(), items_.end(),
                                    [&](const Item& item) { return item.key == key; });
    if (found == items_.end()) return std::nullopt;
    std::string value = std::move(found->value);
    items_.erase(found);
    return value;
  }

 private:
  std::vector<Item> items_;
};

}  // namespace runebook::detail
