// Exports CSV for a spreadsheet. A byte order mark tells the spreadsheet that it is UTF-8.
//
//     train::write_weights_csv(out, model);
#pragma once

#include <ostream>

#include "runebook/text/printable.hpp"
#include "runebook/train/model.hpp"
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

namespace runebook::train {

/// Writes a row for each character, with the probability of each that may follow.
inline void write_probabilities_csv(std::ostream& out, const Counts& counts) {
  detail::write_csv_square(out, counts.characters(), [&](Symbol from) { return counts.row(from); });
}

inline void write_probabilities_csv(std::ostream& out, const Model& model) {
  detail::write_csv_square(out, model.characters(), [&](Symbol from) {
    return model.predict(model.characters()[from]).probabilities();
  });
}

/// Writes a row for each stored weight, with its input, its output and its exact value.
inline void write_weights_csv(std::ostream& out, const Model& model) {
  const detail::Symbols& symbols = detail::symbols_of(model);
  const auto layers = detail::network_of(model).layers();
  const auto source = [&](const detail::Grid& layer, std::size_t row) -> std::string {
    if (layers.size() > 1 && row + 1 == layer.rows()) return "bias";
    if (&layer != &layers.front()) return fmt::format("hidden {}", row);
    const Column column = symbols.columns()[row];
    const Column inputs = model.book().dimension();
    return column < inputs ? fmt::format("input {}", column)
                           : fmt::format("output {}", column - inputs);
  };
  const auto destination = [&](const detail::Grid& layer, std::size_t column) {
    if (&layer != &layers.back()) return fmt::format("hidden {}", column);
    return symbols.output() == Output::softmax ? detail::csv_label(model.characters()[column])
                                               : fmt::format("output {}", column);
  };
  out << utf8::byte_order_mark << "from,to,weight\r\n";
  for (const detail::Grid& layer : layers) {
    for (std::size_t row = 0; row < layer.rows(); ++row) {
      const std::string from = source(layer, row);
      for (std::size_t i = 0; i < layer.columns(); ++i) {
        out << fmt::format("{},{},{}\r\n", from, destination(layer, i), layer[row][i]);
      }
    }
  }
}

}  // namespace runebook::train
