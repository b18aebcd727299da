// Whatever loads as a chain head must be safe to use, and must survive being saved again.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>

#include "runebook/chain/head_file.hpp"
#include "runebook/chain_head.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace runebook;
  // The checksum is added here, since mutation would hardly ever find it.
  std::string bytes(data, data + size);
  detail::put_word(bytes, detail::checksum(bytes));
  std::istringstream stream(bytes);
  std::optional<detail::ChainFile> file;
  try {
    file = detail::read_chain_file(stream);
  } catch (const Error&) {
    return 0;
  }
  const Matrix<float> state =
      Matrix<float>::Ones(1, static_cast<Eigen::Index>(file->layers.projection.rows() - 1));
  detail::ChainPass pass(file->layers, detail::DenseInput(state, state.cols()));
  Random random(size);
  const std::vector<Id> drawn = sample(file->chain, pass, 1, random);
  if (!(log_probabilities(file->chain, pass, drawn)[0] <= 1e-3)) std::abort();

  const std::string saved = detail::chain_file(file->chain, file->layers);
  stream = std::istringstream(saved);
  file = detail::read_chain_file(stream);
  if (detail::chain_file(file->chain, file->layers) != saved) std::abort();
  return 0;
}
