// The subcommands. Each adds itself to the application, and runs from its callback.
#pragma once

#include <CLI/CLI.hpp>

#include <string>

namespace tool {

/// For `check`: an unset shell variable must not pick an option's default without a word.
inline std::string not_empty(const std::string& value) {
  return value.empty() ? "it is empty" : "";
}

inline void add_threads_option(CLI::App& command, unsigned& threads) {
  command.add_option("--threads", threads, "By default, every core for large input")
      ->check(CLI::Range(0, 4096).description(""));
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
