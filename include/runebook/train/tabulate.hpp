// Tests which ids an autoencoder gives back.
#pragma once

#include "runebook/train/network.hpp"

namespace runebook::detail {

/// Fills in `table` for `chosen`, and returns those of them that do not decode to themselves.
inline std::vector<Symbol> tabulate(const Network& network, const Symbols& symbols,
                                    std::span<const Symbol> chosen,
                                    const std::function<void(std::size_t)>& on_check,
                                    Matrix<float>& table) {
  constexpr std::size_t rows = 1024;
  Activations values(network.shape(), rows);
  std::vector<Symbol> wrong;
  for (std::size_t first = 0; first < chosen.size(); first += rows) {
    const auto piece = chosen.subspan(first, std::min(rows, chosen.size() - first));
    network.forward(symbols.inputs(), piece, values);
    const Matrix<float> logits = values.logits.top(piece.size(), values.logits.all());
    const std::vector<Id> decoded = symbols.book().decode_ids(Logits{logits, symbols.head()});
    for (std::size_t row = 0; row < piece.size(); ++row) {
      const Id id = symbols.ids()[piece[row]];
      std::copy_n(values.hidden[row], table.cols(), &table(id, 0));
      if (decoded[row] != id) wrong.push_back(piece[row]);
    }
    if (on_check) on_check(first + piece.size());
  }
  return wrong;
}

}  // namespace runebook::detail
