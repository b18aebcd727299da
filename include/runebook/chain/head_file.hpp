// The files that hold a chain head. docs/chain.md has their layouts.
#pragma once

#include <charconv>

#include "runebook/chain/layers.hpp"
#include "runebook/io/files.hpp"
#include "runebook/io/safetensors.hpp"
#include "runebook/io/weight_file.hpp"

namespace runebook::detail {

inline constexpr std::string_view chain_magic = "RUNEHEAD";

struct ChainFile {
  Chain chain;
  ChainLayers layers;
};

/// Visits each value in the order of the file, which has the two linear layers transposed.
template <class Layers, class Visit>
void for_each_saved_value(Layers& layers, const Visit& visit) {
  for (std::size_t which = 0; which < layers.weights.size(); ++which) {
    auto& values = layers.weights[which];
    const std::size_t columns = which == Layers::projection ? layers.inputs
                                : which == Layers::output   ? layers.hidden
                                                            : 1;
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t at = column; at < values.size(); at += columns) visit(values[at]);
    }
  }
}

inline std::string chain_file(const Chain& chain, const ChainLayers& layers) {
  const std::size_t prefix_weights = layers.weights[ChainLayers::prefix_bias].size();
  std::string bytes(chain_magic);
  put_word(bytes, prefix_weights == 0 ? 1 : 2);
  put_codebook(bytes, chain.codebook());
  put_word(bytes, layers.inputs);
  put_word(bytes, layers.hidden);
  if (prefix_weights != 0) put_word(bytes, prefix_weights);
  put_word(bytes, chain.allowed() != nullptr ? chain.size() : 0);
  if (chain.allowed() != nullptr) {
    for (const Id id : chain.allowed()->ids()) put_word(bytes, id);
  }
  for_each_saved_value(layers,
                       [&](float value) { put_word(bytes, std::bit_cast<std::uint32_t>(value)); });
  put_word(bytes, checksum(bytes));
  return bytes;
}

/// No ids stand for all of them.
inline Chain chain_over(const Codebook& book, std::span<const Id> ids) {
  const std::optional<IdSet> allowed = ids.empty() ? std::nullopt : std::optional(IdSet(ids));
  return Chain(book, allowed ? &*allowed : nullptr);
}

inline ChainFile read_chain_file(std::istream& file) {
  std::string bytes(chain_magic.size(), '\0');
  if (file.read(bytes.data(), std::ssize(bytes)) && bytes == chain_magic)
    bytes.append(std::istreambuf_iterator<char>(file), {});
  WeightReader in(bytes);
  const std::uint32_t format = in.format(chain_magic, "chain head", 2);
  const Codebook book = in.codebook();
  ChainLayers layers;
  layers.inputs = in.word("header");
  layers.hidden = in.word("header");
  const std::uint64_t prefix_weights = format == 1 ? 0 : in.word("header");
  std::vector<Id> ids;
  for (std::uint32_t left = in.word("header"); left != 0; --left)
    ids.push_back(in.word("allowed ids"));
  const Chain chain = chain_over(book, ids);
  const auto sizes = layers.sizes(chain);
  // Each size is checked against the file before any memory is set aside for it.
  WeightReader weights = in;
  for (std::size_t i = 0; i < layers.weights.size(); ++i) {
    const std::uint64_t size =
        std::min<std::uint64_t>(i < sizes.size() ? sizes[i] : prefix_weights, bytes.size());
    layers.weights[i].resize(in.take(size * word_bytes, "weights").size() / word_bytes);
  }
  in.check_end();
  layers.check_sizes(chain);
  for_each_saved_value(
      layers, [&](float& value) { value = std::bit_cast<float>(weights.word("weights")); });
  layers.check(chain);
  return {chain, std::move(layers)};
}

/// Reads ascending ranges, such as "97-99,120-120".
inline std::vector<Id> parse_id_ranges(std::string_view text) {
  std::vector<Id> ids;
  const auto take = [&](std::uint64_t least) {
    Id id = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
    if (error != std::errc() || id < least || id >= limits::capacity)
      fail<FileError>("the allowed ids are damaged at {}", excerpt(text));
    text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
    return id;
  };
  do {
    const Id first = take(ids.empty() ? 0 : ids.back() + 1);
    for (Id id = first, last = take(first); id <= last; ++id) ids.push_back(id);
  } while (!text.empty());
  return ids;
}

/// Reads what the `state_dict` of PyTorch's head holds.
inline ChainFile read_chain_tensors(Safetensors& file, std::string_view name) {
  constexpr std::array tensors = {"projection.weight", "projection.bias", "columns",
                                  "output.weight",     "output.bias",     "prefix.bias"};
  naming_file(file.path(), [&] {
    if (file.contains(tensor_name(name, "columns")) &&
        !file.contains(tensor_name(name, line_tensor)))
      fail<FileError>("the head lacks the line of its code; load its state_dict and save it again");
  });
  const std::string line = layer_line(file, name, "chain head", "columns");
  ChainLayers layers;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    file.read(tensor_name(name, tensors[i]), [&](std::size_t rows, std::size_t columns) {
      if (i == ChainLayers::projection)
        std::tie(layers.hidden, layers.inputs) = std::pair(rows, columns);
      layers.weights[i].resize(rows * columns);
      return layers.weights[i].data();
    });
  }
  file.read(tensor_name(name, "extra_gain.bias"), [&](std::size_t rows, std::size_t columns) {
    if (rows * columns != 2) fail<FileError>("a chain head has two gains, not {}", rows * columns);
    return layers.gains.data();
  });
  for (float& gain : layers.gains) gain += 1;
  layers.apply_gains();
  return naming_file(file.path(), [&]() -> ChainFile {
    constexpr std::string_view before_ids = " allowed=";
    const std::size_t end = line.find(before_ids);
    const Chain chain = chain_over(make_codebook(line.substr(0, end)),
                                   end == std::string::npos
                                       ? std::vector<Id>()
                                       : parse_id_ranges(line.substr(end + before_ids.size())));
    layers.check(chain);
    return {chain, std::move(layers)};
  });
}

}  // namespace runebook::detail
