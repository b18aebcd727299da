// Calls back into Python, and releases its global interpreter lock, in ways that are safe while the
// interpreter exits and under Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "runebook/base/interrupt.hpp"

namespace binding {

namespace nb = nanobind;

/// Returns `step()`, which must be one call of a C function that may wait for the lock.
///
/// Before 3.14, Python unwinds a daemon thread that asks for the lock while the interpreter exits.
/// Our destructors would then free objects without it. Such a thread waits here instead, as it does
/// in later versions. Any Python code can release the lock, so all of it must be reached this way.
template <class Step>
auto parked_at_exit(const Step& step) {
  try {
    return step();
  } catch (...) {
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

template <std::convertible_to<nb::handle>... Arguments>
nb::object call(nb::handle function, const Arguments&... arguments) {
  const std::array<PyObject*, sizeof...(Arguments)> all = {nb::handle(arguments).ptr()...};
  PyObject* const result = parked_at_exit(
      [&] { return PyObject_Vectorcall(function.ptr(), all.data(), all.size(), nullptr); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

/// The Python objects that the extension uses. They are never released, since they could otherwise
/// outlive the interpreter.
struct Imports {
  static nb::handle get(const char* module, const char* name) {
    return nb::object(nb::module_::import_(module).attr(name)).release();
  }

  nb::handle empty = get("numpy", "empty");
  nb::handle float32 = get("numpy", "dtype")("float32").release();
  nb::handle int32 = get("numpy", "dtype")("int32").release();
  nb::handle uint8 = get("numpy", "dtype")("uint8").release();
  nb::handle as_ids = get("runebook._arrays", "as_ids");
  nb::handle as_output = get("runebook._arrays", "as_output");
  nb::handle as_text = get("runebook._texts", "as_text");
  nb::handle arrow_capsules = get("runebook._texts", "arrow_capsules");
  nb::handle whole_number = get("runebook._options", "whole_number");
  nb::handle special = get("runebook._special", "Special");
  nb::handle name = PyUnicode_InternFromString("name");
  nb::handle error = get("runebook._errors", "Error");
  nb::handle text_error = get("runebook._errors", "TextError");
  nb::handle row_error = get("runebook._errors", "RowError");
};

/// The module sets this when it is imported.
inline const Imports* imports = nullptr;

/// Releases the lock for its lifetime. The library's long loops ask it whether to go on, and now
/// and then it takes the lock to run Python's signal handlers.
class Unlocked final : public runebook::detail::Interrupter {
 public:
  /// A handler has raised an exception, which is now Python's current one.
  struct Interrupted {};

  Unlocked() { unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock(); }

  void check() override {
    if (!interrupted_ && std::this_thread::get_id() == owner_ && Clock::now() >= next_check_) {
      lock();
      interrupted_ = PyErr_CheckSignals() != 0;
      unlock();
    }
    if (interrupted_) throw Interrupted{};
  }

 private:
  using Clock = std::chrono::steady_clock;

  void unlock() {
    runebook::detail::interrupter = this;
    state_ = PyEval_SaveThread();
    // Taking the lock from a busy thread takes 5 ms, so this costs a tenth at the most.
    next_check_ = Clock::now() + std::chrono::milliseconds(50);
  }

  void lock() {
    runebook::detail::interrupter = nullptr;
    parked_at_exit([&] { PyEval_RestoreThread(state_); });
  }

  std::thread::id owner_ = std::this_thread::get_id();
  PyThreadState* state_ = nullptr;
  Clock::time_point next_check_;
  std::atomic<bool> interrupted_{false};
};

/// Returns `work()`, which must not touch Python, and lets other threads run if it is large.
template <class Work>
auto unlocked_if(bool is_large, const Work& work) {
  std::optional<Unlocked> unlocked;
  if (is_large) unlocked.emplace();
  return work();
}

}  // namespace binding
