// A progress bar on standard error, if that is a terminal and the job takes a while.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "tool/common.hpp"

namespace tool {

class Progress {
 public:
  /// With a `total` of 0 the end is unknown, and the count is shown alone.
  Progress(std::string label, std::uint64_t total) : label_(std::move(label)), total_(total) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  ~Progress() {
    if (shown_) std::fputs("\r\x1B[K", stderr);
  }

  void update(std::uint64_t done, std::string_view note = {}) {
    if (!on_terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    shown_ = true;
    constexpr std::uint64_t width = 30;
    const std::uint64_t percent = total_ == 0 ? 0 : std::min(done, total_) * 100 / total_;
    const std::string state =
        total_ == 0 ? fmt::format("{}", done)
                    : fmt::format("[{:<{}}] {:3}%", std::string(percent * width / 100, '#'), width,
                                  percent);
    fmt::print(stderr, "\r{} {} {}\x1B[K", label_, state, note);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{100};

  std::string label_;
  std::uint64_t total_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  Clock::time_point next_ = Clock::now() + interval;
};

}  // namespace tool
