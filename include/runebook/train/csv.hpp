// Weights and probabilities for a spreadsheet. The byte order mark tells it that they are UTF-8.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "runebook/text/printable.hpp"
#include "runebook/train/model.hpp"

namespace runebook::train {
namespace csv {

/// As in "U+003D =". The code point comes first, so that no character can start a formula.
inline std::string label(char32_t c) {
  return fmt::format("\"U+{:04X} {}\"", std::uint32_t{c}, c == '"' ? "\"\"" : printable(c));
}

inline void write_square(std::ostream& out, const std::u32string& characters,
                         const std::function<std::vector<double>(Symbol)>& row) {
  out << utf8::byte_order_mark << "previous";
  for (const char32_t c : characters) out << ',' << label(c);
  for (Symbol from = 0; from < characters.size(); ++from) {
    out << "\r\n" << label(characters[from]);
    for (const double probability : row(from)) out << fmt::format(",{:.7g}", probability);
  }
  out << "\r\n";
}

}  // namespace csv

/// A row for each character, with the probability of each that may follow.
inline void write_probabilities_csv(std::ostream& out, const Counts& counts) {
  csv::write_square(out, counts.characters(), [&](Symbol from) { return counts.row(from); });
}

inline void write_probabilities_csv(std::ostream& out, const Model& model) {
  csv::write_square(out, model.characters(), [&](Symbol from) {
    return model.predict(model.characters()[from]).probabilities();
  });
}

/// A row for each stored weight: where it leads from, where to, and its exact value.
inline void write_weights_csv(std::ostream& out, const Model& model) {
  const Symbols& symbols = model.symbols();
  const auto layers = model.network().layers();
  const auto source = [&](const Grid& layer, std::size_t row) -> std::string {
    if (layers.size() > 1 && row + 1 == layer.rows()) return "bias";
    return &layer == &layers.front() ? fmt::format("input {}", symbols.columns()[row])
                                     : fmt::format("hidden {}", row);
  };
  const auto destination = [&](const Grid& layer, std::size_t column) {
    if (&layer != &layers.back()) return fmt::format("hidden {}", column);
    return symbols.output() == Output::softmax ? csv::label(model.characters()[column])
                                               : fmt::format("output {}", column);
  };
  out << utf8::byte_order_mark << "from,to,weight\r\n";
  for (const Grid& layer : layers) {
    for (std::size_t row = 0; row < layer.rows(); ++row) {
      const std::string from = source(layer, row);
      for (std::size_t i = 0; i < layer.columns(); ++i) {
        out << fmt::format("{},{},{}\r\n", from, destination(layer, i), layer[row][i]);
      }
    }
  }
}

}  // namespace runebook::train
