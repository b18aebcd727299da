// Serves a chain head that PyTorch trained: prints the likeliest character for each hidden state.
#include <iostream>
#include <runebook/chain_head.hpp>
#include <runebook/io/npy.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw runebook::ConfigError("usage: example_next_character HEAD STATES.npy");
  const runebook::ChainHead head = runebook::ChainHead::load(argv[1]);
  const runebook::Ranked best = head.top_k(runebook::read_npy<float>(argv[2]), 1);
  for (Eigen::Index row = 0; row < best.ids.rows(); ++row) {
    const char32_t c = head.chain().codebook().int2char(best.ids(row));
    std::cout << best.ids(row) << '\t' << best.scores(row) << '\t' << runebook::printable(c)
              << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
