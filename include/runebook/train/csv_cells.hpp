// The labels and tables that the CSV exports share.
#pragma once

#include <ostream>

#include "runebook/text/printable.hpp"
#include "runebook/train/options.hpp"

namespace runebook::detail {

/// Returns a label such as "U+003D =". The code point comes first, so no label starts a formula.
inline std::string csv_label(char32_t c) {
  return fmt::format("\"U+{:04X} {}\"", std::uint32_t{c}, c == '"' ? "\"\"" : printable(c));
}

inline void write_csv_square(std::ostream& out, const std::u32string& characters,
                             const std::function<std::vector<double>(train::Symbol)>& row) {
  out << utf8::byte_order_mark << "previous";
  for (const char32_t c : characters) out << ',' << csv_label(c);
  for (train::Symbol from = 0; from < characters.size(); ++from) {
    out << "\r\n" << csv_label(characters[from]);
    for (const double probability : row(from)) out << fmt::format(",{:.7g}", probability);
  }
  out << "\r\n";
}

}  // namespace runebook::detail
