// Opens files, and says why if that fails.
//
//     std::ifstream in = runebook::open_for_reading("weights.npy");
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "runebook/base/error.hpp"
#include "runebook/text/printable.hpp"

namespace runebook {

/// A file that the system cannot open, read or write. The message names the file.
class AccessError : public FileError {
 public:
  AccessError(const std::string& message, int number) : FileError(message), number_(number) {}

  /// Returns the value that `errno` had.
  [[nodiscard]] int number() const noexcept { return number_; }

 private:
  int number_;
};

/// Returns a path for a message. On Windows, `path.string()` can fail for a name in another script.
inline std::string printable_path(const std::filesystem::path& path) {
  const std::u8string name = path.u8string();
  return printable({reinterpret_cast<const char*>(name.data()), name.size()});
}

/// Throws for the system call that has just failed on `path`.
[[noreturn]] inline void fail_on_file(const char* action, const std::filesystem::path& path,
                                      int error = errno) {
  throw AccessError(fmt::format("cannot {} {}: {}", action, printable_path(path),
                                std::generic_category().message(error)),
                    error);
}

inline std::ifstream open_for_reading(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_on_file("read", path);
  if (std::filesystem::is_directory(path)) fail_on_file("read", path, EISDIR);
  return file;
}

/// Runs `read`, and puts the file's name before the message of any error in its content.
template <class Read>
auto naming_file(const std::filesystem::path& path, const Read& read) {
  try {
    return read();
  } catch (const AccessError&) {
    throw;
  } catch (const Error& error) {
    throw FileError(printable_path(path) + ": " + error.what());
  }
}

}  // namespace runebook
