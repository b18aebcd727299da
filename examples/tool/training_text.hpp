// The corpus that `train` and `compare` learn from.
#pragma once

#include "runebook/train/corpus.hpp"
#include "tool/json_lines.hpp"

namespace tool::training {

/// Holds the text in its normal form. Its errors point into the file as it was written.
class Text {
 public:
  /// With `keys`, the file is JSON Lines, and each of its texts becomes a line of the corpus.
  Text(const std::string& file, const std::vector<std::string>& keys,
       runebook::train::CorpusOptions options, runebook::Normalization form)
      : options_(options), form_(form), texts_per_line_(keys.size()), input_(file) {
    input_.naming_errors([&] {
      keys.empty() ? void(written_ = input_.read_all()) : read_records(keys);
      if (form != runebook::Normalization::none) normal_ = runebook::normalize(written_, form);
      if (normal_ == written_) normal_.reset();
    });
  }

  [[nodiscard]] std::string_view body() const {
    return options_.exact ? whole() : runebook::utf8::without_byte_order_mark(whole());
  }

  runebook::train::Corpus count(const Codebook& book) {
    return input_.naming_errors([&] {
      try {
        return runebook::train::count_pairs(whole(), book.alphabet(), options_);
      } catch (const runebook::TextError& in_normal_form) {
        const runebook::TextError error = as_written(in_normal_form, book);
        if (starts_.empty()) throw runebook::TextError(error);
        const auto text = static_cast<std::size_t>(
            std::upper_bound(starts_.begin(), starts_.end(), error.offset()) - starts_.begin() - 1);
        throw FileError(fmt::format(
            "line {}, {}", lines_[text / texts_per_line_],
            describe_in_record(error.shifted(0 - starts_[text]), text % texts_per_line_ == 1)));
      }
    });
  }

 private:
  [[nodiscard]] std::string_view whole() const { return normal_ ? *normal_ : written_; }

  void read_records(const std::vector<std::string>& keys) {
    JsonLines json(keys, runebook::Invalid::error);
    json.for_each_record(input_, [&](std::span<const std::string_view> texts) {
      lines_.push_back(json.line());
      for (const std::string_view text : texts) {
        starts_.push_back(written_.size());
        if (!text.empty()) (written_ += text) += '\n';
      }
    });
    report_nulls(json.nulls());
  }

  /// The fault is a NUL, or a character that the codebook lacks.
  [[nodiscard]] runebook::TextError as_written(const runebook::TextError& error,
                                               const Codebook& book) const {
    if (!normal_) return error;
    if ((*normal_)[error.offset()] == '\0' && book.alphabet().contains(0))
      return {error.cause(), written_.find('\0')};
    const std::string_view text = runebook::utf8::without_byte_order_mark(written_);
    try {
      // Truncation checks all of the text, but keeps none of it.
      (void)Tokenizer(book,
                      {form_, {}, {}, {.max_length = 1, .overflow = runebook::Overflow::truncate}})
          .encode({text});
    } catch (const runebook::TextError& found) {
      return found.in_string(std::nullopt).shifted(written_.size() - text.size());
    }
    return error;
  }

  runebook::train::CorpusOptions options_;
  runebook::Normalization form_;
  std::size_t texts_per_line_;
  Input input_;
  std::string written_;
  std::optional<std::string> normal_;  ///< It is absent if the text is normal as written.
  std::vector<std::uint64_t> starts_;  ///< Each text of JSON Lines starts here in `written_`.
  std::vector<std::uint64_t> lines_;   ///< The line of the file that each record is on.
};

}  // namespace tool::training
