// The subcommands. Each adds itself to the application, and runs from its callback.
#pragma once

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>

#include "runebook/text/names.hpp"
#include "runebook/text/printable.hpp"

namespace tool {

/// For `check`: an unset shell variable must not pick an option's default without a word.
inline std::string not_empty(const std::string& value) {
  return value.empty() ? "it is empty" : "";
}

inline std::string well_formed(const std::string& value) {
  for (std::size_t at = 0; at < value.size(); at = runebook::utf8::skip(value, at, 1)) {
    if (runebook::utf8::decode(value.substr(at, 4)).fault != runebook::utf8::Fault::none)
      return "it is not UTF-8";
  }
  return "";
}

template <class T>
CLI::Option* add_path(CLI::App& command, const std::string& name, T& path,
                      const std::string& help) {
  return command.add_option(name, path, help)->type_name("FILE")->check(not_empty);
}

template <class T>
struct WholeOf {
  using Type = T;
};
template <class T>
struct WholeOf<std::optional<T>> : WholeOf<T> {};

/// An option that takes a whole number. CLI11 alone would read 010 as 8, and -1 as the largest.
template <class T>
CLI::Option* add_count(CLI::App& command, const std::string& name, T& value,
                       const std::string& help, std::uint64_t least = 1,
                       std::uint64_t most = 1U << 30) {
  const auto read = [&value, name, least, most](const std::string& text) {
    std::uint64_t number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc{} || stop != end || number < least || number > most) {
      throw CLI::ValidationError(name, fmt::format("expected a whole number from {} to {}, not {}",
                                                   least, most, runebook::excerpt(text)));
    }
    value = static_cast<typename WholeOf<T>::Type>(number);
  };
  return command.add_option_function<std::string>(name, read, help)->type_name("N");
}

/// An option that takes a real number. CLI11 alone would read an empty value as 0.
template <class T>
CLI::Option* add_real(CLI::App& command, const std::string& name, T& value,
                      const std::string& help) {
  return command.add_option(name, value, help)->check(not_empty);
}

/// An option that takes the name of any value of an enumeration but those in `except`.
template <class T, runebook::Named Enum = typename WholeOf<T>::Type>
CLI::Option* add_choice(CLI::App& command, const std::string& name, T& value,
                        const std::string& help,
                        std::initializer_list<typename WholeOf<T>::Type> except = {}) {
  std::vector<std::string> names(runebook::names_of<Enum>.begin(), runebook::names_of<Enum>.end());
  for (const Enum unwanted : except) std::erase(names, runebook::name_of(unwanted));
  const auto read = [&value](const std::string& text) { value = *runebook::from_name<Enum>(text); };
  return command.add_option_function<std::string>(name, read, help)->check(CLI::IsMember(names));
}

inline void add_threads_option(CLI::App& command, unsigned& threads) {
  add_count(command, "--threads", threads, "The most threads; 0 for every core", 0, 4096);
}

void add_encode(CLI::App& app);
void add_decode(CLI::App& app);
void add_table(CLI::App& app);
void add_info(CLI::App& app);
void add_plan(CLI::App& app);
void add_alphabet(CLI::App& app);
void add_train(CLI::App& app);
void add_sample(CLI::App& app);
void add_compare(CLI::App& app);
void add_compress(CLI::App& app);
void add_words(CLI::App& app);

}  // namespace tool
