#include "tool/arguments.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdlib>
#include <iostream>
#include <utility>

#include "runebook/base/error.hpp"

namespace tool {
namespace {

using runebook::ConfigError;

/// CLI11 gives some arguments a meaning of its own: it splits "[a,b]" into a list, drops "{}", "%%"
/// and "++", and lets "--name=" take the next argument. A NUL at the end, which no real argument
/// has, hides them from those rules, and `unguarded` removes it again.
std::string guarded(std::string argument) {
  if (argument.find_last_of("]}%+=") + 1 == argument.size()) argument += '\0';
  return argument;
}

std::string unguarded(const std::string& argument) {
  return argument.substr(0, argument.find('\0'));
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::may_be_empty() {
  option_->get_validator(0)->active(false);
  return *this;
}

Option& Option::repeats() {
  option_->take_all()->expected(1, -1)->allow_extra_args(option_->get_positional());
  return *this;
}

Command Command::subcommand(const char* name, const char* help, std::function<void()> run) {
  return Command(*app_.add_subcommand(name, help)->callback(std::move(run)));
}

void Command::footer(const std::string& text) { app_.footer(text); }

Option Command::value(const char* name, const std::string& kind, const std::string& help,
                      Reader read) {
  const auto read_all = [name, read = std::move(read)](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) read(unguarded(value));
    } catch (const ConfigError& error) {
      throw CLI::ValidationError(name, error.what());
    }
    return true;
  };
  const auto not_empty = [](const std::string& value) {
    return unguarded(value).empty() ? "it is empty" : "";
  };
  return Option(
      app_.add_option(name, CLI::callback_t(read_all), help)->type_name(kind)->check(not_empty));
}

Option Command::flag(const char* name, bool& flag, const char* help) {
  return Option(app_.add_flag_callback(
      name, [&flag] { flag = true; }, help));
}

Option Command::text(const char* name, const char* kind, std::string& text,
                     const std::string& help) {
  return value(name, kind, help, [&text](const std::string& given) { text = given; });
}

Option Command::pick(const char* name, std::span<const std::string_view> names,
                     std::uint32_t left_out, const char* help, const Reader& read) {
  std::string kind;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if ((left_out >> i & 1U) == 0) kind += fmt::format("{}{}", kind.empty() ? "" : "|", names[i]);
  }
  return value(name, kind, help, [=](const std::string& text) {
    const auto at =
        static_cast<std::size_t>(std::find(names.begin(), names.end(), text) - names.begin());
    if (at == names.size() || (left_out >> at & 1U) != 0)
      throw ConfigError(fmt::format("expected {}, not '{}'", kind, text));
    read(text);
  });
}

/// CLI11 itself would read 010 as 8, and -1 as the largest number.
std::uint64_t Command::read_count(const std::string& text, std::uint64_t least,
                                  std::uint64_t most) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error == std::errc{} && stop == end && number >= least && number <= most) return number;
  throw ConfigError(
      fmt::format("expected a whole number from {} to {}, not '{}'", least, most, text));
}

double Command::read_real(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (*end != '\0') throw ConfigError(fmt::format("expected a number, not '{}'", text));
  return number;
}

int run_command_line(int argc, char** argv, void (*add_commands)(Command tool)) {
  CLI::App app("Deterministic sparse codebooks for UTF-8.", "runebook");
  app.set_version_flag("--version", fmt::format("{}.{}.{}", RUNEBOOK_VERSION_MAJOR,
                                                RUNEBOOK_VERSION_MINOR, RUNEBOOK_VERSION_PATCH));
  app.require_subcommand(0, 1);
  add_commands(Command(app));
  std::vector<std::string> reversed;
  for (int i = argc - 1; i > 0; --i) reversed.push_back(guarded(argv[i]));
  try {
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw ConfigError(fmt::format("{}; --help lists the options", error.what()));
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return 2;
}

}  // namespace tool
