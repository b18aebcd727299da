// What all the files of the binding share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <thread>

#include "runebook/forms.hpp"
#include "runebook/runebook.hpp"

namespace binding {

namespace nb = nanobind;
using namespace nb::literals;
using namespace runebook;

/// Releasing the global interpreter lock takes longer than encoding fewer items than this.
inline constexpr std::size_t large_call = 16384;

/// Releases the global interpreter lock for its lifetime.
class Unlocked {
 public:
  Unlocked() = default;
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  /// Before 3.14, Python unwinds a daemon thread that asks for the lock while the interpreter
  /// exits, which would abort the process. Such a thread waits here instead, as it does in later
  /// versions.
  ~Unlocked() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

/// Returns `work()`, which must not touch Python, and lets other threads run if it is large.
template <class Work>
auto unlocked_if(bool is_large, const Work& work) {
  std::optional<Unlocked> unlocked;
  if (is_large) unlocked.emplace();
  return work();
}

/// Returns the value of an enumeration that the argument `name` spells.
template <Named Enum>
Enum choice(std::string_view name, std::string_view given) {
  if (const std::optional<Enum> value = from_name<Enum>(given)) return *value;
  std::string names;
  for (const std::string_view known : names_of<Enum>) names += fmt::format("'{}', ", known);
  throw ConfigError(fmt::format("{} must be one of {}not {}", name, names, excerpt(given)));
}

inline EncodeOptions policy(std::string_view invalid, std::string_view unknown,
                            unsigned threads = 1) {
  return {choice<Invalid>("invalid", invalid), choice<Unknown>("unknown", unknown), false, threads};
}

// Each of these adds its part to the module.
void add_encoding(nb::class_<Codebook>& book);
void add_dense_buffer(nb::module_& module);
void add_decoding(nb::module_& module);
void add_chain(nb::module_& module);
void add_tokenizer(nb::module_& module);
void add_words(nb::module_& module);

}  // namespace binding
