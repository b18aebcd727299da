#pragma once

#include <atomic>
#include <charconv>
#include <chrono>

#include "runebook/io/save_file.hpp"
#include "runebook/random.hpp"

#ifdef RUNEBOOK_POSIX
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace runebook {
namespace detail {

/// Follows the links one at a time, because the entries of /dev/fd look like links to files but
/// stand for open descriptors.
inline Destination follow_links(const std::filesystem::path& path, int& links_left) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path next = fs::absolute(path, error);
  if (error || path.empty()) fail_on_file("write", path, ENOENT);
  while (true) {
    if (!next.has_filename()) next = next.parent_path();
    if (!next.has_filename()) return {next, std::nullopt, false};
    const fs::path folder = follow_links(next.parent_path(), links_left).path;
    const fs::path name = next.filename();
    next = name == "." ? folder : (name == ".." ? folder.parent_path() : folder / name);
#ifdef RUNEBOOK_POSIX
    if (folder == "/dev/fd" ||
        (folder.filename() == "fd" && folder.native().starts_with("/proc/"))) {
      int number = -1;
      std::from_chars(name.c_str(), name.c_str() + name.native().size(), number);
      const bool is_own = folder == fs::weakly_canonical("/dev/fd", error) ||
                          folder == fs::weakly_canonical("/proc/thread-self/fd", error);
      return {next, is_own ? std::optional(number) : std::nullopt, true};
    }
#endif
    if (!fs::is_symlink(next, error)) return {next, std::nullopt, fs::is_other(next, error)};
    if (--links_left < 0) fail_on_file("follow", path, ELOOP);
    next = folder / fs::read_symlink(next, error);
  }
}

/// Writes `content` to `file`, which is the destination itself if that is a stream, and otherwise a
/// new draft. Returns 0, or the value of `errno`.
#ifdef RUNEBOOK_POSIX
inline int write_content(const Destination& to, const std::filesystem::path& file, bool replaces,
                         std::string_view content) {
  const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY | (to.is_stream ? O_APPEND : O_CREAT | O_EXCL);
  const int out =
      to.descriptor ? dup(*to.descriptor) : open(file.c_str(), flags, replaces ? 0600 : 0666);
  if (out < 0) return errno;
  if (replaces) copy_access(to.path, out);
  int error = 0;
  while (error == 0 && !content.empty()) {
    if (const ssize_t size = write(out, content.data(), content.size()); size >= 0) {
      content.remove_prefix(static_cast<std::size_t>(size));
    } else if (pollfd ready{out, POLLOUT, 0}; errno == EAGAIN || errno == EINTR) {
      poll(&ready, 1, -1);
    } else {
      error = errno;
    }
  }
  // New content must be on the disk before it takes the place of old content.
  if (error == 0 && replaces && fsync(out) != 0 && errno != EINVAL) error = errno;
  return close(out) != 0 && error == 0 ? errno : error;
}
#else
inline int write_content(const Destination& to, const std::filesystem::path& file,
                         bool /*replaces*/, std::string_view content) {
  errno = EIO;
  std::ofstream out(file, std::ios::binary | (to.is_stream ? std::ios::app : std::ios::out));
  if (out.write(content.data(), std::ssize(content))) out.close();
  return out ? 0 : errno;
}
#endif

}  // namespace detail

RUNEBOOK_API Destination destination_of(const std::filesystem::path& path) {
  int most_links = 40;
  return detail::follow_links(path, most_links);
}

RUNEBOOK_API std::filesystem::path hidden_name(const std::filesystem::path& folder) {
  static constinit std::atomic<std::uint32_t> calls{0};
  // The time and the process tell runs apart, and the count tells the calls of one run apart.
  std::uint64_t noise = Random::mix(std::chrono::system_clock::now().time_since_epoch().count());
#ifdef RUNEBOOK_POSIX
  noise = Random::mix(noise + getpid());
#endif
  return folder /
         fmt::format(".runebook-{:016x}",
                     Random::mix(noise + ++calls + reinterpret_cast<std::uintptr_t>(&noise)));
}

RUNEBOOK_API bool would_replace(const std::filesystem::path& target,
                                const std::filesystem::path& name) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(target, error);
  if (!status_known(status)) fail_on_file("write", name, error.default_error_condition().value());
  if (is_directory(status)) fail_on_file("write", name, EISDIR);
#ifdef RUNEBOOK_POSIX
  if (exists(status) && access(target.c_str(), W_OK) != 0) fail_on_file("write", name);
#endif
  return exists(status);
}

#ifdef RUNEBOOK_POSIX
RUNEBOOK_API void copy_access(const std::filesystem::path& earlier, int draft) {
  struct stat old {};
  if (stat(earlier.c_str(), &old) != 0) return;
  // Only root may give a file away. If even the group cannot be kept, it loses its access.
  const bool keeps_group = fchown(draft, old.st_uid, old.st_gid) == 0 ||
                           fchown(draft, static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(draft, old.st_mode & (keeps_group ? 0777 : 0707));
}
#endif

RUNEBOOK_API void save_file(const std::filesystem::path& path, std::string_view content) {
  const Destination to = destination_of(path);
  if (to.is_stream) {
    const int cause = detail::write_content(to, path, false, content);
    if (cause != 0) fail_on_file("write", path, cause);
    return;
  }
  if (!path.has_filename()) fail_on_file("write", path, EISDIR);
  const std::filesystem::path draft = hidden_name(to.path.parent_path());
  std::error_code error(detail::write_content(to, draft, would_replace(to.path, path), content),
                        std::generic_category());
  if (!error) std::filesystem::rename(draft, to.path, error);
  if (!error) return;
  const int cause = error.default_error_condition().value();
  std::filesystem::remove(draft, error);
  fail_on_file("write", path, cause);
}

}  // namespace runebook
