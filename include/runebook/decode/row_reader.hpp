// Every kind of decoder input as rows of floats.
//
// A reader has `rows()`, a `metric`, and `read(row, scratch)`. One whose rows are often equal also
// has `bytes(row)`, which lets the decoder reuse an earlier answer.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "runebook/codes/bound_code.hpp"
#include "runebook/decode/cells.hpp"
#include "runebook/decode/head_scores.hpp"
#include "runebook/decode/inputs.hpp"
#include "runebook/decode/ranking.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

struct RowView {
  const float* values;  ///< Null for a vector of exact zeros.
  double constant = 0;  ///< To add to the scores of a head.
};

[[noreturn]] RUNEBOOK_COLD inline void refuse_cell(std::size_t row, std::size_t column,
                                                   std::string_view what) {
  throw RowError(fmt::format("column {} is {}", column, what), row);
}

/// By its bits, since -ffast-math lets the compiler assume that every number is finite.
inline void require_finite(double value, std::size_t row, std::size_t column) {
  constexpr std::uint64_t infinity = 0x7FFULL << 52;
  const std::uint64_t magnitude = std::bit_cast<std::uint64_t>(value) << 1 >> 1;
  if (magnitude >= infinity) refuse_cell(row, column, magnitude == infinity ? "infinite" : "NaN");
}

inline void require_finite(long double value, std::size_t row, std::size_t column) {
  if (!std::isfinite(value)) require_finite(static_cast<double>(value), row, column);
}

/// A type that holds every value of `Scalar` closely enough.
template <class Scalar>
using Wide = std::conditional_t<std::is_same_v<Scalar, long double>, long double, double>;

/// Writes `value(0)`, `value(1)`, ... as floats, scaled by a power of two that keeps their sums
/// clear of overflow and underflow. That changes no cosine. Returns false if all are zero.
template <class Value>
bool scale_to_floats(std::size_t row, std::size_t width, const Value& value, float* out) {
  decltype(value(0)) largest = 0;
  for (std::size_t c = 0; c < width; ++c) {
    require_finite(value(c), row, c);
    largest = std::max(largest, std::abs(value(c)));
  }
  if (largest == 0) return false;
  const int exponent = largest > 0x1p-40 && largest < 0x1p40 ? 0 : -std::ilogb(largest);
  for (std::size_t c = 0; c < width; ++c) {
    out[c] = static_cast<float>(exponent == 0 ? value(c) : std::scalbn(value(c), exponent));
  }
  return true;
}

/// Whether floats can be searched as they are: finite, not all zero, and of a moderate size.
inline bool moderate(const float* values, std::size_t width) {
  const float largest =
      simd::dispatch([=]<class Set>(Set) RUNEBOOK_INLINE { return Set::magnitude(values, width); });
  const std::uint32_t exponent = std::bit_cast<std::uint32_t>(largest) >> 23;
  return exponent > 127 - 40 && exponent < 127 + 40;
}

template <EigenDense M>
class VectorReader : public Cells<M> {
 public:
  using Scalar = typename M::Scalar;
  static constexpr Metric metric = Metric::cosine;
  static constexpr bool repeats = std::is_integral_v<Scalar>;

  VectorReader(const BoundCode& code, const M& matrix)
      : Cells<M>(matrix, code.dimension(), "rows") {}

  RowView read(std::size_t row, float* scratch) const {
    const std::size_t width = this->width();
    const float* values = scratch;
    if (!this->contiguous()) {
      for (std::size_t c = 0; c < width; ++c) scratch[c] = static_cast<float>(this->at(row, c));
    } else if constexpr (std::is_same_v<Scalar, float>) {
      values = this->row(row);
    } else {
      const auto size = static_cast<Eigen::Index>(width);
      Eigen::ArrayXf::Map(scratch, size) =
          Eigen::ArrayX<Scalar>::Map(this->row(row), size).template cast<float>();
    }
    if (moderate(values, width)) return {values};
    const auto value = [&](std::size_t c) { return static_cast<Wide<Scalar>>(this->at(row, c)); };
    return {scale_to_floats(row, width, value, scratch) ? scratch : nullptr};
  }
};

template <EigenSparse M>
class SparseReader {
 public:
  using Scalar = typename M::Scalar;
  static constexpr Metric metric = Metric::cosine;
  static constexpr bool repeats = false;

  SparseReader(const BoundCode& code, const M& matrix) : matrix_(matrix.derived()) {
    if (matrix_.cols() != code.dimension()) {
      fail<SizeError>("the input has {} columns, but this codebook's rows have {}", matrix_.cols(),
                      code.dimension());
    }
  }

  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(matrix_.rows()); }

  RowView read(std::size_t row, float* scratch) const {
    const auto width = static_cast<std::size_t>(matrix_.cols());
    const auto outer = static_cast<Eigen::Index>(row);
    std::fill_n(scratch, width, 0.0F);
    for (typename View::InnerIterator entry(matrix_, outer); entry; ++entry) {
      scratch[entry.col()] = static_cast<float>(entry.value());
    }
    if (moderate(scratch, width)) return {scratch};
    const auto value = [&](std::size_t c) {
      return static_cast<Wide<Scalar>>(matrix_.coeff(outer, static_cast<Eigen::Index>(c)));
    };
    return {scale_to_floats(row, width, value, scratch) ? scratch : nullptr};
  }

 private:
  using View =
      Eigen::Ref<const Eigen::SparseMatrix<Scalar, Eigen::RowMajor, typename M::StorageIndex>>;
  View matrix_;
};

/// Rows that name their ones: as packed bits, or else as indices.
template <EigenDense M, bool IsPacked>
class OnesReader : public Cells<M> {
 public:
  static constexpr Metric metric = Metric::cosine;
  static constexpr bool repeats = true;

  OnesReader(const BoundCode& code, const M& matrix)
      : Cells<M>(matrix, IsPacked ? code.packed_bytes() : code.max_weight(),
                 IsPacked ? "packed rows" : "rows of indices"),
        dimension_(code.dimension()) {}

  RowView read(std::size_t row, float* scratch) const {
    std::fill_n(scratch, dimension_, 0.0F);
    const float* values = nullptr;
    const auto set = [&](std::size_t column) {
      scratch[column] = 1;
      values = scratch;
    };
    for (std::size_t i = 0; i < this->width(); ++i) {
      const auto cell = this->at(row, i);
      if constexpr (IsPacked) {
        static_assert(std::is_same_v<typename M::Scalar, std::uint8_t>, "packed bits are bytes");
        for (unsigned bits = cell; bits != 0; bits &= bits - 1) {
          const std::size_t column = 8 * i + static_cast<unsigned>(std::countr_zero(bits));
          if (column >= dimension_) refuse_cell(row, column, "set, but lies past the code's last");
          set(column);
        }
      } else if (std::cmp_less(cell, 0) || std::cmp_greater(cell, dimension_)) {
        refuse_cell(row, i, fmt::format("{}, but indices run from 0 to {}", cell, dimension_));
      } else if (std::cmp_less(cell, dimension_)) {
        set(static_cast<std::size_t>(cell));
      }
    }
    return {values};
  }

 private:
  std::size_t dimension_;
};

template <EigenDense M>
class HeadReader : public Cells<M> {
 public:
  static constexpr Metric metric = Metric::sum;
  static constexpr bool repeats = false;

  HeadReader(const BoundCode& code, const M& matrix, Head head, bool are_logits)
      : Cells<M>(matrix, code.dimension(), "rows"), code_(code), head_(head), logits_(are_logits) {}

  RowView read(std::size_t row, float* scratch) const {
    read_checked(row, scratch);
    return {scratch, to_scores(code_.blocks(), head_, logits_, scratch)};
  }

  /// The row as it was given.
  void read_checked(std::size_t row, float* scratch) const {
    using Value = Wide<typename M::Scalar>;
    for (std::size_t c = 0; c < this->width(); ++c) {
      const auto value = static_cast<Value>(this->at(row, c));
      require_finite(value, row, c);
      if (!logits_ && (value < 0 || value > 1.001)) {
        refuse_cell(row, c, fmt::format("{}, which is no probability", static_cast<double>(value)));
      }
      scratch[c] = static_cast<float>(std::clamp<Value>(value, -largest_logit, largest_logit));
    }
  }

 private:
  const BoundCode& code_;
  Head head_;
  bool logits_;
};

template <EigenDense M>
VectorReader<M> reader_for(const BoundCode& code, const M& matrix) {
  return {code, matrix};
}
template <EigenSparse M>
SparseReader<M> reader_for(const BoundCode& code, const M& matrix) {
  return {code, matrix};
}
template <class M>
OnesReader<M, true> reader_for(const BoundCode& code, const Packed<M>& input) {
  return {code, input.matrix};
}
template <class M>
OnesReader<M, false> reader_for(const BoundCode& code, const Indices<M>& input) {
  return {code, input.matrix};
}
template <class M>
HeadReader<M> reader_for(const BoundCode& code, const Logits<M>& input) {
  return {code, input.matrix, input.head, true};
}
template <class M>
HeadReader<M> reader_for(const BoundCode& code, const Probabilities<M>& input) {
  return {code, input.matrix, input.head, false};
}

}  // namespace runebook::detail
