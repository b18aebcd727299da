// The header of a NumPy .npy file, versions 1 to 3.
#pragma once

#include <Eigen/Core>

#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

#include "runebook/base/error.hpp"
#include "runebook/base/limits.hpp"
#include "runebook/text/fields.hpp"

namespace runebook {

struct NpyType {
  char kind;  ///< 'b' for bool, 'i' for signed, 'u' for unsigned, 'f' for floating point.
  std::size_t bytes;

  template <class T>
  static constexpr NpyType of() {
    static_assert(std::is_same_v<T, Eigen::half> || (std::is_arithmetic_v<T> && sizeof(T) <= 8));
    if (std::is_same_v<T, bool>) return {'b', 1};
    if (std::is_integral_v<T>) return {std::is_signed_v<T> ? 'i' : 'u', sizeof(T)};
    return {'f', sizeof(T)};
  }

  friend bool operator==(const NpyType&, const NpyType&) = default;
};

struct NpyHeader {
  NpyType type{};
  bool swapped = false;  ///< The byte order is not this machine's.
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;
  std::uint64_t items = 1;
};

namespace detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// Reads the Python dictionary literal of a header.
class NpyDictionary {
 public:
  explicit NpyDictionary(std::string_view text) : text_(text), rest_(text) {}

  NpyHeader parse() {
    unsigned seen = 0;
    expect("{");
    while (!take("}")) {
      seen |= entry();
      if (!take(",") && !rest_.starts_with('}')) refuse("',' or '}'");
    }
    if (seen != 7) fail<FileError>("the header lacks descr, fortran_order or shape");
    if (!trim(rest_).empty()) refuse("the end");
    return header_;
  }

 private:
  [[noreturn]] void refuse(std::string_view expected) const {
    fail<FileError>("expected {} at offset {} of the header, found {}", expected,
                    rest_.data() - text_.data(), excerpt(rest_, 20));
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) refuse(fmt::format("'{}'", token));
  }

  std::string_view string() {
    const char quote = take("\"") ? '"' : (expect("'"), '\'');
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) refuse("a closing quote");
    const std::string_view content = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return content;
  }

  /// Returns a bit for the key.
  unsigned entry() {
    const std::string_view key = string();
    expect(":");
    if (key == "descr") {
      if (take("[")) fail<FileError>("the array holds records; save a plain array of numbers");
      set_type(string());
      return 1;
    }
    if (key == "fortran_order") {
      header_.fortran_order = take("True");
      if (!header_.fortran_order) expect("False");
      return 2;
    }
    if (key != "shape") fail<FileError>("the header has the unknown key {}", excerpt(key));
    read_shape();
    return 4;
  }

  void set_type(std::string_view descr) {
    const auto one_of = [&](std::size_t i, std::string_view set) {
      return set.find(descr[i]) != std::string_view::npos;
    };
    if (descr.size() != 3 || !one_of(0, "<>|=") || !one_of(1, "biuf") ||
        !one_of(2, descr[1] == 'b' ? "1" : (descr[1] == 'f' ? "248" : "1248"))) {
      fail<FileError>("the type {} is not bool, an integer, or float16, 32 or 64", excerpt(descr));
    }
    header_.type = {descr[1], static_cast<std::size_t>(descr[2] - '0')};
    header_.swapped = one_of(0, "<>") && descr[0] != native_order && header_.type.bytes > 1;
  }

  void read_shape() {
    constexpr std::uint64_t most_items = std::uint64_t{1} << 56;
    std::uint64_t extent = 1;  // Of the sizes other than zero, which must not overflow either.
    header_.shape.clear();
    header_.items = 1;
    expect("(");
    while (!take(")")) {
      std::uint64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc{}) refuse("a size");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      take("L");  // Python 2 wrote long integers so.
      if (size > most_items / extent || header_.shape.size() == 64) {
        fail<FileError>("the shape is larger than any file can be");
      }
      extent *= size == 0 ? 1 : size;
      header_.items *= header_.shape.emplace_back(size);
      if (!take(",") && !rest_.starts_with(')')) refuse("',' or ')'");
    }
  }

  std::string_view text_;
  std::string_view rest_;
  NpyHeader header_;
};

}  // namespace detail

/// Reads up to the first byte of the data.
inline NpyHeader read_npy_header(std::istream& in) {
  const auto read = [&](std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(static_cast<std::size_t>(
        in.read(bytes.data(), static_cast<std::streamsize>(size)).gcount()));
    return bytes;
  };
  const auto read_all = [&](std::size_t size) {
    std::string bytes = read(size);
    if (bytes.size() < size) detail::fail<FileError>("the file is truncated inside its header");
    return bytes;
  };
  if (const std::string magic = read(detail::npy_magic.size()); magic != detail::npy_magic) {
    detail::fail<FileError>("this is not a .npy file: it {}",
                            magic.starts_with("PK") ? "is a zip archive, such as .npz or .pt"
                            : magic.empty()         ? "is empty"
                                                    : "starts with " + excerpt(magic));
  }
  const std::string version = read_all(2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    detail::fail<FileError>("the .npy version {}.{} is not 1.0, 2.0 or 3.0",
                            static_cast<std::uint8_t>(version[0]),
                            static_cast<std::uint8_t>(version[1]));
  }
  std::size_t size = 0;
  const std::string digits = read_all(version[0] == 1 ? 2 : 4);
  for (std::size_t i = digits.size(); i-- > 0;)
    size = size << 8 | static_cast<std::uint8_t>(digits[i]);
  if (size > limits::npy_header_bytes) {
    detail::fail<FileError>("the header has {} bytes, past the limit of {}", size,
                            limits::npy_header_bytes);
  }
  return detail::NpyDictionary(read_all(size)).parse();
}

/// A header for data in C order and this machine's byte order. With one or two dimensions it always
/// has 128 bytes, so it can be rewritten in place once the rows are counted.
inline std::string npy_header(NpyType type, std::span<const std::uint64_t> shape) {
  std::string sizes;
  for (const std::uint64_t size : shape) sizes += fmt::format("{},", size);
  std::string text =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  type.bytes == 1 ? '|' : detail::native_order, type.kind, type.bytes, sizes);
  constexpr std::size_t prefix = 10;
  text.resize((prefix + text.size()) / 128 * 128 + 127 - prefix, ' ');
  text += '\n';
  return std::string(detail::npy_magic) + '\1' + '\0' + static_cast<char>(text.size() & 0xFF) +
         static_cast<char>(text.size() >> 8) + text;
}

}  // namespace runebook
