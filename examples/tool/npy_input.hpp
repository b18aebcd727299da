// Reads .npy files.
#pragma once

#include "runebook/io/npy.hpp"
#include "tool/input.hpp"

namespace tool {

/// A .npy file that is open for reading.
struct NpyInput {
  explicit NpyInput(const fs::path& path)
      : input(path),
        reader(input.naming_errors([&] { return runebook::NpyReader(input.stream()); })) {}

  Input input;
  runebook::NpyReader reader;
};

/// Hands out the items of a one-dimensional array one by one, and reads them in blocks.
template <class T>
class Items {
 public:
  explicit Items(const fs::path& path) : file_(path) {}

  [[nodiscard]] std::uint64_t left() const { return file_.reader.left() + unused_.size(); }

  T next() {
    if (unused_.empty()) {
      file_.input.naming_errors(
          [&] { unused_ = std::span(block_).first(file_.reader.read(std::span(block_))); });
    }
    if (unused_.empty()) throw FileError(file_.input.name().string() + " is too short");
    return std::exchange(unused_, unused_.subspan(1))[0];
  }

 private:
  NpyInput file_;
  std::vector<T> block_ = std::vector<T>(8192);
  std::span<T> unused_;
};

}  // namespace tool
