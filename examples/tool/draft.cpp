#include "tool/draft.hpp"

#include <atomic>

namespace tool {
namespace draft {

/// The drafts that have names. A signal handler reads these, so they never move.
std::array<std::string, 32> names;
std::atomic<std::size_t> name_count{0};

extern "C" void remove_drafts_and_die(int signal) {
  for (std::size_t i = 0; i < name_count; ++i) unlink(names[i].c_str());
  std::signal(signal, SIG_DFL);
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, signal);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

std::string link_to(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

}  // namespace draft

void handle_fatal_signals() {
  std::signal(SIGXFSZ, SIG_IGN);  // The write then fails like any other.
  constexpr std::array harmless = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
  for (int signal = 1; signal < NSIG; ++signal) {
    if (std::count(harmless.begin(), harmless.end(), signal) != 0) continue;
    // A signal that is ignored, as nohup arranges, or that a profiler handles, is left alone.
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    std::signal(signal, draft::remove_drafts_and_die);
  }
}

Uninterrupted::Uninterrupted() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before_);
}

Uninterrupted::~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

Draft::Draft(const fs::path& folder, const fs::path& name, mode_t mode)
    : file_(create(folder, name, mode), name) {}

Draft::~Draft() {
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

Descriptor Draft::create(const fs::path& folder, const fs::path& name, mode_t mode) {
#ifdef O_TMPFILE
  Descriptor unnamed(folder, O_TMPFILE | O_RDWR, mode);
  if (unnamed && access(draft::link_to(unnamed.get()).c_str(), F_OK) == 0) return unnamed;
#endif
  const Uninterrupted guard;
  hidden_ = runebook::hidden_name(folder);
  draft::names.at(draft::name_count) = hidden_.string();
  ++draft::name_count;
  Descriptor named(hidden_, O_CREAT | O_EXCL | O_RDWR, mode);
  if (!named) runebook::fail_on_file("write", name);
  return named;
}

void Draft::place(const fs::path& target) {
  if (hidden_.empty()) {
    const std::string source = draft::link_to(file_.descriptor());
    const auto link_as = [&](const fs::path& name) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target)) return;
    if (errno != EEXIST || !link_as(hidden_ = runebook::hidden_name(target.parent_path()))) {
      runebook::fail_on_file("write", file_.name());
    }
  }
  if (rename(hidden_.c_str(), target.c_str()) != 0) runebook::fail_on_file("write", file_.name());
  hidden_.clear();
}

}  // namespace tool
