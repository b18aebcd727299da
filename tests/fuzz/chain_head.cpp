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
      Matrix<float>::Ones(1, static_cast<Eigen::Index>(file->layers.inputs));
  const auto draw = [&](detail::AskModel ask, std::size_t rows) {
    const detail::ChainQuery query{detail::tree_of(file->chain), ask, rows};
    Random random(size);
    if (!(query.log_probabilities(query.sample(random, {}))[0] <= 1e-3)) std::abort();
  };
  try {
    detail::with_head(file->chain, file->layers.view(), detail::DenseInput(state, state.cols()),
                      draw);
  } catch (const RowError&) {  // Huge weights overflow.
  }

  const std::string saved = detail::chain_file(file->chain, file->layers);
  stream = std::istringstream(saved);
  file = detail::read_chain_file(stream);
  if (detail::chain_file(file->chain, file->layers) != saved) std::abort();
  return 0;
}
