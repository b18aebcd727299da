// Text to a matrix, noise on top, and the same text back.
#include <iostream>

#include <runebook/random.hpp>
#include <runebook/runebook.hpp>

int main() try {
  const std::string text = "Grüße, 世界 😀";
  const auto book = runebook::make_codebook("utf8:4/rs:16,12,6");
  runebook::Matrix<float> x = book.dense<float>(text);

  runebook::Random random(1);
  for (float& value : x.reshaped()) value += static_cast<float>(0.3 * random.normal());

  const std::string back = book.decode(x);
  std::cout << x.rows() << " x " << x.cols() << " noisy floats decode to: " << back << '\n';
  return back == text ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
