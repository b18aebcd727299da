#pragma once

#include "runebook/chain/head.hpp"
#include "runebook/chain/head_file.hpp"
#include "runebook/io/save_file.hpp"

namespace runebook {
namespace detail {

/// Returns the cells of each weight.
auto cells_of(auto& w) {
  const auto cells = [](auto& own) {
    return std::span(own.data(), static_cast<std::size_t>(own.size()));
  };
  return std::array{cells(w.projection), cells(w.bias),        cells(w.columns),
                    cells(w.output),     cells(w.output_bias), cells(w.prefix_bias)};
}

inline ChainLayers layers_of(const ChainWeights& weights) {
  const Eigen::Index hidden = weights.projection.rows();
  if (weights.columns.cols() != hidden || weights.output.cols() != hidden)
    fail<SizeError>("the weights 'columns' and 'output' need a column for each of {} hidden units",
                    hidden);
  ChainLayers layers;
  layers.inputs = weights.projection.cols();
  layers.hidden = hidden;
  auto next = layers.weights.begin();
  for (const std::span<const float> cells : cells_of(weights))
    next++->assign(cells.begin(), cells.end());
  return layers;
}

}  // namespace detail

ChainHead::ChainHead(const Chain& chain, detail::ChainLayers&& layers) : chain_(chain) {
  layers.check(chain);
  layers_ = std::make_shared<const detail::ChainLayers>(std::move(layers));
}

ChainHead::ChainHead(const Chain& chain, const ChainWeights& weights)
    : ChainHead(chain, detail::layers_of(weights)) {}

ChainHead ChainHead::load(const std::filesystem::path& path) {
  std::ifstream file = open_for_reading(path);
  detail::ChainFile read = naming_file(path, [&] { return detail::read_chain_file(file); });
  return {read.chain, std::move(read.layers)};
}

ChainHead ChainHead::load(Safetensors& file, std::string_view name) {
  detail::ChainFile read = detail::read_chain_tensors(file, name);
  return {read.chain, std::move(read.layers)};
}

void ChainHead::save(const std::filesystem::path& path) const {
  save_file(path, detail::chain_file(chain_, *layers_));
}

std::size_t ChainHead::inputs() const { return layers_->inputs; }
std::size_t ChainHead::hidden() const { return layers_->hidden; }
std::size_t ChainHead::prefix_weights() const { return layers_->weights.back().size(); }

void ChainHead::copy_to(ChainWeights& weights) const {
  auto next = layers_->weights.begin();
  for (const std::span<float> cells : detail::cells_of(weights))
    std::copy_n(next++->begin(), cells.size(), cells.begin());
}

void ChainHead::with_model(const detail::InputRows& states, detail::UseModel use) const {
  detail::with_head(chain_, layers_->view(), states, use);
}

}  // namespace runebook
