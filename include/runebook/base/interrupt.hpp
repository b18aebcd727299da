// Lets a binding for another language end a long call early, as Python must for Ctrl-C.
#pragma once

#include "runebook/base/common.hpp"

namespace runebook::detail {

class Interrupter {
 public:
  /// Throws if the call should end. Each thread that works for the call asks, often at once.
  virtual void check() = 0;

 protected:
  ~Interrupter() = default;
};

/// The interrupter of this thread's call, if it has one. The threads that a call starts inherit it.
inline constinit thread_local Interrupter* interrupter = nullptr;

/// A loop that can run for long calls this every few microseconds to milliseconds, at a place where
/// an exception loses nothing.
inline void check_interrupt() {
  if (interrupter != nullptr) interrupter->check();
}

}  // namespace runebook::detail
