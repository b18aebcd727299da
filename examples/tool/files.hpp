// The tool's inputs and outputs. The path "-" is standard input or standard output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iosfwd>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tool {

namespace fs = std::filesystem;

class Input {
 public:
  explicit Input(const fs::path& path);

  [[nodiscard]] std::istream& stream() { return file_; }
  /// What to call it in messages.
  [[nodiscard]] const fs::path& name() const { return name_; }
  /// Only a regular file has one.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  /// Fills `buffer` unless the input ends first, and returns how many bytes that took.
  std::size_t read(std::span<char> buffer);

 private:
  fs::path name_;
  std::ifstream file_;
  std::optional<std::uint64_t> size_;
};

std::string read_file(const fs::path& path);

/// Files that appear together and whole, or not at all: each is written under another name and
/// renamed by `commit`. An error or a signal removes them, and leaves earlier files as they were.
class Outputs {
 public:
  /// No output may replace one of `inputs`.
  explicit Outputs(std::vector<fs::path> inputs = {});
  Outputs(std::initializer_list<fs::path> inputs) : Outputs(std::vector<fs::path>(inputs)) {}
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;
  ~Outputs();

  static bool is_stdout(const fs::path& path) { return path == "-" || path == "/dev/stdout"; }
  /// Standard output, a device or a pipe, which has no files beside it.
  static bool is_stream(const fs::path& path);

  /// A seekable stream that becomes `path`.
  std::ostream& open(const fs::path& path);
  /// Makes a folder for outputs, unless it exists.
  void make_folder(const fs::path& path);
  /// Has `commit` remove a file that belongs to the outputs being replaced.
  void drop(const fs::path& path);
  /// Throws unless the disk of the file that was opened last has room for `bytes`.
  void require_space(double bytes) const;
  /// Throws if any write has failed so far.
  void check();
  void commit();

 private:
  struct File {
    fs::path name;
    fs::path target;  ///< Empty for a stream.
    fs::path draft;
    std::fstream stream;
  };

  [[nodiscard]] bool is_input(const fs::path& path) const;

  std::vector<fs::path> inputs_;
  std::list<File> files_;
  std::vector<fs::path> dropped_;
};

}  // namespace tool
