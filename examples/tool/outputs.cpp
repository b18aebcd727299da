#include "tool/outputs.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cstdlib>
#include <iostream>

#include "runebook/text/printable.hpp"

namespace tool {
namespace outputs {

bool is_present(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  if (!fs::status_known(status)) runebook::fail_on_file("write", path, error.value());
  return fs::exists(status);
}

bool same_file(int a, int b) {
  struct stat first {};
  struct stat second {};
  return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/// Copies a stream's draft to its destination. A terminal gets control characters other than tabs
/// and line feeds as escapes, so that decoded text cannot drive it.
void pour(FileBuffer& draft, FileBuffer& sink) {
  FileBuffer source(Descriptor::copy_of(draft.descriptor()), draft.name());
  source.pubseekpos(0);
  std::istream in(&source);
  std::ostream out(&sink);
  in.exceptions(std::ios::badbit);
  out.exceptions(std::ios::badbit);
  if (isatty(sink.descriptor()) == 0) {
    std::vector<char> chunk(std::size_t{1} << 18);
    while (in.read(chunk.data(), std::ssize(chunk)).gcount() != 0)
      out.write(chunk.data(), in.gcount());
    return;
  }
  for (std::string line; std::getline(in, line);) {
    std::string_view rest = line;
    for (std::size_t tab = 0; (tab = rest.find('\t')) != std::string_view::npos;) {
      out << runebook::printable(rest.substr(0, tab)) << '\t';
      rest.remove_prefix(tab + 1);
    }
    out << runebook::printable(rest) << '\n';
  }
}

}  // namespace outputs

std::ostream& Outputs::File::write_to(FileBuffer& buffer) {
  stream.rdbuf(&buffer);
  stream.exceptions(std::ios::badbit);
  return stream;
}

std::ostream& Outputs::open(const fs::path& path) {
  if (path.empty()) throw ConfigError("the name of an output is empty");
  if (const Destination destination = resolve(path); destination.is_stream) {
    const char* folder = std::getenv("TMPDIR");
    if (folder == nullptr || *folder == '\0') folder = "/tmp";
    File& file = add_stream(path, destination);
    const std::string name = fmt::format("a temporary file in {} (TMPDIR)", folder);
    return file.write_to(file.draft.emplace(folder, name, 0600).file());
  }
  if (!path.has_filename()) runebook::fail_on_file("write", path, EISDIR);
  named_.push_back(path);
  return start_draft(add_file(path, false));
}

std::ostream& Outputs::open_direct(const fs::path& path) {
  File& file = add_stream(path, resolve(path));
  return file.write_to(*file.sink);
}

void Outputs::open_folder(const fs::path& path) {
  folder_ = resolve(path).path;
  if (outputs::is_present(folder_) && !fs::is_directory(folder_)) {
    runebook::fail_on_file("make the folder", path, EEXIST);
  }
  named_.push_back(path);
}

std::ostream& Outputs::open_companion(const fs::path& path) {
  return start_draft(add_companion(path));
}

void Outputs::remove_companion(const fs::path& path) {
  if (!is_input(path)) add_companion(path);
}

/// Checks at once what `commit` checks again, so that a refusal does not come after a long run.
Outputs::File& Outputs::add_companion(const fs::path& path) {
  File& file = add_file(path, true);
  const FolderLock lock({resolve(named_.back()).path.parent_path()});
  check_companions();
  return file;
}

Outputs::File& Outputs::add_stream(const fs::path& path, const Destination& destination) {
  const fs::path name = path == "-" ? "standard output" : path;
  const std::optional<int> number = destination.descriptor;
  if (number &&
      (fcntl(*number, F_GETFD) != 0 || (fcntl(*number, F_GETFL) & O_ACCMODE) == O_RDONLY)) {
    runebook::fail_on_file("write", name, EBADF);
  }
  Descriptor sink = number ? Descriptor::copy_of(*number) : Descriptor(path, O_WRONLY | O_APPEND);
  if (!sink) runebook::fail_on_file("write", name);
  const fs::path own_name = fmt::format("/dev/fd/{}", sink.get());
  if (fs::is_regular_file(own_name) && is_input(own_name)) {
    throw ConfigError(name.string() + " would write into an input");
  }
  for (const File& other : files_) {
    // Any number of outputs may go to /dev/null or to a terminal.
    if (other.sink && outputs::same_file(other.sink->descriptor(), sink.get()) &&
        !fs::is_character_file(own_name)) {
      throw ConfigError("two outputs are both " + name.string());
    }
  }
  File& file = files_.emplace_back();
  file.sink.emplace(std::move(sink), name);
  return file;
}

Outputs::File& Outputs::add_file(const fs::path& path, bool is_companion) {
  if (is_input(path)) throw ConfigError("the output " + path.string() + " would replace an input");
  const fs::path target = resolve(path).path;
  for (const File& other : files_) {
    if (other.target == target) throw ConfigError("two outputs are both " + path.string());
  }
  File& file = files_.emplace_back();
  file.name = path;
  file.target = target;
  file.is_companion = is_companion;
  return file;
}

std::ostream& Outputs::start_draft(File& file) {
  const bool replaces = runebook::would_replace(file.target, file.name);
  fs::path folder = file.target.parent_path();
  if (folder == folder_ && !fs::exists(folder)) folder = folder.parent_path();
  FileBuffer& buffer = file.draft.emplace(folder, file.name, replaces ? 0600 : 0666).file();
  if (replaces) runebook::copy_access(file.target, buffer.descriptor());
  return file.write_to(buffer);
}

bool Outputs::is_input(const fs::path& path) const {
  return std::any_of(inputs_.begin(), inputs_.end(), [&](const fs::path& input) {
    std::error_code ignored;
    return fs::equivalent(input == "-" ? "/dev/stdin" : input, path, ignored);
  });
}

std::vector<fs::path> Outputs::replaceable_companions() const {
  std::vector<fs::path> all;
  for (const fs::path& out : named_) {
    for (const fs::path& path : own_companions(out)) all.push_back(resolve(path).path);
  }
  return all;
}

void Outputs::check_companions() const {
  for (const File& file : files_) {
    if (!file.is_companion || !outputs::is_present(file.name)) continue;
    const std::vector<fs::path> own = replaceable_companions();
    if (std::count(own.begin(), own.end(), file.target) != 0) continue;
    throw FileError(file.name.string() +
                    " is in the way, and runebook did not write it for this output; move "
                    "it, or choose another name for the output");
  }
}

void Outputs::require_space(double bytes) {
  FileBuffer& file = files_.back().draft->file();
  struct statvfs disk {};
  // Some network and virtual file systems report no size at all.
  if (fstatvfs(file.descriptor(), &disk) != 0 || disk.f_blocks == 0) return;
  const double room = static_cast<double>(disk.f_bfree) * static_cast<double>(disk.f_frsize);
  if (bytes <= room) return;
  throw FileError(fmt::format(
      "{} needs at least {:.0f} bytes, but its disk has space for {:.0f}; bits, indices "
      "and ids are smaller than dense rows",
      file.name().string(), bytes, room));
}

std::ostream& Outputs::report_stream() const {
  const auto is_stdout = [](const File& file) {
    return file.sink && outputs::same_file(file.sink->descriptor(), STDOUT_FILENO);
  };
  return std::any_of(files_.begin(), files_.end(), is_stdout) ? std::cerr : std::cout;
}

void Outputs::commit() {
  std::vector<File*> files;
  std::vector<fs::path> folders;
  bool replaces = false;
  for (File& file : files_) {
    if (file.stream.rdbuf() != nullptr) file.stream.flush();
    if (file.sink) continue;
    files.push_back(&file);
    folders.push_back(file.target.parent_path());
    replaces |= outputs::is_present(file.target);
  }
  // New content must be on the disk before it takes the place of old content. Closing a copy of the
  // descriptor reports the write errors that a network file system holds back.
  for (File* file : files) {
    if (!file->draft) continue;
    const int descriptor = file->draft->file().descriptor();
    if ((replaces && fsync(descriptor) != 0 && errno != EINVAL) || close(dup(descriptor)) != 0) {
      runebook::fail_on_file("write", file->name);
    }
  }
  for (File& file : files_) {
    if (!file.sink || !file.draft) continue;
    outputs::pour(file.draft->file(), *file.sink);
    file.sink->pubsync();
  }
  // Another run may have written the same names since they were checked.
  const FolderLock lock(folders);
  check_companions();
  for (const fs::path& old : replaceable_companions()) {
    const auto is_old = [&](const File* file) { return file->target == old; };
    if (std::none_of(files.begin(), files.end(), is_old) && !is_input(old))
      files.push_back(&add_file(old, true));
  }
  replace_files(files, lock, replaces);
}

/// One file is replaced in a single step. Of a set, the old files are first set aside, from where
/// a failure can bring them back. The array, which was opened first, leaves first and arrives last,
/// so that not even a crash leaves it beside another run's description.
void Outputs::replace_files(const std::vector<File*>& files, const FolderLock& lock, bool sync) {
  const Uninterrupted guard;
  std::vector<std::pair<fs::path, fs::path>> set_aside;
  std::vector<fs::path> made;
  std::error_code error;
  try {
    if (!folder_.empty() && fs::create_directory(folder_, error)) made.push_back(folder_);
    if (error) runebook::fail_on_file("make the folder", folder_, error.value());
    for (const File* file : files) {
      if (files.size() == 1 || !outputs::is_present(file->target)) continue;
      if (fs::is_directory(file->target)) runebook::fail_on_file("write", file->name, EISDIR);
      const fs::path hidden = runebook::hidden_name(file->target.parent_path());
      if (rename(file->target.c_str(), hidden.c_str()) != 0)
        runebook::fail_on_file("replace", file->name);
      set_aside.emplace_back(hidden, file->target);
    }
    for (std::size_t left = files.size(); left != 0; --left) {
      File& file = *files[left - 1];
      if (!file.draft) continue;
      file.draft->place(file.target);
      made.push_back(file.target);
    }
  } catch (...) {
    for (; !made.empty(); made.pop_back()) fs::remove(made.back(), error);
    for (; !set_aside.empty(); set_aside.pop_back()) {
      fs::rename(set_aside.back().first, set_aside.back().second, error);
    }
    throw;
  }
  if (sync) lock.sync();
  for (const auto& [hidden, target] : set_aside) fs::remove(hidden, error);
}

}  // namespace tool
