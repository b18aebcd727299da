#include <array>
#include <cstdio>
#include <iostream>

#include "runebook/io/files.hpp"
#include "tool/files.hpp"

namespace tool {

Input::Input(const fs::path& path) : name_(path == "-" ? "standard input" : path) {
  if (path == "-") {
    file_.std::ios::rdbuf(std::cin.rdbuf());
    return;
  }
  file_ = runebook::open_for_reading(path);
  if (fs::is_regular_file(path)) size_ = fs::file_size(path);
}

std::size_t Input::read(std::span<char> buffer) {
  file_.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
  // Standard input is read through C's stream, which keeps its errors to itself.
  if (file_.bad() || std::ferror(stdin) != 0) runebook::fail_on_file("read", name_);
  return static_cast<std::size_t>(file_.gcount());
}

std::string read_file(const fs::path& path) {
  Input input(path);
  std::string text;
  text.reserve(input.size().value_or(0));
  std::array<char, 65536> chunk;
  while (const std::size_t size = input.read(chunk)) text.append(chunk.data(), size);
  return text;
}

}  // namespace tool
