// What all the files of the binding share.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "interpreter.hpp"
#include "runebook/forms.hpp"
#include "runebook/runebook.hpp"

namespace binding {

using namespace nb::literals;
using namespace runebook;

/// Releasing the global interpreter lock takes longer than encoding fewer items than this.
inline constexpr std::size_t large_call = 16384;

[[noreturn]] inline void refuse_type(nb::handle object, const std::string& place,
                                     const char* expected) {
  throw nb::type_error(
      fmt::format("{} must be {}, not {}", place, expected, Py_TYPE(object.ptr())->tp_name)
          .c_str());
}

/// Returns the value of an enumeration that the argument `name` spells.
template <Named Enum>
Enum choice(std::string_view name, std::string_view given) {
  if (const std::optional<Enum> value = from_name<Enum>(given)) return *value;
  std::string names;
  for (const std::string_view known : names_of<Enum>) names += fmt::format("'{}', ", known);
  throw ConfigError(fmt::format("{} must be one of {}not {}", name, names, excerpt(given)));
}

// The functions that users call directly take their options as any object. For a wrong type,
// nanobind would only list their signatures.

template <Named Enum>
Enum choice(const char* name, nb::handle given) {
  std::string_view text;
  if (!nb::try_cast(given, text)) refuse_type(given, name, "a string");
  return choice<Enum>(name, text);
}

inline unsigned whole_number(const char* name, nb::handle given) {
  unsigned number = 0;
  if (PyLong_CheckExact(given.ptr()) && nb::try_cast(given, number)) return number;
  return nb::cast<unsigned>(call(imports->whole_number, nb::str(name), given));
}

inline EncodeOptions encode_options(nb::handle invalid, nb::handle unknown,
                                    nb::handle threads = {}) {
  return {choice<Invalid>("invalid", invalid), choice<Unknown>("unknown", unknown), false,
          threads.is_valid() ? whole_number("threads", threads) : 1};
}

// Each of these adds its part to the module.
void add_encoding(nb::class_<Codebook>& book);
void add_dense_buffer(nb::module_& module);
void add_decoding(nb::module_& module);
void add_ngrams(nb::module_& module);
void add_embedding(nb::module_& module);
void add_chain(nb::module_& module);
void add_tokenizer(nb::module_& module);
void add_vectorizer(nb::module_& module);
void add_words(nb::module_& module);

}  // namespace binding
