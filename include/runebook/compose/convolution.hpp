// The fields that convolve the characters' codes, up to a positive factor.
#pragma once

#include "runebook/codebook/codebook.hpp"

namespace runebook::detail {

/// Works with additions and powers of two alone. That is exact until a count passes 2^53, and
/// rounds the same way on every machine afterwards.
class Convolver {
 public:
  /// `out` has room for the whole result.
  void linear(const Codebook& book, std::span<const Id> ids, std::span<float> out) {
    if (ids.empty()) return;
    values_.assign(1, 1);
    book.for_each_row(ids, [&](std::span<const Column> ones) {
      next_.assign(values_.size() + book.dimension() - 1, 0);
      for (const Column shift : ones)
        view(next_).segment(shift, std::ssize(values_)) += view(values_);
      advance();
    });
    write(out);
  }

  /// Subtracts the mean, which outgrows the rest and would make all long tokens look alike.
  void circular(const Codebook& book, std::span<const Id> ids, std::span<float> out) {
    if (ids.empty()) return;
    const Column width = book.dimension();
    values_.assign(width, 0);
    values_[0] = 1;
    book.for_each_row(ids, [&](std::span<const Column> ones) {
      next_.assign(width, 0);
      for (const Column shift : ones) {
        view(next_).tail(width - shift) += view(values_).head(width - shift);
        view(next_).head(shift) += view(values_).tail(shift);
      }
      // The mean goes anyway, so any constant may be subtracted. This one keeps the numbers whole.
      view(next_) -= view(next_).minCoeff();
      advance();
    });
    double total = 0;
    // Eigen would add in an order that depends on the processor.
    for (const double value : values_) total += value;
    view(values_) -= total / width;
    write(out);
  }

 private:
  /// Eigen does not own the memory, because how it allocates depends on each file's -m flags.
  static Eigen::Map<Eigen::ArrayXd> view(std::vector<double>& values) {
    return {values.data(), std::ssize(values)};
  }

  /// Takes `next_` as the values, scaled to stay under 1.
  void advance() {
    int exponent = 0;
    std::frexp(view(next_).maxCoeff(), &exponent);
    values_.swap(next_);
    view(values_) *= std::ldexp(1.0, -exponent);
  }

  void write(std::span<float> out) {
    Eigen::Map<Eigen::ArrayXf>(out.data(), std::ssize(values_)) = view(values_).cast<float>();
  }

  std::vector<double> values_;
  std::vector<double> next_;
};

}  // namespace runebook::detail
