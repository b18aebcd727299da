// Reads the rows of a stored array, in the form that --from names, as ids.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runebook/codebook.hpp"
#include "tool/files.hpp"

namespace tool {

class RowReader {
 public:
  RowReader() = default;
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  virtual ~RowReader() = default;

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// If the array has a dimension for strings, its size; otherwise 0.
  [[nodiscard]] std::uint64_t strings() const { return strings_; }
  /// How many rows make a sensible amount to read at once.
  [[nodiscard]] std::size_t step() const { return step_; }

  /// Decodes the next `count` rows. The rows in errors count from the first of these.
  virtual std::vector<runebook::Id> read(std::size_t count,
                                         const runebook::DecodeOptions& options) = 0;

 protected:
  std::uint64_t rows_ = 0;
  std::uint64_t strings_ = 0;
  std::size_t step_ = 1;
};

/// With no `form`, a folder is csr, one dimension of integers is ids, and anything else is dense.
std::unique_ptr<RowReader> make_row_reader(const runebook::Codebook& book, const fs::path& path,
                                           const std::string& form, runebook::Head head);

}  // namespace tool
