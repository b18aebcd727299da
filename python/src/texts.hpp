// Views Python's strings where they lie, without converting them to UTF-8.
#pragma once

#include <filesystem>
#include "arrow.hpp"

namespace binding {

inline bool is_text(nb::handle object) {
  return PyUnicode_Check(object.ptr()) || PyBytes_Check(object.ptr());
}

/// Takes a `str`, or `bytes` that hold UTF-8. The view lasts as long as the object.
RUNEBOOK_INLINE inline TextView text_in(nb::handle object) {
  PyObject* const text = object.ptr();
  if (PyBytes_Check(text))
    return {PyBytes_AS_STRING(text), static_cast<std::size_t>(PyBytes_GET_SIZE(text))};
  // Before Python 3.12, asking for the length also makes the storage ready.
  const auto size = static_cast<std::size_t>(
      PY_VERSION_HEX < 0x030C0000 ? PyUnicode_GetLength(text) : PyUnicode_GET_LENGTH(text));
  const void* const data = PyUnicode_DATA(text);
  if (PyUnicode_IS_ASCII(text)) return {static_cast<const char*>(data), size};
  const auto kind = PyUnicode_KIND(text);
  if (kind == PyUnicode_1BYTE_KIND)
    return TextView::of_code_points(static_cast<const Py_UCS1*>(data), size);
  if (kind == PyUnicode_2BYTE_KIND)
    return TextView::of_code_points(static_cast<const Py_UCS2*>(data), size);
  return TextView::of_code_points(static_cast<const Py_UCS4*>(data), size);
}

inline TextView required_text(nb::handle object, const char* name) {
  if (!is_text(object)) refuse_type(object, name, "str or bytes");
  return text_in(object);
}

/// What `as_texts` in _texts.py returns: a list, a tuple or an Arrow column. It keeps the strings
/// alive, even if a list changes later.
class Texts {
 public:
  /// `name` says in a message what an item is.
  Texts(nb::handle items, const std::string& name) {
    if (!PyList_CheckExact(items.ptr()) && !PyTuple_CheckExact(items.ptr())) {
      arrow_ = std::make_shared<const ArrowColumn>(items, views_);
    } else {
      source_ = nb::tuple(items);
      views_.resize(nb::len(source_));
      TextView* next = views_.data();
      for (const nb::handle item : nb::borrow<nb::tuple>(source_)) {
        *next = is_text(item) ? text_in(item) : convert(item, name, next - views_.data());
        ++next;
      }
    }
    for (const TextView& text : views_) work_ += text.size() + 16;
  }

  [[nodiscard]] auto begin() const { return views_.begin(); }
  [[nodiscard]] auto end() const { return views_.end(); }
  /// Returns a measure of the time that encoding takes, in code units.
  [[nodiscard]] std::size_t work() const { return work_; }

  /// Returns the texts as Python objects, for pickling. An Arrow slice would pickle its whole
  /// column.
  [[nodiscard]] nb::object source() const {
    if (!arrow_) return source_;
    nb::list all;
    for (const TextView& text : counting_characters()) {
      const char* const data = text.bytes().data();
      const auto size = static_cast<Py_ssize_t>(text.size());
      PyObject* const item = text.is_utf8()
                                 ? PyBytes_FromStringAndSize(data, size)
                                 : PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, data, size);
      if (item == nullptr) throw nb::python_error();
      all.append(nb::steal(item));
    }
    return all;
  }

  /// Arrow's strings are UTF-8, but Python's offsets count characters. This gives each such text
  /// one code unit for each character, so that the library's offsets count those.
  [[nodiscard]] Texts counting_characters() const {
    Texts copy = *this;
    if (!arrow_ || !arrow_->holds_strings()) return copy;
    const auto points = std::make_shared<std::vector<std::u32string>>(views_.size());
    for (std::size_t i = 0; i < views_.size(); ++i) {
      std::u32string& own = (*points)[i];
      for (std::size_t at = 0; at < views_[i].size(); at += views_[i].decode(at).length) {
        // An ill-formed sequence must stay one, and a lone surrogate is that in UTF-32.
        const utf8::Decoded next = views_[i].decode(at);
        own += next.fault == utf8::Fault::none ? next.character : 0xDC00 + views_[i].unit(at);
      }
      copy.views_[i] = own;
    }
    copy.points_ = points;
    return copy;
  }

 private:
  RUNEBOOK_NOINLINE TextView convert(nb::handle item, const std::string& name,
                                     std::ptrdiff_t index) {
    const nb::object& text = converted_.emplace_back(call(imports->as_text, item));
    if (!is_text(text)) refuse_type(item, fmt::format("{} {}", name, index), "str or bytes");
    return text_in(text);
  }

  std::vector<TextView> views_;
  std::size_t work_ = 0;
  nb::object source_;
  std::vector<nb::object> converted_;
  std::shared_ptr<const ArrowColumn> arrow_;
  std::shared_ptr<const void> points_;
};

/// A list of sentences, each of which makes `Texts`.
class Sentences {
 public:
  Sentences(nb::handle items, const std::string& name) {
    for (const nb::handle words : items) {
      work_ +=
          sentences_.emplace_back(words, fmt::format("in {} {}, the word", name, sentences_.size()))
              .work() +
          16;
    }
  }

  [[nodiscard]] auto begin() const { return sentences_.begin(); }
  [[nodiscard]] auto end() const { return sentences_.end(); }
  [[nodiscard]] std::size_t work() const { return work_; }

  [[nodiscard]] nb::object source() const {
    nb::list all;
    for (const Texts& words : sentences_) all.append(words.source());
    return all;
  }

  [[nodiscard]] Sentences counting_characters() const {
    Sentences copy = *this;
    for (Texts& words : copy.sentences_) words = words.counting_characters();
    return copy;
  }

 private:
  std::vector<Texts> sentences_;
  std::size_t work_ = 0;
};

inline std::filesystem::path path_in(const nb::bytes& path) {
  const std::string_view name = text_in(path).bytes();
  if (name.find('\0') != std::string_view::npos) throw Error("a path cannot hold a NUL");
  return name;
}

}  // namespace binding
