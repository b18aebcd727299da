// The command line. CLI11 does the parsing, but only arguments.cpp includes it, because it takes
// longer to compile than the library does.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runebook/base/names.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace tool {

/// `Plain<T>` is `T` without the std::optional around it.
template <class T>
struct Unwrapped {
  using Type = T;
};
template <class T>
struct Unwrapped<std::optional<T>> : Unwrapped<T> {};
template <class T>
using Plain = typename Unwrapped<T>::Type;

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  Option& excludes(const Option& other);
  /// Lets the option be given more than once. A positional option then takes all that are left.
  Option& repeats();
  /// An empty value is otherwise refused, so that an unset shell variable cannot pass for a
  /// default.
  Option& may_be_empty();

 private:
  CLI::Option* option_;
};

/// Each member adds an option that stores into its argument. A name without dashes is positional.
class Command {
 public:
  /// A reader takes an option's value, and throws a ConfigError for a bad one.
  using Reader = std::function<void(const std::string&)>;

  explicit Command(CLI::App& app) : app_(app) {}

  Command subcommand(const char* name, const char* help, std::function<void()> run);
  void footer(const std::string& text);

  Option value(const char* name, const std::string& kind, const std::string& help, Reader read);
  Option flag(const char* name, bool& flag, const char* help);
  Option text(const char* name, const char* kind, std::string& text, const std::string& help);
  Option path(const char* name, std::string& path, const char* help) {
    return text(name, "FILE", path, help);
  }

  Option paths(const char* name, std::vector<std::string>& paths, const char* help) {
    return value(name, "FILE", help, [&paths](const std::string& path) { paths.push_back(path); })
        .repeats();
  }

  template <class T>
  Option count(const char* name, T& count, const char* help, std::uint64_t least = 1,
               std::uint64_t most = 1U << 30) {
    return value(name, "N", help, [=, &count](const std::string& text) {
      count = static_cast<Plain<T>>(read_count(text, least, most));
    });
  }

  template <class T>
  Option real(const char* name, T& real, const char* help) {
    return value(name, "X", help, [&real](const std::string& text) {
      real = static_cast<Plain<T>>(read_real(text));
    });
  }

  /// Takes the name of any value of an enumeration but those in `except`.
  template <class T>
  Option choice(const char* name, T& choice, const char* help,
                std::initializer_list<Plain<T>> except = {}) {
    std::uint32_t left_out = 0;
    for (const Plain<T> value : except) left_out |= 1U << static_cast<unsigned>(value);
    return pick(
        name, runebook::names_of<Plain<T>>, left_out, help,
        [&choice](const std::string& text) { choice = *runebook::from_name<Plain<T>>(text); });
  }

  void threads(unsigned& threads) {
    count("--threads", threads, "The most threads; 0 for every core", 0, 4096);
  }

 private:
  static std::uint64_t read_count(const std::string& text, std::uint64_t least, std::uint64_t most);
  static double read_real(const std::string& text);
  Option pick(const char* name, std::span<const std::string_view> names, std::uint32_t left_out,
              const char* help, const Reader& read);

  CLI::App& app_;
};

/// Parses the arguments and runs the subcommand that they name. Bad usage throws a ConfigError.
/// Returns the exit status.
int run_command_line(int argc, char** argv, void (*add_commands)(Command tool));

// Each of these adds one subcommand.
void add_encode(Command tool);
void add_decode(Command tool);
void add_tokenizer(Command tool);
void add_table(Command tool);
void add_info(Command tool);
void add_plan(Command tool);
void add_alphabet(Command tool);
void add_train(Command tool);
void add_sample(Command tool);
void add_compare(Command tool);
void add_compress(Command tool);
void add_words(Command tool);

}  // namespace tool
