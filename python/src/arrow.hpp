// Reads Arrow string arrays in place, through the Arrow PyCapsule interface. That needs no Arrow
// library, and serves pyarrow, Polars and pandas alike.
#pragma once

#include <list>

#include "binding.hpp"

namespace binding {

// The Arrow C data interface and C stream interface fix the layout of these three structures.

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t child_count;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;
  std::int64_t offset;
  std::int64_t buffer_count;
  std::int64_t child_count;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowStream {
  int (*get_schema)(ArrowStream*, ArrowSchema*);
  int (*get_next)(ArrowStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowStream*);
  void (*release)(ArrowStream*);
  void* private_data;
};

/// Keeps the memory of a column alive, so that views of its strings stay valid.
class ArrowColumn {
 public:
  /// Appends a view of each string to `texts`. A null or a NaN is an empty string.
  ArrowColumn(nb::handle object, std::vector<TextView>& texts) {
    const auto capsules = nb::cast<nb::tuple>(call(imports->arrow_capsules, object));
    Owned<ArrowSchema> schema;
    if (capsules.size() == 2) {
      schema.take(capsules[0], "arrow_schema");
      chunks_.emplace_back().take(capsules[1], "arrow_array");
      append(schema, chunks_.back(), texts);
      return;
    }
    Owned<ArrowStream> stream;
    stream.take(capsules[0], "arrow_array_stream");
    const auto check = [&](int status) {
      if (status == 0) return;
      const char* cause = stream.get_last_error(&stream);
      throw Error(
          fmt::format("the Arrow stream failed: {}", printable(cause != nullptr ? cause : "")));
    };
    // A producer may be written in Python.
    check(parked_at_exit([&] { return stream.get_schema(&stream, &schema); }));
    while (true) {
      ArrowArray& chunk = chunks_.emplace_back();
      check(parked_at_exit([&] { return stream.get_next(&stream, &chunk); }));
      if (chunk.release == nullptr) break;
      append(schema, chunk, texts);
    }
  }

  /// A column of strings stands for `str` objects, and a binary one for `bytes`.
  [[nodiscard]] bool holds_strings() const { return holds_strings_; }

 private:
  template <class Structure>
  struct Owned : Structure {
    Owned() : Structure{} {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
      if (this->release != nullptr) parked_at_exit([this] { this->release(this); });
    }

    /// Moves the structure out of its capsule, and marks that as consumed, as the interface asks.
    void take(nb::handle capsule, const char* kind) {
      auto* const given = static_cast<Structure*>(PyCapsule_GetPointer(capsule.ptr(), kind));
      if (given == nullptr) throw nb::python_error();
      if (given->release == nullptr) throw Error("the Arrow data has been consumed already");
      static_cast<Structure&>(*this) = *given;
      given->release = nullptr;
    }
  };

  template <class T>
  static T load(const void* buffer, std::int64_t index) {
    T value;
    std::memcpy(&value, static_cast<const char*>(buffer) + index * sizeof value, sizeof value);
    return value;
  }

  template <class Offset>
  static TextView between_offsets(const ArrowArray& array, std::int64_t at) {
    const auto begin = load<Offset>(array.buffers[1], at);
    return {static_cast<const char*>(array.buffers[2]) + begin,
            static_cast<std::size_t>(load<Offset>(array.buffers[1], at + 1) - begin)};
  }

  /// A view holds a length and up to 12 bytes, or a length, a prefix, a buffer's index and an
  /// offset.
  static TextView in_view(const ArrowArray& array, std::int64_t at) {
    const char* const view = static_cast<const char*>(array.buffers[1]) + 16 * at;
    const auto size = load<std::uint32_t>(view, 0);
    if (size <= 12) return {view + 4, size};
    return {static_cast<const char*>(array.buffers[2 + load<std::int32_t>(view, 2)]) +
                load<std::int32_t>(view, 3),
            size};
  }

  static std::int64_t dictionary_index(char format, const void* buffer, std::int64_t at) {
    const char width = static_cast<char>(format | 0x20);  // An index is never negative.
    if (width == 'c') return load<std::uint8_t>(buffer, at);
    if (width == 's') return load<std::uint16_t>(buffer, at);
    return width == 'i' ? load<std::uint32_t>(buffer, at) : load<std::int64_t>(buffer, at);
  }

  static TextView item(const ArrowSchema& schema, const ArrowArray& array, std::int64_t index) {
    const std::int64_t at = array.offset + index;
    const char format = schema.format[0];
    if (format == 'n' || (array.buffers[0] != nullptr &&
                          (load<std::uint8_t>(array.buffers[0], at / 8) >> at % 8 & 1) == 0))
      return {};
    if (schema.dictionary != nullptr)
      return item(*schema.dictionary, *array.dictionary,
                  dictionary_index(format, array.buffers[1], at));
    if (format == 'v') return in_view(array, at);
    if (format == 'u' || format == 'z') return between_offsets<std::int32_t>(array, at);
    if (format == 'U' || format == 'Z') return between_offsets<std::int64_t>(array, at);
    // A column in which every text is missing is often taken for one of numbers.
    if ((format == 'g' && std::isnan(load<double>(array.buffers[1], at))) ||
        (format == 'f' && std::isnan(load<float>(array.buffers[1], at))))
      return {};
    refuse(schema.format);
  }

  [[noreturn]] static void refuse(std::string_view format) {
    throw nb::type_error(
        fmt::format("expected one Arrow column of strings, but the data has the format {}",
                    excerpt(format))
            .c_str());
  }

  void append(const ArrowSchema& schema, const ArrowArray& array, std::vector<TextView>& texts) {
    const std::string_view format =
        (schema.dictionary != nullptr ? *schema.dictionary : schema).format;
    holds_strings_ = format == "u" || format == "U" || format == "vu";
    if (format.size() != 1 && format != "vu" && format != "vz") refuse(format);
    for (std::int64_t i = 0; i < array.length; ++i) texts.push_back(item(schema, array, i));
  }

  std::list<Owned<ArrowArray>> chunks_;
  bool holds_strings_ = false;
};

}  // namespace binding
