// The runebook tool. Exit status: 0, 1 for bad input, 2 for bad usage.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <iostream>
#include <new>
#include <string>

#include "runebook/io/files.hpp"
#include "runebook/text/printable.hpp"
#include "tool/commands.hpp"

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
    app.parse(argc, argv);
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
  try {
    return run(argc, argv);
  } catch (const runebook::ConfigError& error) {
    return complain(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return complain("there is not enough memory", 1);
  } catch (const std::exception& error) {
    return complain(error.what(), 1);
  }
}
