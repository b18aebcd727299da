// Lays the parts of a code out side by side, and checks them against the limits.
#pragma once

#include "runebook/codes/bound_code.hpp"
#include "runebook/codes/shortest.hpp"

namespace runebook::detail {

BoundCode::BoundCode(Alphabet alphabet, const Code& code)
    : alphabet_(std::move(alphabet)), parts_(code.size()) {
  if (code.size() > limits::parts) {
    fail<ConfigError>("the code has more than the limit of {} parts", limits::parts);
  }
  std::uint64_t period = 1;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const std::uint64_t added = std::max<std::uint64_t>(add(*code.parts_[i], parts_[i]), 1);
    period = saturating_product(period / std::gcd(period, added), added);
  }
  if (period >= alphabet_.capacity() && period < alphabet_.extent()) {
    fail<ConfigError>("the code has room for only {} special tokens, not {}; take a larger one",
                      period - alphabet_.first_special(), alphabet_.special_tokens().size());
  }
  if (period < alphabet_.extent()) {
    fail<ConfigError>(
        "the code tells only {} ids apart, but the alphabet needs {}; choose:{},4 would fit",
        period, alphabet_.extent(), shortest_choose(alphabet_.extent(), 4));
  }
}

std::string BoundCode::line() const {
  std::string line;
  for (const BoundPart& bound : parts_) {
    if (bound.facts.line.empty()) return {};
    if (!line.empty()) line += '+';
    line += bound.facts.line;
  }
  return line;
}

std::uint64_t BoundCode::add(const Part& part, BoundPart& bound) {
  part.bind(alphabet_, bound.part, bound.facts);
  bound.placement.offset = dimension_;
  if (bound.facts.blocks.empty()) fail<ConfigError>("a generator has no blocks");
  for (Block block : bound.facts.blocks) {
    if (block.max_ones < 1 || block.min_ones > block.max_ones || block.max_ones > block.width) {
      fail<ConfigError>("a block of {} columns cannot hold {} to {} ones", block.width,
                        block.min_ones, block.max_ones);
    }
    check_width(std::uint64_t{dimension_} + block.width);
    block.offset = dimension_;
    dimension_ += block.width;
    min_weight_ += block.min_ones;
    blocks_.push_back(block);
    bound.placement.blocks.push_back(block);
  }
  if (bound.facts.max_weight > limits::weight - max_weight_) refuse_weight();
  bound.placement.max_weight = static_cast<std::uint32_t>(bound.facts.max_weight);
  max_weight_ += bound.placement.max_weight;
  return bound.facts.period;
}

}  // namespace runebook::detail
