// Saves a small file whole or not at all.
#pragma once

#include <chrono>
#include <cstdio>
#if __has_include(<unistd.h>) && !defined(RUNEBOOK_PORTABLE) && !defined(_WIN32)
#include <unistd.h>
#define RUNEBOOK_FSYNC 1
#endif

#include "runebook/io/files.hpp"

namespace runebook::detail {

/// Writes `content` beside `path` and then renames it, so that a failure leaves an earlier file
/// whole.
inline void replace_file(const std::filesystem::path& path, std::string_view content) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status earlier = fs::status(path, error);
  // A device or a pipe is written through, and a link keeps pointing to the file that it names.
  const bool is_stream = fs::is_other(earlier);
  fs::path target = path;
  for (int i = 0; i < 40 && !is_stream && fs::is_symlink(target, error); ++i)
    target = target.parent_path() / fs::read_symlink(target, error);
  const fs::path draft =
      is_stream ? path
                : target.parent_path() /
                      fmt::format(".runebook-{:x}",
                                  std::chrono::steady_clock::now().time_since_epoch().count() ^
                                      reinterpret_cast<std::intptr_t>(&error));
  std::FILE* const file = std::fopen(draft.string().c_str(), is_stream ? "ab" : "wbx");
  if (file == nullptr) fail_on_file("write", path);
  if (fs::is_regular_file(earlier)) fs::permissions(draft, earlier.permissions(), error);
  bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size() &&
                 std::fflush(file) == 0;
#ifdef RUNEBOOK_FSYNC
  written = written && (!fs::is_regular_file(earlier) || fsync(fileno(file)) == 0);
#endif
  written = std::fclose(file) == 0 && written;
  error = {written ? 0 : errno, std::generic_category()};
  if (written && !is_stream) fs::rename(draft, target, error);
  if (!error) return;
  const int cause = error.value();
  if (!is_stream) fs::remove(draft, error);
  fail_on_file("write", path, cause);
}

}  // namespace runebook::detail
