// Views texts that are lists of strings and special tokens.
#pragma once

#include "runebook/batch/layout.hpp"
#include "texts.hpp"

namespace binding {

/// What `as_texts` returns, if some of its items are lists of parts. It keeps the strings alive.
class PartLists {
 public:
  /// Tests whether a batch has such an item.
  static bool suit(nb::handle items) {
    if (!is_sequence(items)) return false;
    const std::span<PyObject*> all = items_of(items);
    return std::any_of(all.begin(), all.end(), is_sequence);
  }

  PartLists(nb::handle items, const std::string& name) {
    const nb::tuple all(is_sequence(items) ? nb::borrow(items) : Texts(items, name).source());
    parts_.reserve(3 * all.size());
    kept_.reserve(3 * all.size());
    std::vector<std::size_t> ends;
    ends.reserve(all.size());
    for (const nb::handle item : all) {
      if (!add(item))
        refuse_type(
            item, fmt::format("{} {}", name, ends.size()),
            "str, bytes, or a list of those with a Special (words need is_split_into_words)");
      ends.push_back(parts_.size());
    }
    lists_.reserve(ends.size());
    std::size_t first = 0;
    for (const std::size_t end : ends) {
      lists_.emplace_back(parts_.data() + first, end - first);
      first = end;
    }
    for (const TextPart& part : parts_) work_ += part.text.size() + 16;
  }

  // The lists point into `parts_`, which a move keeps in place.
  PartLists(const PartLists&) = delete;
  PartLists(PartLists&&) = default;
  PartLists& operator=(PartLists&&) = default;

  [[nodiscard]] auto begin() const { return lists_.begin(); }
  [[nodiscard]] auto end() const { return lists_.end(); }
  [[nodiscard]] std::size_t work() const { return work_; }

  /// Returns the texts as Python objects, for pickling.
  [[nodiscard]] nb::object source() const {
    nb::list all;
    auto next = kept_.begin();
    for (const std::span<const TextPart> list : lists_) {
      nb::list own;
      for (std::size_t i = 0; i < list.size(); ++i) own.append(*next++);
      all.append(own);
    }
    return all;
  }

  [[nodiscard]] PartLists counting_characters() const { return {source(), "text"}; }

 private:
  static bool is_sequence(nb::handle item) {
    return PyList_Check(item.ptr()) || PyTuple_Check(item.ptr());
  }

  static std::span<PyObject*> items_of(nb::handle list) {
    return {PySequence_Fast_ITEMS(list.ptr()),
            static_cast<std::size_t>(PySequence_Fast_GET_SIZE(list.ptr()))};
  }

  /// Several strings without a special token are more likely words or a pair, so they are refused.
  bool add(nb::handle item) {
    if (!is_sequence(item))
      return add_text(is_text(item) ? nb::borrow(item) : call(imports->as_text, item));
    bool has_special = false;
    for (const nb::handle part : items_of(item)) {
      if (part.type().is(imports->special)) {
        // The object is frozen, so its name lasts as long as it does.
        parts_.emplace_back(Special{nb::cast<std::string_view>(part.attr(imports->name))});
        kept_.push_back(nb::borrow(part));
        has_special = true;
      } else if (!add_text(nb::borrow(part))) {
        return false;
      }
    }
    return has_special || items_of(item).size() < 2;
  }

  bool add_text(nb::object text) {
    if (!is_text(text)) return false;
    parts_.emplace_back(text_in(text));
    kept_.push_back(std::move(text));
    return true;
  }

  std::vector<TextPart> parts_;
  std::vector<nb::object> kept_;  ///< The object of each part.
  std::vector<std::span<const TextPart>> lists_;
  std::size_t work_ = 0;
};

}  // namespace binding
