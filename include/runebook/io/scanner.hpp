// Reads the tokens of the small literals that the library stores: the headers of .npy and
// safetensors files, and the JSON object beside an array. The core has no JSON library to do this.
#pragma once

#include <charconv>

#include "runebook/text/key_values.hpp"

namespace runebook::detail {

class Scanner {
 public:
  /// `name` says in messages what the text is.
  Scanner(std::string_view text, std::string_view name) : text_(text), rest_(text), name_(name) {}

  [[noreturn]] void refuse(std::string_view expected) const {
    fail<FileError>("expected {} at offset {} of the {}, found {}", expected,
                    rest_.data() - text_.data(), name_, excerpt(rest_, 20));
  }

  [[nodiscard]] bool next_is(std::string_view token) {
    rest_ = trim(rest_);
    return rest_.starts_with(token);
  }

  bool take(std::string_view token) {
    if (!next_is(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(fmt::format("'{}'", token));
  }

  void expect_end() const {
    if (!trim(rest_).empty()) refuse("the end");
  }

  /// Calls `read_item` for each item of a comma-separated list in brackets.
  template <class ReadItem>
  void list(std::string_view open, std::string_view close, const ReadItem& read_item) {
    expect(open);
    while (!take(close)) {
      read_item();
      if (!take(",") && !next_is(close)) refuse(fmt::format("',' or '{}'", close));
    }
  }

  std::uint64_t size() {
    rest_ = trim(rest_);
    return number(rest_.size(), 10);
  }

  /// Reads the sizes of an array's dimensions.
  std::vector<std::uint64_t> shape(std::string_view open, std::string_view close) {
    constexpr std::uint64_t most_items = std::uint64_t{1} << 56;
    std::uint64_t extent = 1;  // The product of the sizes other than zero must not overflow either.
    std::vector<std::uint64_t> sizes;
    list(open, close, [&] {
      const std::uint64_t next = sizes.emplace_back(size());
      take("L");  // Python 2 wrote long integers so.
      if (next > most_items / extent || sizes.size() > 64) {
        fail<FileError>("the shape is larger than any file can be");
      }
      extent *= next == 0 ? 1 : next;
    });
    return sizes;
  }

  /// Reads a string in either kind of quotes, with JSON's escapes.
  std::string string() {
    const char quote = take("'") ? '\'' : (expect("\""), '"');
    std::string content;
    for (char c = next_byte(); c != quote; c = next_byte()) {
      c == '\\' ? utf8::append(content, escaped()) : content.push_back(c);
    }
    return content;
  }

  /// Reads a number, a keyword or a list of numbers as it is written.
  std::string_view literal() {
    const std::size_t end = next_is("[") ? rest_.find(']') + 1 : rest_.find_first_of(",} \t\r\n{");
    const std::string_view text = rest_.substr(0, end);
    if (text.empty()) refuse("a string, a number or a list of numbers");
    rest_.remove_prefix(text.size());
    return text;
  }

 private:
  std::uint64_t number(std::size_t most_digits, int base) {
    const std::string_view digits = rest_.substr(0, most_digits);
    std::uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (error != std::errc{}) refuse(base == 10 ? "a size" : "hexadecimal digits");
    rest_.remove_prefix(static_cast<std::size_t>(end - digits.data()));
    return value;
  }

  char next_byte() {
    if (rest_.empty()) refuse("a closing quote");
    const char byte = rest_[0];
    rest_.remove_prefix(1);
    return byte;
  }

  char32_t escaped() {
    const char letter = next_byte();
    if (const std::size_t at = json_escapes.find(letter); at != std::string_view::npos) {
      return static_cast<char32_t>(json_escaped_bytes[at]);
    }
    if (letter == '/') return '/';
    if (letter != 'u') refuse("an escape");
    auto c = static_cast<char32_t>(number(4, 16));
    if ((c & 0xFC00) == 0xD800 && take("\\u")) {
      c = utf8::from_surrogates(c, static_cast<char32_t>(number(4, 16)));
    }
    if (!utf8::is_character(c)) refuse("the other half of a surrogate pair");
    return c;
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view name_;
};

/// Reads a JSON object that holds no other objects.
inline KeyValues parse_flat_json(std::string_view text) {
  Scanner in(text, "JSON");
  KeyValues items;
  in.list("{", "}", [&] {
    if (items.full()) in.refuse("'}'");
    std::string key = in.string();
    in.expect(":");
    items.add({std::move(key), in.next_is("\"") ? in.string() : std::string(in.literal())});
  });
  in.expect_end();
  return items;
}

}  // namespace runebook::detail
