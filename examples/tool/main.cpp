// The runebook tool. Exit status: 0, 1 for bad input, 2 for bad usage.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <iostream>
#include <new>
#include <string>
#include <vector>

#include "runebook/io/files.hpp"
#include "runebook/text/printable.hpp"
#include "tool/commands.hpp"
#include "tool/draft.hpp"

namespace {

int complain(const std::string& message, int status) {
  std::cerr << "runebook: " << runebook::printable(message) << '\n';
  return status;
}

/// Or the first file to be opened would take a closed one's number, and get its messages.
void occupy_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // The wrong way round for input and output, so that using them still fails.
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

/// CLI11 gives some arguments a meaning of its own: it splits "[a,b]" into a list, drops "{}", "%%"
/// and "++", and lets "--name=" take the next argument. A NUL at the end, which no real argument
/// has, hides them from those rules, and every option removes it again.
std::vector<std::string> as_typed(CLI::App& app, int argc, char** argv) {
  for (CLI::App* command : app.get_subcommands({})) {
    for (CLI::Option* option : command->get_options()) {
      option->transform([](std::string value) { return value.substr(0, value.find('\0')); });
    }
  }
  std::vector<std::string> reversed;
  for (int i = argc - 1; i > 0; --i) {
    std::string& argument = reversed.emplace_back(argv[i]);
    if (argument.find_last_of("]}%+=") + 1 == argument.size()) argument += '\0';
  }
  return reversed;
}

int run(int argc, char** argv) {
  CLI::App app("Deterministic sparse codebooks for UTF-8.", "runebook");
  app.set_version_flag("--version", RUNEBOOK_VERSION);
  app.require_subcommand(0, 1);
  for (const auto add : {tool::add_encode, tool::add_decode, tool::add_table, tool::add_info,
                         tool::add_plan, tool::add_alphabet, tool::add_train, tool::add_sample,
                         tool::add_compare, tool::add_compress, tool::add_words}) {
    add(app);
  }
  try {
    app.parse(as_typed(app, argc, argv));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(fmt::format("{}; --help lists the options", error.what()), 2);
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return 2;
  }
  if (!std::cout.flush() || std::fflush(stdout) != 0) {
    runebook::fail_on_file("write", "standard output");
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  occupy_standard_descriptors();
  tool::handle_fatal_signals();
  try {
    return run(argc, argv);
  } catch (const runebook::ConfigError& error) {
    return complain(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return complain("there is not enough memory", 1);
  } catch (const std::filesystem::filesystem_error& error) {
    return complain(
        fmt::format("cannot use {}: {}", error.path1().string(), error.code().message()), 1);
  } catch (const std::exception& error) {
    return complain(error.what(), 1);
  }
}
