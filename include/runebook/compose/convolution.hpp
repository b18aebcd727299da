// The fields that convolve the characters' codes, up to a positive factor.
#pragma once

#include <Eigen/Core>

#include <cmath>
#include <span>
#include <utility>

#include "runebook/compose/counts.hpp"

namespace runebook::detail {

/// Works with additions and powers of two alone. That is exact until a count passes 2^53, and
/// rounds the same way on every machine afterwards.
class Convolver {
 public:
  /// `out` has room for the whole result.
  void linear(const Codebook& book, std::span<const Id> ids, std::span<float> out) {
    if (ids.empty()) return;
    values_.setOnes(1);
    for_each_code(book, ids, [&](Record ones) {
      next_.setZero(values_.size() + book.dimension() - 1);
      for (const Column shift : ones) next_.segment(shift, values_.size()) += values_;
      advance();
    });
    write(out);
  }

  /// Less its mean. The mean outgrows the rest, so with it all long tokens would look alike.
  void circular(const Codebook& book, std::span<const Id> ids, std::span<float> out) {
    if (ids.empty()) return;
    const Eigen::Index width = book.dimension();
    values_.setZero(width);
    values_[0] = 1;
    for_each_code(book, ids, [&](Record ones) {
      next_.setZero(width);
      for (const Column shift : ones) {
        next_.tail(width - shift) += values_.head(width - shift);
        next_.head(shift) += values_.tail(shift);
      }
      next_ -= next_.minCoeff();  // Any constant will do here, and this one keeps numbers whole.
      advance();
    });
    double total = 0;
    for (const double value : values_) total += value;  // Eigen's order depends on the processor.
    values_ -= total / static_cast<double>(width);
    write(out);
  }

 private:
  /// Takes `next_` as the values, scaled to stay under 1.
  void advance() {
    int exponent = 0;
    std::frexp(next_.maxCoeff(), &exponent);
    values_ = next_ * std::ldexp(1.0, -exponent);
  }

  void write(std::span<float> out) const {
    Eigen::Map<Eigen::ArrayXf>(out.data(), values_.size()) = values_.cast<float>();
  }

  Eigen::ArrayXd values_;
  Eigen::ArrayXd next_;
};

}  // namespace runebook::detail
