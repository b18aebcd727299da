// A file that is still being written, and that does not outlive the process unless it is placed.
#pragma once

#include <csignal>
#include <ostream>

#include "tool/descriptor.hpp"

namespace tool {

/// Makes every fatal signal remove the drafts and end the process. Process 1 of a container ignores
/// a signal that it has no handler for.
void handle_fatal_signals();

/// Holds signals back while it lives, so that a series of renames runs to its end.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t before_{};
};

/// Where the system has O_TMPFILE, a draft has no name, so that not even SIGKILL leaves it behind.
/// Elsewhere it has a hidden name, which the destructor or the signal handler removes.
class Draft {
 public:
  /// `name` is what messages call it.
  Draft(const fs::path& folder, const fs::path& name, mode_t mode);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] FileBuffer& file() { return file_; }
  /// Gives the draft this name in one step, in place of any file that has it.
  void place(const fs::path& target);

 private:
  Descriptor create(const fs::path& folder, const fs::path& name, mode_t mode);

  fs::path hidden_;
  FileBuffer file_;
};

}  // namespace tool
