// Turns each row of a decoder's input into a score for each column, without rounding it.
#pragma once

#include "runebook/codes/bound_code.hpp"
#include "runebook/decode/head_scores.hpp"
#include "runebook/decode/input_rows.hpp"
#include "runebook/decode/ranking.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

[[noreturn]] RUNEBOOK_COLD inline void refuse_cell(std::size_t row, std::size_t column,
                                                   std::string_view what) {
  throw RowError(fmt::format("column {} is {}", column, what), row);
}

[[noreturn]] RUNEBOOK_COLD inline void refuse_masked(std::size_t row) {
  throw RowError("no id is possible, because each one has a logit of -inf", row);
}

struct RowView {
  Scores scores;        ///< Empty for a vector of exact zeros, which stands for PAD.
  double unit = 1;      ///< A power of two by which the row was scaled, to keep sums finite.
  double constant = 0;  ///< log p(id) = (the sum of the id's scores + constant) / unit.
};

/// The natural logarithm of the probability of an id whose scores add up to `sum`.
inline double log_probability(double sum, const RowView& view) {
  return sum < least_possible ? minus_infinity<double>() : (sum + view.constant) / view.unit;
}

/// Each thread needs its own reader. A view lasts until the reader's next call.
RUNEBOOK_ON_DEMAND class RowReader {
 public:
  RowReader(const BoundCode& code, const InputRows& input) : code_(code), input_(input) {
    const bool packed = input.form == Form::bits;
    const bool indices = input.form == Form::indices;
    const std::size_t width = row_width(code, input.form);
    if (input.columns != width) {
      fail<SizeError>("the input has {} columns, but this codebook's {} have {}", input.columns,
                      packed ? "packed rows" : (indices ? "rows of indices" : "rows"), width);
    }
  }

  [[nodiscard]] Metric metric() const {
    const bool is_head = input_.form == Form::logits || input_.form == Form::probabilities;
    return is_head ? Metric::sum : Metric::cosine;
  }

  /// A head's constant changes no ranking, so it is computed only `with_constant`.
  RowView read(std::size_t row, bool with_constant = false) {
    if (input_.form == Form::dense) return read_vector(row);
    return input_.read_wrapped(*this, row, with_constant);
  }

  /// Reads any form but `dense`, for `read_wrapped_row`.
  RowView read_wrapped(std::size_t row, bool with_constant) {
    if (metric() == Metric::cosine) return read_ones(row);
    const double unit = read_output(row);
    const HeadScorer<> scorer{input_.head, input_.form == Form::logits, unit, with_constant};
    return {Scores(doubles()), unit, scorer.to_scores(code_.blocks(), doubles(), weights_)};
  }

  /// Checks a row of logits or probabilities, and leaves it in `doubles()` with `impossible` for
  /// each mask. Returns the unit.
  double read_output(std::size_t row) {
    if (row % 64 == 63) check_interrupt();
    const std::size_t width = input_.columns;
    double* const out = doubles();
    if (const double* values = input_.doubles(row, out); values != out) {
      std::copy_n(values, width, out);
    }
    const double largest = simd::magnitude(out, width);
    if (input_.form == Form::logits) {
      return is_within(largest, 0, largest_score) ? 1 : tame_logits(row, out);
    }
    for (std::size_t c = 0; c < width; ++c) {
      if (is_within(out[c], 0, 1.001)) continue;
      require_finite(out[c], row, c);
      refuse_cell(row, c, fmt::format("{}, which is no probability", out[c]));
    }
    return 1;
  }

  double* doubles() {
    doubles_.resize(code_.dimension());
    return doubles_.data();
  }

 private:
  /// Scaling by this is exact, and brings the largest double under `largest_score`.
  static constexpr double shrink = 0x1p-80;

  static void require_finite(double value, std::size_t row, std::size_t column) {
    if (!is_finite(value)) refuse_cell(row, column, is_nan(value) ? "NaN" : "infinite");
  }

  RowView read_vector(std::size_t row) {
    const std::size_t width = input_.columns;
    if (const float* values = input_.floats(row, floats_.data())) {
      // Extreme rows go on as doubles: the search needs a float below the lowest value, and a
      // processor may read subnormal floats as 0.
      const std::uint32_t exponent =
          std::bit_cast<std::uint32_t>(simd::magnitude(values, width)) >> 23;
      if (exponent > 30 && exponent < 254) return {Scores(values)};
    }
    double* const out = doubles();
    const double* values = input_.doubles(row, out);
    const double largest = simd::magnitude(values, width);
    if (is_within(largest, 1 / largest_score, largest_score)) return {Scores(values)};
    for (std::size_t c = 0; c < width; ++c) require_finite(values[c], row, c);
    if (largest == 0) return {};
    const double unit = largest > 1 ? shrink : 1 / (shrink * shrink);
    for (std::size_t c = 0; c < width; ++c) out[c] = values[c] * unit;
    return {Scores(out), unit};
  }

  /// Reads a row that names its ones, as packed bits or as indices.
  RowView read_ones(std::size_t row) {
    const double* cells = input_.doubles(row, doubles());
    const std::size_t dimension = floats_.size();
    std::fill(floats_.begin(), floats_.end(), 0.0F);
    RowView view;
    const auto set = [&](std::size_t column) {
      floats_[column] = 1;
      view.scores = Scores(floats_.data());
    };
    for (std::size_t i = 0; i < input_.columns; ++i) {
      if (input_.form == Form::bits) {
        if (cells[i] < 0 || cells[i] > 255)
          refuse_cell(row, i, fmt::format("{}, which is no byte", cells[i]));
        for (auto bits = static_cast<unsigned>(cells[i]); bits != 0; bits &= bits - 1) {
          const std::size_t column = 8 * i + static_cast<unsigned>(std::countr_zero(bits));
          if (column >= dimension) refuse_cell(row, column, "set, but lies past the code's last");
          set(column);
        }
      } else if (cells[i] < 0 || cells[i] > code_.dimension()) {
        refuse_cell(row, i, fmt::format("{}, but indices run from 0 to {}", cells[i], dimension));
      } else if (cells[i] < code_.dimension()) {
        set(static_cast<std::size_t>(cells[i]));
      }
    }
    return view;
  }

  /// Handles a row of logits with masks or huge values. Returns the unit.
  double tame_logits(std::size_t row, double* logits) const {
    double unit = 1;
    for (std::size_t c = 0; c < input_.columns; ++c) {
      if (is_mask(logits[c])) continue;
      require_finite(logits[c], row, c);
      if (std::abs(logits[c]) > largest_score) unit = shrink;
    }
    for (const Block& block : code_.blocks()) {
      std::size_t open = block.width;
      for (double& logit : std::span(logits + block.offset, block.width)) {
        if (is_mask(logit)) {
          logit = impossible;
          --open;
        } else {
          logit *= unit;
        }
      }
      if (open < block.min_ones) refuse_masked(row);
    }
    return unit;
  }

  const BoundCode& code_;
  const InputRows& input_;
  std::vector<float> floats_ = std::vector<float>(code_.dimension());
  std::vector<double> doubles_;
  std::vector<double> weights_;
};

}  // namespace runebook::detail
