// The runebook tool. Exit status: 0, 1 for bad input, 2 for bad usage.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <exception>
#include <iostream>
#include <new>

#include "runebook/text/printable.hpp"
#include "tool/arguments.hpp"
#include "tool/draft.hpp"

namespace {

int complain(const std::string& message, int status) {
  std::cerr << "runebook: " << runebook::printable(message) << '\n';
  return status;
}

/// Opens the standard descriptors that are closed, or else a file would get their messages.
void occupy_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Input is opened for writing and output for reading, so that using them still fails.
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

void add_commands(tool::Command command) {
  using namespace tool;
  for (const auto add : {add_encode, add_decode, add_tokenizer, add_table, add_info, add_plan,
                         add_alphabet, add_train, add_sample, add_compare, add_compress, add_words})
    add(command);
}

}  // namespace

int main(int argc, char** argv) {
  occupy_standard_descriptors();
  tool::handle_fatal_signals();
  try {
    const int status = tool::run_command_line(argc, argv, add_commands);
    if (!std::cout.flush() || std::fflush(stdout) != 0)
      runebook::fail_on_file("write", "standard output");
    return status;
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
