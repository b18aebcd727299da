#pragma once

#include <Eigen/Core>
#include <charconv>
#include <system_error>

#include "runebook/io/npy_header.hpp"
#include "runebook/io/scanner.hpp"
#include "runebook/limits.hpp"

namespace runebook {

namespace detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
inline constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

/// Returns NumPy's name for a type, such as `f4`. NumPy has none for bfloat16.
inline std::string npy_type(ElementType type) {
  if (type == ElementType::bfloat16) return {};
  return {name_of(type)[0], static_cast<char>('0' + size_of(type))};
}

inline void set_npy_type(NpyHeader& header, std::string_view descr) {
  for (std::size_t i = 0; descr.size() == 3 && i < names_of<ElementType>.size(); ++i) {
    header.type = static_cast<ElementType>(i);
    if (descr.find_first_of("<>|=") != 0 || descr.substr(1) != npy_type(header.type)) continue;
    header.swapped = descr[0] == (native_order == '<' ? '>' : '<') && size_of(header.type) > 1;
    return;
  }
  fail<FileError>("the type {} is not bool, an integer, or float16, 32 or 64", excerpt(descr));
}

/// Reads the Python dictionary literal of a header.
inline NpyHeader parse_npy_dictionary(std::string_view text) {
  Scanner in(text, "header");
  NpyHeader header;
  std::array<bool, 3> seen{};
  in.list("{", "}", [&] {
    const std::string key = in.string();
    in.expect(":");
    if (key == "descr") {
      if (in.take("[")) fail<FileError>("the array holds records; save a plain array of numbers");
      set_npy_type(header, in.string());
      seen[0] = true;
    } else if (key == "fortran_order") {
      header.fortran_order = in.take("True");
      if (!header.fortran_order) in.expect("False");
      seen[1] = true;
    } else if (key == "shape") {
      header.shape = in.shape("(", ")");
      seen[2] = true;
    } else {
      fail<FileError>("the header has the unknown key {}", excerpt(key));
    }
  });
  if (!(seen[0] && seen[1] && seen[2])) {
    fail<FileError>("the header lacks descr, fortran_order or shape");
  }
  in.expect_end();
  for (const std::uint64_t size : header.shape) header.items *= size;
  return header;
}

}  // namespace detail

RUNEBOOK_API NpyHeader read_npy_header(std::istream& in) {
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
  return detail::parse_npy_dictionary(read_all(size));
}

RUNEBOOK_API std::string npy_header(ElementType type, std::span<const std::uint64_t> shape) {
  if (type == ElementType::bfloat16) detail::fail<ConfigError>("NumPy has no bfloat16");
  std::string sizes;
  for (const std::uint64_t size : shape) sizes += fmt::format("{},", size);
  std::string text =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  size_of(type) == 1 ? '|' : detail::native_order, detail::npy_type(type), sizes);
  constexpr std::size_t prefix = 10;
  text.resize((prefix + text.size()) / 128 * 128 + 127 - prefix, ' ');
  text += '\n';
  return std::string(detail::npy_magic) + '\1' + '\0' + static_cast<char>(text.size() & 0xFF) +
         static_cast<char>(text.size() >> 8) + text;
}

}  // namespace runebook
