// Writes decoded strings that come in pieces: as they are, a line for each, or as JSON Lines.
#pragma once

#include <nlohmann/json.hpp>

#include <ostream>

#include "tool/json_lines.hpp"

namespace tool {

class TextWriter {
 public:
  TextWriter(const Description& description, const runebook::DecodeOptions& options,
             std::ostream& out)
      : description_(description), options_(options), out_(out) {}

  void add(std::span<const Id> ids) {
    if (stopped_) return;
    if (is_pair() && !first_text_) {
      const auto etx = std::find(ids.begin(), ids.end(), runebook::marker::etx);
      const std::size_t count = std::min<std::size_t>(etx - ids.begin() + 1, ids.size());
      description_.settings.codebook.append_text(ids.first(count), text_, options_.show_markers);
      if (etx == ids.end()) return;
      first_text_ = std::exchange(text_, "");
      ids = ids.subspan(count);
    }
    if (options_.stop_at_etx) {
      const auto etx = std::find(ids.begin(), ids.end(), runebook::marker::etx);
      stopped_ = etx != ids.end();
      if (stopped_) ids = {ids.begin(), etx + 1};
    }
    if (!is_nested_) text_.clear();
    description_.settings.codebook.append_text(ids, text_, options_.show_markers);
    if (is_nested_) return;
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
    if (is_nested_) {
      write_nested();
    } else if (description_.records == Records::jsonl) {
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
  [[nodiscard]] bool is_pair() const { return is_nested_ && !description_.second_key.empty(); }

  void write_nested() {
    nlohmann::ordered_json record = nlohmann::ordered_json::object();
    const auto put = [&](const std::string& key, std::string text) {
      nlohmann::ordered_json* place = &record;
      for (const std::string& step : steps_to(key)) {
        // A pointer does not say whether a number is an index or a key. A small one is an index.
        const bool is_index = step.size() <= 3 && !step.empty() &&
                              step == std::to_string(std::strtoul(step.c_str(), nullptr, 10));
        if (!is_index && place->is_array()) {
          const std::size_t first_index = place->size() - 1;
          *place = nlohmann::ordered_json::object({{std::to_string(first_index), place->back()}});
        }
        place = is_index && !place->is_object() ? &(*place)[std::stoul(step)] : &(*place)[step];
      }
      *place = std::move(text);
    };
    put(description_.key, first_text_ ? std::move(*first_text_) : std::exchange(text_, ""));
    if (is_pair()) put(description_.second_key, std::exchange(text_, ""));
    first_text_.reset();
    out_ << record.dump() << '\n';
  }

  void open_object() {
    if (!object_is_open_) out_ << "{\"" << runebook::json_escaped(description_.key) << "\":\"";
    object_is_open_ = true;
  }

  const Description& description_;
  const runebook::DecodeOptions& options_;
  std::ostream& out_;
  /// A pair, or a text under a JSON Pointer, is gathered whole before it is written.
  bool is_nested_ = description_.records == Records::jsonl &&
                    (description_.key.starts_with('/') || !description_.second_key.empty());
  std::optional<std::string> first_text_;
  std::string text_;
  std::uint64_t record_ = 0;
  bool stopped_ = false;
  bool ends_in_return_ = false;
  bool object_is_open_ = false;
};

}  // namespace tool
