// Writes the rows of ids in the form that --as and --dtype name.
#pragma once

#include <CLI/CLI.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runebook/codebook.hpp"
#include "runebook/io/npy_header.hpp"
#include "tool/files.hpp"

namespace tool {

struct RowFormat {
  std::string form = "dense";
  std::string dtype;  ///< Empty for the form's default.
  std::string out;    ///< Empty for a table that people read.
  unsigned threads = 0;
};

/// Adds --as, --dtype, --threads and -o. Returns the last.
CLI::Option* add_format_options(CLI::App& command, RowFormat& format,
                                const std::vector<std::string>& more_forms = {});

/// The type of the cells. Throws if the form cannot have the one that was asked for.
runebook::NpyType cell_type(const RowFormat& format);

class RowWriter {
 public:
  RowWriter() = default;
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  virtual ~RowWriter() = default;

  virtual void write(std::span<const runebook::Id> ids) = 0;
  virtual void finish() {}
};

/// `least_rows` are sure to come, so a disk without room for them is refused at once.
std::unique_ptr<RowWriter> make_row_writer(const runebook::Codebook& book, const RowFormat& format,
                                           Outputs& outputs, std::uint64_t least_rows);

}  // namespace tool
