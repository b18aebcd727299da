// The subcommands. Each adds itself to the application, and runs from its callback.
#pragma once

#include <CLI/CLI.hpp>

namespace tool {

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
