// Writes decoded strings that come in pieces: as they are, a line for each, or as JSON Lines.
#pragma once

#include <ostream>

#include "tool/common.hpp"

namespace tool {

class TextWriter {
 public:
  TextWriter(const Description& description, const runebook::DecodeOptions& options,
             std::ostream& out)
      : description_(description), options_(options), out_(out) {}

  void add(std::span<const Id> ids) {
    if (stopped_) return;
    if (options_.stop_at_etx) {
      const auto etx = std::find(ids.begin(), ids.end(), runebook::marker::etx);
      stopped_ = etx != ids.end();
      if (stopped_) ids = {ids.begin(), etx + 1};
    }
    text_.clear();
    description_.settings.codebook.append_text(ids, text_, options_.show_markers);
    if (description_.records == Records::jsonl) {
      open_object();
      out_ << runebook::json_escaped(text_);
      return;
    }
    if (description_.records == Records::lines && text_.find('\n') != std::string::npos) {
      throw FileError(fmt::format(
          "record {} holds a line feed, so it cannot be a line; use --jsonl KEY", record_));
    }
    if (!text_.empty()) ends_in_return_ = text_.back() == '\r';
    out_ << text_;
  }

  void end_record() {
    if (description_.records == Records::jsonl) {
      open_object();
      out_ << "\"}\n";
    } else {
      // A record that ends in CR gets CRLF, or reading it again would lose that CR.
      out_ << (ends_in_return_ ? "\r\n" : "\n");
    }
    stopped_ = ends_in_return_ = object_is_open_ = false;
    ++record_;
  }

 private:
  void open_object() {
    if (!object_is_open_) out_ << "{\"" << runebook::json_escaped(description_.key) << "\":\"";
    object_is_open_ = true;
  }

  const Description& description_;
  const runebook::DecodeOptions& options_;
  std::ostream& out_;
  std::string text_;
  std::uint64_t record_ = 0;
  bool stopped_ = false;
  bool ends_in_return_ = false;
  bool object_is_open_ = false;
};

}  // namespace tool
