// Serves a first layer that was trained in Python: see python/train_and_serve.py.
#include <fstream>
#include <iostream>

#include <runebook/embedding.hpp>
#include <runebook/io/npy.hpp>
#include <runebook/runebook.hpp>

int main(int argc, char** argv) try {
  if (argc != 5) {
    std::cerr << "usage: example_serve CODEBOOK WEIGHTS.npy TEXT OUT.npy\n";
    return 2;
  }
  const auto book = runebook::make_codebook(argv[1]);
  const runebook::Matrix<float> weights = runebook::read_npy<float>(argv[2]);
  const runebook::Matrix<float> embeddings = runebook::embed(book, argv[3], weights);
  std::ofstream out(argv[4], std::ios::binary);
  runebook::write_npy(out, embeddings);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
