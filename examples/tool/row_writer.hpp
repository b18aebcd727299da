// Writes the rows of ids in the form that --as and --dtype name.
#pragma once

#include "tool/npy_output.hpp"
#include "tool/outputs.hpp"

namespace tool {

struct RowFormat {
  Form form = Form::dense;
  std::string dtype;  ///< Empty for the form's default.
  std::string out;    ///< Empty for a table that people read.
  unsigned threads = 0;
};

/// Adds --as, --dtype, --threads and -o. Returns the last.
Option add_format_options(Command command, RowFormat& format, bool with_lookup = false);

/// The type of the cells. Throws if the form cannot have the one that was asked for.
ElementType cell_type(const RowFormat& format);

class RowWriter {
 public:
  RowWriter() = default;
  RowWriter(const RowWriter&) = delete;
  RowWriter& operator=(const RowWriter&) = delete;
  virtual ~RowWriter() = default;

  virtual void write(std::span<const Id> ids) = 0;
  /// Returns the shape of the array.
  virtual Shape finish() = 0;
  /// Whether someone reads the rows as they come, so that none should be held back.
  [[nodiscard]] virtual bool is_live() const { return false; }
};

/// `least_rows` are sure to come, so a disk without room for them is refused at once.
std::unique_ptr<RowWriter> make_row_writer(const Codebook& book, const RowFormat& format,
                                           Outputs& outputs, std::uint64_t least_rows);

}  // namespace tool
