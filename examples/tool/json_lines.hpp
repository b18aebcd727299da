// Takes the texts out of JSON Lines as Python and pandas write them.
#pragma once

#include "tool/records.hpp"

namespace tool {

/// Returns the steps to a field: a key alone, or those of a JSON Pointer if it starts with a slash.
std::vector<std::string> steps_to(const std::string& key);

/// The JSON around the texts of a record: a text goes between each two neighbouring pieces.
struct RecordFrame {
  std::vector<std::string> pieces;
  bool second_text_is_first = false;  ///< This can be so for two items of one array.
};

RecordFrame frame_for(const Description& description);

/// Only the wanted fields are parsed, so NaN, Infinity or half an emoji in another does no harm.
class JsonLines {
 public:
  using Visit = std::function<void(std::span<const std::string_view>)>;

  JsonLines(const std::vector<std::string>& keys, runebook::Invalid invalid,
            bool takes_parts = false);
  ~JsonLines();

  /// Calls `visit` with the string under each key, unless the line is blank. A missing value (null,
  /// or the NaN that stands for it in pandas) gives an empty text. An error names the line.
  void read(std::string_view line, std::uint64_t number, ByteRange range, const Visit& visit);
  /// Does so for each line, and keeps the number of the current one in `line()`.
  void for_each_record(Input& input, const Visit& visit);

  /// If a text of the current record is a list of parts, this has each of its texts as such a list.
  [[nodiscard]] std::span<const runebook::TextParts> parts() const;

  [[nodiscard]] std::uint64_t line() const { return line_; }

  /// Returns how many values were missing.
  [[nodiscard]] std::uint64_t nulls() const;

 private:
  class Parser;

  std::unique_ptr<Parser> parser_;
  std::uint64_t line_ = 0;
};

/// Says on standard error how many values were missing, if any.
void report_nulls(std::uint64_t nulls);

/// Says where an error lies in one of a record's texts.
std::string describe_in_record(const runebook::TextError& error, bool in_second_text);

}  // namespace tool
