// A .npy file whose length is known only at its end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>
#include <utility>
#include <vector>

#include "runebook/io/files.hpp"
#include "runebook/io/npy_header.hpp"
#include "tool/files.hpp"

namespace tool {

class NpyOutput {
 public:
  /// With `columns` of 0 the array has one dimension.
  NpyOutput(Outputs& outputs, fs::path path, runebook::NpyType type, std::size_t columns = 0)
      : path_(std::move(path)), out_(outputs.open(path_)), type_(type), columns_(columns) {
    write_header();
  }

  void append(std::span<const std::byte> bytes) {
    out_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    if (!out_) runebook::fail_on_file("write", path_);
    bytes_ += bytes.size();
  }

  void append(std::int64_t value) { append(std::as_bytes(std::span(&value, 1))); }

  void finish() {
    out_.seekp(0);
    write_header();
  }

 private:
  void write_header() {
    std::vector<std::uint64_t> shape = {bytes_ / type_.bytes};
    if (columns_ != 0) shape = {shape[0] / columns_, columns_};
    out_ << runebook::npy_header(type_, shape);
  }

  fs::path path_;
  std::ostream& out_;
  runebook::NpyType type_;
  std::size_t columns_;
  std::uint64_t bytes_ = 0;
};

}  // namespace tool
