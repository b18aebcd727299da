// Writes decoded strings that come in pieces: as they are, a line for each, or as JSON Lines.
#pragma once

#include <ostream>

#include "tool/json_lines.hpp"

namespace tool {

class TextWriter {
 public:
  TextWriter(const Description& description, const runebook::DecodeOptions& options,
             std::ostream& out)
      : description_(description), options_(options), out_(out) {
    if (description.records == Records::jsonl) frame_ = frame_for(description);
    if (const std::vector<std::string>& names = description.settings.batch.separator;
        !names.empty())
      separator_ = description.settings.codebook.alphabet().token_id(names[0]);
  }

  void add(std::span<const Id> ids) {
    while (!ids.empty() && !stopped_) {
      const bool is_first_of_pair = frame_.pieces.size() == 3 && !in_second_text_;
      // The tokens before a text may be the same as the one that ends it.
      const std::size_t before =
          is_first_of_pair ? description_.settings.batch.rows_before() : second_text_start_;
      const auto lead =
          static_cast<std::ptrdiff_t>(std::min(ids.size(), before - std::min(before, seen_)));
      const auto etx = is_first_of_pair || options_.stop_at_etx
                           ? std::find(ids.begin() + lead, ids.end(),
                                       is_first_of_pair ? separator_ : runebook::marker::etx)
                           : ids.end();
      const std::size_t count = std::min<std::size_t>(etx - ids.begin() + 1, ids.size());
      text_.clear();
      description_.settings.codebook.append_text(ids.first(count), text_, options_.show_markers);
      write_text();
      if (etx != ids.end()) (is_first_of_pair ? in_second_text_ : stopped_) = true;
      ids = ids.subspan(count);
      seen_ += count;
      if (is_first_of_pair && in_second_text_)
        second_text_start_ = seen_ + description_.settings.batch.rows_between() - 1;
    }
  }

  void end_record() {
    if (description_.records == Records::jsonl) {
      write_frame(frame_.pieces.size() - 1);
      out_ << std::exchange(held_, "") << frame_.pieces.back();
    } else {
      // A record that ends in CR gets CRLF, or reading it again would lose that CR.
      out_ << (ends_in_return_ ? "\r\n" : "\n");
    }
    stopped_ = ends_in_return_ = in_second_text_ = false;
    pieces_written_ = seen_ = second_text_start_ = 0;
    ++record_;
  }

 private:
  void write_text() {
    if (description_.records == Records::jsonl) {
      const bool goes_last = in_second_text_ != frame_.second_text_is_first;
      if (goes_last && !in_second_text_) {
        held_ += runebook::json_escaped(text_);
      } else {
        write_frame(goes_last ? 2 : 1);
        out_ << runebook::json_escaped(text_);
      }
      return;
    }
    if (description_.records == Records::lines && text_.find('\n') != std::string::npos) {
      throw FileError(fmt::format(
          "record {} holds a line feed, so it cannot be a line; use --jsonl KEY", record_));
    }
    if (!text_.empty()) ends_in_return_ = text_.back() == '\r';
    out_ << text_;
  }

  void write_frame(std::size_t pieces) {
    while (pieces_written_ < pieces) out_ << frame_.pieces[pieces_written_++];
  }

  const Description& description_;
  const runebook::DecodeOptions& options_;
  std::ostream& out_;
  RecordFrame frame_;
  std::size_t pieces_written_ = 0;
  Id separator_ = runebook::marker::etx;
  std::size_t seen_ = 0;  ///< The ids of this record so far.
  std::size_t second_text_start_ = 0;
  std::string held_;  ///< A first text waits here if its place is after the second.
  std::string text_;
  std::uint64_t record_ = 0;
  bool in_second_text_ = false;
  bool stopped_ = false;
  bool ends_in_return_ = false;
};

}  // namespace tool
