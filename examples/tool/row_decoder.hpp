// Carries rows from an array to text in bounded memory, however long or short its records are.
#pragma once

#include "tool/progress.hpp"
#include "tool/row_reader.hpp"
#include "tool/text_writer.hpp"

namespace tool {

class RowDecoder {
 public:
  RowDecoder(RowReader& reader, std::uint64_t rows, runebook::DecodeOptions options,
             TextWriter& text)
      : reader_(reader), options_(std::move(options)), text_(text), progress_("rows read", rows) {
    options_.stop_at_etx = false;  // The text writer handles ETX, since a string may span steps.
  }

  /// Adds the next rows to the current record.
  void take(std::uint64_t rows) {
    while (rows != 0) {
      const std::size_t some = std::min<std::uint64_t>(rows, reader_.step() - waiting_);
      reader_.take(some);
      pieces_.push_back({row_, some, 0});
      row_ += some;
      rows -= some;
      waiting_ += some;
      if (waiting_ == reader_.step()) flush();
    }
  }

  void skip(std::uint64_t rows) {
    reader_.skip(rows);
    row_ += rows;
  }

  void end_record() {
    if (pieces_.empty()) return text_.end_record();
    ++pieces_.back().records_ended;
  }

  void flush() {
    const std::vector<Id> ids = decode();
    std::span<const Id> rest = ids;
    for (const Piece& piece : pieces_) {
      text_.add(rest.first(piece.rows));
      rest = rest.subspan(piece.rows);
      for (std::uint64_t i = 0; i < piece.records_ended; ++i) text_.end_record();
    }
    pieces_.clear();
    waiting_ = 0;
    progress_.update(row_);
  }

 private:
  /// Neighbouring rows that wait to be decoded.
  struct Piece {
    std::uint64_t first_row;
    std::size_t rows;
    std::uint64_t records_ended;
  };

  /// Gives an error the row's number in the whole array.
  std::vector<Id> decode() try {
    return reader_.decode(options_);
  } catch (const runebook::RowError& error) {
    std::uint64_t row = error.row();
    const Piece* piece = pieces_.data();
    for (; row >= piece->rows; ++piece) row -= piece->rows;
    throw runebook::RowError(error.cause(), piece->first_row + row);
  }

  RowReader& reader_;
  runebook::DecodeOptions options_;
  TextWriter& text_;
  Progress progress_;
  std::vector<Piece> pieces_;
  std::size_t waiting_ = 0;
  std::uint64_t row_ = 0;
};

}  // namespace tool
