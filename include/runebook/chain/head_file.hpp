// The file of a chain head. docs/chain.md has its layout.
#pragma once

#include "runebook/chain/layers.hpp"
#include "runebook/io/files.hpp"
#include "runebook/io/weight_file.hpp"

namespace runebook::detail {

inline constexpr std::string_view chain_magic = "RUNEHEAD";

struct ChainFile {
  Chain chain;
  ChainLayers layers;
};

inline std::string chain_file(const Chain& chain, const ChainLayers& layers) {
  std::string bytes(chain_magic);
  put_word(bytes, 1);
  put_codebook(bytes, chain.codebook());
  put_word(bytes, layers.projection.rows() - 1);
  put_word(bytes, layers.projection.columns());
  put_word(bytes, chain.allowed() != nullptr ? chain.size() : 0);
  if (chain.allowed() != nullptr) {
    for (const Id id : chain.allowed()->ids()) put_word(bytes, id);
  }
  for (const Grid* grid : {&layers.projection, &layers.columns, &layers.output})
    put_weights(bytes, *grid);
  put_word(bytes, checksum(bytes));
  return bytes;
}

inline ChainFile read_chain_file(std::istream& file) {
  std::string bytes(chain_magic.size(), '\0');
  if (file.read(bytes.data(), std::ssize(bytes)) && bytes == chain_magic)
    bytes.append(std::istreambuf_iterator<char>(file), {});
  WeightReader in(bytes);
  in.format(chain_magic, "chain head", 1);
  const Codebook book = in.codebook();
  const std::uint32_t inputs = in.word("header");
  const std::uint32_t hidden = in.word("header");
  std::vector<Id> ids;
  for (std::uint32_t left = in.word("header"); left != 0; --left)
    ids.push_back(in.word("allowed ids"));
  const std::optional<IdSet> allowed = ids.empty() ? std::nullopt : std::optional(IdSet(ids));
  const Chain chain(book, allowed ? &*allowed : nullptr);
  const std::uint64_t outputs = chain.outputs();
  const std::uint64_t rows = 2 * outputs + inputs + 1 - chain.blocks().back().width;
  // The size is checked against the file before any memory is set aside for it.
  const std::uint64_t most =
      std::min<std::uint64_t>(saturating_product(rows, hidden), bytes.size());
  WeightReader weights(in.take((most + outputs) * word_bytes, "weights"));
  in.check_end();
  if (hidden == 0) fail<FileError>("the head has no hidden units");
  ChainLayers layers(chain, inputs, hidden);
  for (Grid* grid : {&layers.projection, &layers.columns, &layers.output}) weights.read(*grid);
  layers.check_bounded();
  return {chain, std::move(layers)};
}

}  // namespace runebook::detail
