// The exceptions that the library throws.
//
//     try { book.ids(text); } catch (const runebook::TextError& error) { mark(error.offset()); }
#pragma once

#include <stdexcept>

#include "runebook/base/common.hpp"

namespace runebook {

/// The base of every exception below.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A codebook line, parameter or option that cannot work.
class ConfigError : public Error {
 public:
  using Error::Error;
};

/// A buffer or matrix of the wrong shape, or a result too large to hold.
class SizeError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read or written, or does not hold what it should.
class FileError : public Error {
 public:
  using Error::Error;
};

/// An error whose message is a position followed by a cause.
class PositionedError : public Error {
 public:
  /// Returns the message without its position.
  [[nodiscard]] std::string cause() const { return what() + position_size_; }

 protected:
  RUNEBOOK_COLD PositionedError(const std::string& position, const std::string& cause)
      : Error(position + cause), position_size_(position.size()) {}

 private:
  std::size_t position_size_;
};

/// Where a fault starts in the caller's input.
struct TextPlace {
  /// It counts code units from the start of the string, the word or the stream.
  std::uint64_t offset = 0;
  bool is_utf8 = true;                  ///< If so, the code units are bytes.
  std::optional<std::size_t> string{};  ///< The index of the string or pair in its batch.
  bool in_second_text = false;
  std::optional<std::size_t> word{};  ///< The index of the word, in input that is split into words.
};

/// Ill-formed text, a character outside the alphabet, or a string that does not fit its batch.
class TextError : public PositionedError {
 public:
  RUNEBOOK_COLD TextError(const std::string& cause, const TextPlace& place)
      : PositionedError(describe(place), cause), place_(place) {}
  TextError(const std::string& cause, std::uint64_t offset, std::optional<std::size_t> string = {})
      : TextError(cause, TextPlace{offset, true, string}) {}

  [[nodiscard]] TextPlace place() const noexcept { return place_; }
  [[nodiscard]] std::uint64_t offset() const noexcept { return place_.offset; }
  [[nodiscard]] std::optional<std::size_t> string() const noexcept { return place_.string; }

  /// Returns the same error for a text that starts `origin` code units into a longer one.
  [[nodiscard]] TextError shifted(std::uint64_t origin) const {
    TextPlace place = place_;
    place.offset += origin;
    return {cause(), place};
  }

  /// Returns the same error for the string with this index, or for a string that is in no batch.
  [[nodiscard]] TextError in_string(std::optional<std::size_t> string) const {
    TextPlace place = place_;
    place.string = string;
    return {cause(), place};
  }

 private:
  RUNEBOOK_COLD static std::string describe(const TextPlace& place) {
    std::string text;
    if (place.string) text += fmt::format("string {}, ", *place.string);
    if (place.in_second_text) text += "second text, ";
    if (place.word) text += fmt::format("word {}, ", *place.word);
    return text + fmt::format("{}offset {}: ", place.is_utf8 ? "byte " : "", place.offset);
  }

  TextPlace place_;
};

/// A row that stands for no id: it holds a NaN or an infinity, an id out of range, or only masks.
class RowError : public PositionedError {
 public:
  RUNEBOOK_COLD RowError(const std::string& cause, std::uint64_t row)
      : PositionedError(fmt::format("row {}: ", row), cause), row_(row) {}

  [[nodiscard]] std::uint64_t row() const noexcept { return row_; }

 private:
  std::uint64_t row_;
};

namespace detail {

template <class Exception>
[[noreturn]] RUNEBOOK_COLD void throw_formatted(fmt::string_view format, fmt::format_args args) {
  throw Exception(fmt::vformat(format, args));
}

/// Throws from out of line, which keeps callers small and quick to compile.
template <class Exception, class... Args>
[[noreturn]] void fail(fmt::string_view format, const Args&... args) {
  throw_formatted<Exception>(format, fmt::make_format_args(args...));
}

}  // namespace detail
}  // namespace runebook
