// Runs the pieces of one job side by side.
#pragma once

#include <atomic>
#include <exception>
#include <thread>

#include "runebook/base/function_ref.hpp"
#include "runebook/base/interrupt.hpp"
#include "runebook/limits.hpp"

namespace runebook::detail {

/// Returns how many threads to use: up to `threads` (0 for every core), with `least` work for each.
inline std::size_t piece_count(unsigned threads, std::size_t work, std::size_t least) {
  if (threads == 1 || work < 2 * least) return 1;
  if (threads == 0) threads = std::thread::hardware_concurrency();
  return std::min<std::size_t>(std::clamp(threads, 1U, limits::threads), work / least);
}

RUNEBOOK_NOINLINE inline void run_on_threads(std::size_t pieces,
                                             FunctionRef<void(std::size_t)> task) {
  std::array<std::thread, limits::threads> threads;
  std::array<std::exception_ptr, limits::threads> errors;
  std::atomic<std::size_t> finished{0};
  const auto run = [&, inherited = interrupter](std::size_t piece) noexcept {
    interrupter = inherited;
    try {
      task(piece);
    } catch (...) {
      errors[piece] = std::current_exception();
    }
    ++finished;
  };
  for (std::size_t piece = 1; piece < pieces; ++piece) {
    try {
      threads[piece] = std::thread(run, piece);
    } catch (const std::exception&) {
      run(piece);  // The system has no thread to spare.
    }
  }
  run(0);
  try {
    // Only the calling thread may be able to learn of an interrupt, so it goes on asking.
    for (; interrupter != nullptr && finished != pieces; check_interrupt())
      std::this_thread::sleep_for(std::chrono::microseconds(20));
  } catch (...) {
    errors[0] = std::current_exception();
  }
  for (std::thread& thread : threads) {
    if (thread.joinable()) thread.join();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

/// Calls `task(piece)` for each piece. Of several errors, that of the earliest piece is thrown,
/// so that the thread count never changes a message.
template <class Task>
void for_each_piece(std::size_t pieces, const Task& task) {
  if (pieces == 1) return task(std::size_t{0});
  run_on_threads(pieces, task);
}

}  // namespace runebook::detail
