// A generator of your own, beside a built-in one. Every output and decoder works with it.
#include <iostream>
#include <vector>

#include <runebook/runebook.hpp>

/// Tells a network outright whether a character is an ASCII digit.
struct IsDigit {
  static std::vector<runebook::Block> blocks() { return {runebook::Block::one_hot(2)}; }
  static void ones(runebook::Id id, runebook::Ones& row) {
    row.add(id >= '0' && id <= '9' ? 1 : 0);
  }
  static std::uint64_t period() { return 1; }  // It identifies nothing by itself.
};

int main() try {
  using namespace runebook;
  const Codebook book{Alphabet::utf8(1), concat(Coprime{constants<3, 5, 11>}, IsDigit{})};
  const Matrix<int> x = book.dense<int>("R2");
  std::cout << x << '\n';
  return book.decode(x) == "R2" ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
