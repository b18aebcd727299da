// Takes the text out of JSON Lines as Python and pandas write them.
#pragma once

#include "tool/common.hpp"

namespace tool {

/// Only the wanted field is parsed, so NaN, Infinity or half an emoji in another does no harm.
class JsonLines {
 public:
  JsonLines(std::string key, runebook::Invalid invalid);
  ~JsonLines();

  /// Returns the string under the key, which lasts until the next call. A blank line and a missing
  /// value (null, or the NaN that stands for it in pandas) give an empty text.
  std::string_view text_of(std::string& line);
  [[nodiscard]] std::uint64_t nulls() const { return nulls_; }

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  std::string key_;
  runebook::Invalid invalid_;
  std::uint64_t nulls_ = 0;
};

}  // namespace tool
