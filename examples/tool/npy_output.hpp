// A .npy file whose length is known only at its end.
#pragma once

#include <ostream>

#include "runebook/io/npy_header.hpp"

#include "tool/common.hpp"

namespace tool {

using Shape = std::vector<std::uint64_t>;

class NpyOutput {
 public:
  /// With `columns` of 0 the array has one dimension.
  NpyOutput(std::ostream& out, ElementType type, std::size_t columns = 0)
      : out_(out), type_(type), columns_(columns) {
    write_header();
  }

  template <class T>
  void append(std::span<T> items) {
    out_.write(reinterpret_cast<const char*>(items.data()), std::ssize(std::as_bytes(items)));
    bytes_ += items.size_bytes();
  }
  void append(std::int64_t value) { append(std::span(&value, 1)); }

  Shape finish() {
    out_.seekp(0);
    return write_header();
  }

 private:
  Shape write_header() {
    Shape shape = {bytes_ / size_of(type_)};
    if (columns_ != 0) shape = {shape[0] / columns_, columns_};
    out_ << runebook::npy_header(type_, shape);
    return shape;
  }

  std::ostream& out_;
  ElementType type_;
  std::size_t columns_;
  std::uint64_t bytes_ = 0;
};

}  // namespace tool
