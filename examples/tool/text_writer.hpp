#pragma once

#include <nlohmann/json.hpp>

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <span>
#include <string>
#include <utility>

#include "tool/codebook_option.hpp"

namespace tool {

/// Writes strings that come in pieces: as they are, a line for each, or JSON Lines.
class TextWriter {
 public:
  TextWriter(const Description& description, const runebook::DecodeOptions& options,
             std::ostream& out)
      : description_(description), options_(options), out_(out) {}

  void add(std::span<const runebook::Id> ids) {
    if (stopped_) return;
    ids = runebook::detail::before_stop(ids, options_);
    stopped_ = options_.stop_at_etx && !ids.empty() && ids.back() == runebook::marker::etx;
    const std::size_t start = text_.size();
    runebook::detail::append_text(description_.settings.codebook.alphabet(), ids,
                                  options_.show_markers, text_);
    if (description_.records == "jsonl") return;
    if (description_.records == "lines" && text_.find('\n', start) != std::string::npos) {
      runebook::detail::fail<runebook::FileError>(
          "record {} holds a line feed, so it cannot be a line; use --jsonl KEY", record_);
    }
    if (text_.size() > start) ends_in_return_ = text_.back() == '\r';
    if (text_.size() > most_held) flush();
  }

  void end_record() {
    if (description_.records == "jsonl") {
      out_ << nlohmann::json{{description_.key, std::exchange(text_, {})}} << '\n';
    } else {
      text_ += ends_in_return_ ? "\r\n" : "\n";  // Or reading it again would lose the record's CR.
    }
    stopped_ = ends_in_return_ = false;
    ++record_;
    if (text_.size() > most_held) flush();
  }

  void flush() {
    out_ << text_;
    text_.clear();
  }

 private:
  static constexpr std::size_t most_held = 1 << 18;

  const Description& description_;
  const runebook::DecodeOptions& options_;
  std::ostream& out_;
  std::string text_;
  std::uint64_t record_ = 0;
  bool stopped_ = false;
  bool ends_in_return_ = false;
};

}  // namespace tool
