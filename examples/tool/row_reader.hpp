// Reads the rows of a stored array and decodes them, a bounded number at a time.
#pragma once

#include "tool/npy_input.hpp"

namespace tool {

class RowReader {
 public:
  RowReader() = default;
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  virtual ~RowReader() = default;

  /// The shape of the whole array.
  [[nodiscard]] const std::vector<std::uint64_t>& shape() const { return shape_; }
  [[nodiscard]] bool holds_floats() const { return holds_floats_; }

  /// Says what the rows hold, and throws if they cannot. With no `form`, one dimension of integers
  /// is ids, and anything else is dense unless its values could be ids. Returns the shape without
  /// the dimension of the columns.
  virtual std::vector<std::uint64_t> start(std::optional<Form> form, runebook::Head head) = 0;
  /// Says that nobody named the codebook. From then on, it throws unless the rows bear out the
  /// default one by being its code words. Ids and indices never do.
  void doubt_codebook();
  /// The most rows to take before decoding them.
  [[nodiscard]] std::size_t step() const { return step_; }

  /// Adds the next rows to those that wait, or passes over them without looking at their values.
  virtual void take(std::size_t rows) = 0;
  virtual void skip(std::uint64_t rows) = 0;
  /// Decodes the rows that wait. The row in an error counts from the first of these.
  virtual std::vector<Id> decode(const runebook::DecodeOptions& options) = 0;

 protected:
  /// Decodes rows, and checks them if the codebook is in doubt.
  std::vector<Id> decode_array(const Codebook& book, Form form,
                               const runebook::ConstArrayView& rows,
                               const runebook::DecodeOptions& options,
                               runebook::Head head = {}) const;

  bool doubts_codebook_ = false;
  std::vector<std::uint64_t> shape_;
  Form form_ = Form::csr;
  bool holds_floats_ = false;
  std::size_t step_ = 1;
};

/// Opens a .npy file, or a folder of sparse rows.
std::unique_ptr<RowReader> make_row_reader(const Codebook& book, const fs::path& path, bool is_csr);

}  // namespace tool
