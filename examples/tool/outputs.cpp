#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string_view>
#include <system_error>
#include <utility>

#include "runebook/io/files.hpp"
#include "runebook/text/printable.hpp"
#include "tool/files.hpp"

namespace tool {

namespace drafts {

constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

/// What to remove if the run does not end well. A signal handler reads this, so it never moves.
std::array<std::string, 32> paths;
std::atomic<std::size_t> count{0};

void remove_all() {
  for (std::size_t i = count.exchange(0); i-- > 0;) {
    if (unlink(paths[i].c_str()) != 0) rmdir(paths[i].c_str());
  }
}

extern "C" void remove_and_die(int signal) {
  remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void add(const fs::path& path) {
  paths.at(count) = path.string();
  ++count;
}

/// Holds signals back while files are made or renamed.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : signals) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// A terminal gets control characters as escapes, so that decoded text cannot drive it.
void show(std::istream& in, std::ostream& out) {
  for (std::string line; std::getline(in, line);) {
    std::string_view rest = line;
    for (std::size_t tab = 0; (tab = rest.find('\t')) != std::string_view::npos;) {
      out << runebook::printable(rest.substr(0, tab)) << '\t';
      rest.remove_prefix(tab + 1);
    }
    out << runebook::printable(rest) << '\n';
  }
}

void pour(std::fstream& draft, const fs::path& name) {
  std::ofstream device;
  if (name != "-") device.open(name, std::ios::binary | std::ios::app);
  std::ostream& out = name == "-" ? std::cout : device;
  draft.seekg(0);
  if (name == "-" && isatty(STDOUT_FILENO) != 0) {
    show(draft, out);
  } else {
    std::vector<char> chunk(1 << 18);
    while (out && draft.read(chunk.data(), std::ssize(chunk)).gcount() != 0) {
      out.write(chunk.data(), draft.gcount());
    }
  }
  if (!out.flush()) runebook::fail_on_file("write", name == "-" ? "standard output" : name);
}

}  // namespace drafts

Outputs::Outputs(std::vector<fs::path> inputs) : inputs_(std::move(inputs)) {
  for (const int signal : drafts::signals) {
    // A signal that the caller chose to ignore, as nohup does, stays ignored.
    if (std::signal(signal, drafts::remove_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails like any other.
}

Outputs::~Outputs() { drafts::remove_all(); }

bool Outputs::is_stream(const fs::path& path) {
  std::error_code ignored;
  return is_stdout(path) || fs::is_other(path, ignored);
}

bool Outputs::is_input(const fs::path& path) const {
  return std::any_of(inputs_.begin(), inputs_.end(), [&](const fs::path& input) {
    std::error_code ignored;
    return fs::equivalent(input == "-" ? "/dev/stdin" : input, path, ignored);
  });
}

std::ostream& Outputs::open(const fs::path& path) {
  const std::string shown = runebook::printable(path.string());
  const bool is_file = !is_stream(path);
  if (path.empty()) throw runebook::ConfigError("the name of an output is empty");
  if (is_file && is_input(path)) {
    throw runebook::ConfigError("the output " + shown + " would replace an input");
  }
  if (is_file && fs::is_directory(path)) runebook::fail_on_file("write", path, EISDIR);
  if (is_file && fs::exists(path) && access(path.c_str(), W_OK) != 0) {
    runebook::fail_on_file("write", path);
  }
  // Through a link, it is the file behind it that is replaced.
  const fs::path target = is_file ? fs::weakly_canonical(fs::absolute(path)) : fs::path();
  for (const File& other : files_) {
    if (is_file ? other.target == target : is_stdout(path) && other.name == "-") {
      throw runebook::ConfigError("two outputs are both " + shown);
    }
  }

  const fs::path folder = is_file ? target.parent_path() : fs::temp_directory_path();
  const fs::path draft =
      folder / fmt::format(".runebook-{}-{:08x}", getpid(), std::random_device()());
  const drafts::Uninterrupted guard;
  const bool is_new = is_file && !fs::exists(target);
  const int made = ::open(draft.c_str(), O_CREAT | O_EXCL | O_WRONLY, is_new ? 0666 : 0600);
  if (made < 0) runebook::fail_on_file("write", is_file ? path : folder);
  close(made);
  drafts::add(draft);
  File& file = files_.emplace_back();
  file.name = is_stdout(path) ? "-" : path;
  file.target = target;
  file.draft = draft;
  file.stream.open(draft, std::ios::binary | std::ios::in | std::ios::out);
  if (is_file && !is_new) fs::permissions(draft, fs::status(target).permissions());
  check();
  return file.stream;
}

void Outputs::make_folder(const fs::path& path) {
  const drafts::Uninterrupted guard;
  std::error_code error;
  if (fs::create_directory(path, error)) drafts::add(path);
  if (error) runebook::fail_on_file("make the folder", path, error.value());
}

void Outputs::drop(const fs::path& path) {
  if (fs::is_regular_file(path) && !is_input(path)) dropped_.push_back(path);
}

void Outputs::require_space(double bytes) const {
  const fs::space_info disk = fs::space(files_.back().draft);
  // Some network and virtual file systems report no size at all.
  if (disk.capacity == 0 || bytes <= static_cast<double>(disk.free)) return;
  runebook::detail::fail<runebook::FileError>(
      "{} needs at least {:.0f} bytes, but its disk has space for {}; bits, indices and ids are "
      "smaller than dense rows",
      files_.back().name.string(), bytes, disk.free);
}

void Outputs::check() {
  for (const File& file : files_) {
    if (!file.stream) runebook::fail_on_file("write", file.target.empty() ? file.draft : file.name);
  }
}

void Outputs::commit() {
  for (File& file : files_) {
    file.stream.flush();
    if (!file.target.empty()) file.stream.close();
    check();
  }
  for (File& file : files_) {
    if (!file.target.empty()) continue;
    fs::remove(file.draft);
    drafts::pour(file.stream, file.name);
  }
  const drafts::Uninterrupted guard;
  for (const File& file : files_) {
    if (!file.target.empty()) fs::rename(file.draft, file.target);
  }
  for (const fs::path& path : dropped_) fs::remove(path);
  drafts::count = 0;
  files_.clear();
}

}  // namespace tool
