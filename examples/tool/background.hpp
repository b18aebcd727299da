#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "tool/common.hpp"

namespace tool {

/// Runs one task at a time beside the caller. The thread is kept, because a new one would start on
/// the caller's core, and a short task ends before the system moves it.
class Background {
 public:
  Background() = default;
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  ~Background() { stop(); }

  void stop() {
    if (!thread_.joinable()) return;
    if (result_.valid()) result_.wait();
    post({});
    thread_.join();
  }

  /// Waits for the last task, and throws what it threw.
  void wait() {
    if (result_.valid()) result_.get();
  }

  void start(std::function<void()> work) {
    wait();
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    std::packaged_task<void()> task(std::move(work));
    result_ = task.get_future();
    post(std::move(task));
  }

 private:
  /// An empty task ends the thread.
  void post(std::packaged_task<void()> task) {
    const std::lock_guard lock(mutex_);
    task_ = std::move(task);
    posted_ = true;
    wake_.notify_one();
  }

  void serve() {
    while (true) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return std::exchange(posted_, false); });
      std::packaged_task<void()> task = std::move(task_);
      lock.unlock();
      if (!task.valid()) return;
      task();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::packaged_task<void()> task_;
  bool posted_ = false;
  std::future<void> result_;
  std::thread thread_;
};

}  // namespace tool
