// A file to read. The path "-" is standard input.
#pragma once

#include <istream>

#include "tool/descriptor.hpp"

namespace tool {

class Input : private FileBuffer {
 public:
  explicit Input(const fs::path& path);

  using FileBuffer::name;
  [[nodiscard]] std::istream& stream() { return stream_; }
  /// Only a regular file that was named has a size.
  [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }

  void seek(std::uint64_t offset) { stream_.seekg(static_cast<std::streamoff>(offset)); }

  /// Returns the bytes that have arrived, up to `most`, and none only at the end. They last until
  /// the next read.
  std::string_view next_chunk(std::uint64_t most = UINT64_MAX);
  std::string read_all(std::uint64_t most = UINT64_MAX);

  /// Runs `read`, and puts the file's name before any error in its content. If the file starts as
  /// a known format other than UTF-8 text does, the message says so.
  template <class Read>
  auto naming_errors(const Read& read) {
    try {
      return read();
    } catch (const ConfigError&) {
      throw;
    } catch (const runebook::AccessError&) {
      throw;
    } catch (const runebook::Error& error) {
      throw FileError(explain(error.what()));
    }
  }

 private:
  int_type underflow() override;
  [[nodiscard]] std::string explain(std::string_view message) const;

  std::istream stream_{this};
  std::optional<std::uint64_t> size_;
  std::string start_;  ///< The first bytes that were read.
};

}  // namespace tool
