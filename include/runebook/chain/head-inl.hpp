#pragma once

#include "runebook/chain/head.hpp"
#include "runebook/chain/head_file.hpp"
#include "runebook/io/save_file.hpp"

namespace runebook {
namespace detail {

/// Eigen's own assignment can allocate, and assumes the alignment that this file's -m flags imply.
void copy_cells(const auto& from, auto& to) {
  for (Eigen::Index row = 0; row < from.rows(); ++row) {
    for (Eigen::Index column = 0; column < from.cols(); ++column)
      to(row, column) = from(row, column);
  }
}

/// Calls `visit(name, weight, block)` with each weight and the block of a layer that holds it.
template <class Weights, class Layers, class Visit>
void for_each_weight(Weights& weights, Layers& layers, const Visit& visit) {
  auto projection = layers.projection.matrix();
  auto output = layers.output.matrix();
  visit("projection", weights.projection.transpose(), projection.topRows(projection.rows() - 1));
  visit("bias", weights.bias.transpose(), projection.bottomRows(1));
  visit("columns", weights.columns, layers.columns.matrix());
  visit("output", weights.output.transpose(), output.topRows(output.rows() - 1));
  visit("output_bias", weights.output_bias.transpose(), output.bottomRows(1));
}

}  // namespace detail

ChainHead::ChainHead(const Chain& chain, const ChainWeights& weights) : chain_(chain) {
  detail::ChainLayers layers(chain, weights.projection.cols(), weights.projection.rows());
  detail::for_each_weight(weights, layers, [](const char* name, const auto& from, auto&& to) {
    if (from.rows() != to.rows() || from.cols() != to.cols()) {
      detail::fail<SizeError>(
          "the weights '{}' have {} values in the wrong shape for this chain, which needs {}", name,
          from.size(), to.size());
    }
    detail::copy_cells(from, to);
  });
  layers.check_bounded();
  layers_ = std::make_shared<const detail::ChainLayers>(std::move(layers));
}

ChainHead ChainHead::load(const std::filesystem::path& path) {
  std::ifstream file = open_for_reading(path);
  auto [chain, layers] = naming_file(path, [&] { return detail::read_chain_file(file); });
  return {chain, std::make_shared<const detail::ChainLayers>(std::move(layers))};
}

void ChainHead::save(const std::filesystem::path& path) const {
  save_file(path, detail::chain_file(chain_, *layers_));
}

std::size_t ChainHead::inputs() const { return layers_->projection.rows() - 1; }
std::size_t ChainHead::hidden() const { return layers_->projection.columns(); }

void ChainHead::copy_to(ChainWeights& weights) const {
  detail::for_each_weight(weights, *layers_, [](const char*, auto&& to, const auto& from) {
    detail::copy_cells(from, to);
  });
}

void ChainHead::with_model(const detail::InputRows& states, UseModel use) const {
  detail::ChainPass pass(*layers_, states);
  const auto model = [&](const Prefixes& prefixes) { return pass(prefixes); };
  use(model, pass.rows());
}

}  // namespace runebook
