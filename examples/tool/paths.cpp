#include "tool/paths.hpp"

#include <chrono>
#include <random>
#include <thread>

#include "runebook/io/npy_header.hpp"

namespace tool {
namespace paths {

fs::path beside(const fs::path& out, const char* suffix) {
  const fs::path name = out.has_filename() ? out : out.parent_path();
  const bool is_indirect =
      fs::is_symlink(name) || name.filename() == "." || name.filename() == "..";
  return (is_indirect ? resolve(name).path : name).string() + suffix;
}

/// Whether `path` is a .npy file of the recorded shape, if one was recorded.
bool has_shape(const fs::path& path, const std::vector<std::uint64_t>& shape) try {
  if (!fs::is_regular_file(path)) return false;
  std::ifstream file = runebook::open_for_reading(path);
  return runebook::read_npy_header(file).shape == shape || shape.empty();
} catch (const runebook::Error&) {
  return false;
}

/// A folder cannot be opened for writing, so it takes only shared locks. A run that finds another
/// beside its own steps back for a random time. flock would be simpler, but scripts use that on
/// folders to guard the very command that would then wait for it.
void lock_alone(int folder) {
  std::random_device random;
  while (true) {
    const auto request = [folder](int command, short type) {
      struct flock whole {};
      whole.l_type = type;
      return fcntl(folder, command, &whole) == 0 ? whole.l_type : F_UNLCK;
    };
    if (request(F_SETLK, F_RDLCK) == F_UNLCK || request(F_GETLK, F_WRLCK) == F_UNLCK) return;
    request(F_SETLK, F_UNLCK);
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 10000));
  }
}

}  // namespace paths

Destination resolve(const fs::path& path) {
  return path == "-" ? Destination{path, STDOUT_FILENO, true} : runebook::destination_of(path);
}

fs::path description_path(const fs::path& out) { return paths::beside(out, ".json"); }
fs::path lengths_path(const fs::path& out) { return paths::beside(out, ".lengths.npy"); }

std::vector<fs::path> own_companions(const fs::path& out) try {
  std::vector<fs::path> own = {description_path(out)};
  if (std::error_code ignored; !fs::is_regular_file(own[0], ignored)) return {};
  const Description about = runebook::load_description(own[0]);
  if (!about.form) return {};
  if (about.records != Records::none && paths::has_shape(lengths_path(out), about.lengths_shape)) {
    own.push_back(lengths_path(out));
  }
  std::vector<std::uint64_t> offsets;
  if (!about.shape.empty()) offsets = {about.shape[0] + 1};
  if (about.form == Form::csr && paths::has_shape(out / "indptr.npy", offsets)) {
    for (const char* part : csr_parts) own.push_back(out / part);
  }
  return own;
} catch (const runebook::Error&) {
  return {};
}

FolderLock::FolderLock(std::vector<fs::path> folders) {
  std::sort(folders.begin(), folders.end());  // One order for all runs rules out a deadlock.
  folders.erase(std::unique(folders.begin(), folders.end()), folders.end());
  for (const fs::path& path : folders) {
    if (Descriptor folder(path, O_RDONLY | O_DIRECTORY); folder) {
      paths::lock_alone(folders_.emplace_back(std::move(folder)).get());
    }
  }
}

void FolderLock::sync() const {
  // Some file systems cannot sync a folder, and the files themselves are safe by now.
  for (const Descriptor& folder : folders_) fsync(folder.get());
}

}  // namespace tool
