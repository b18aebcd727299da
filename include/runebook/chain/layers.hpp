// The weights of a chain head, in the layout that PyTorch has, and its forward pass.
#pragma once

#include "runebook/chain/chain.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

/// Returns the width of a row of the prefix bias, which is that of the widest step but the first.
inline std::size_t prefix_width(const Chain& chain) {
  std::size_t width = 0;
  for (const Block& block : std::span(chain.blocks()).subspan(1))
    width = std::max<std::size_t>(width, block.width);
  return width;
}

/// `Values` holds the floats of one member of `ChainWeights`, row after row, or refers to them.
template <class Values>
struct BasicChainLayers {
  enum Weight { projection, bias, columns, output, output_bias, prefix_bias };
  static constexpr std::array names = {"projection", "bias",        "columns",
                                       "output",     "output_bias", "prefix_bias"};

  std::size_t inputs = 0;
  std::size_t hidden = 0;
  std::array<Values, 6> weights;
  /// PyTorch's head multiplies its projection, and its columns, by these.
  std::array<float, 2> gains = {1, 1};

  /// Returns how many values each weight needs. The prefix bias has no one size.
  [[nodiscard]] std::array<std::uint64_t, 5> sizes(const Chain& chain) const {
    const std::uint64_t outputs = chain.outputs();
    return {saturating_product(hidden, inputs), hidden,
            (outputs - chain.blocks().back().width) * hidden, outputs * hidden, outputs};
  }

  void check_sizes(const Chain& chain) const {
    if (inputs == 0 || hidden == 0) fail<ConfigError>("a chain head needs inputs and hidden units");
    std::size_t i = 0;
    for (const std::uint64_t size : sizes(chain)) {
      if (weights[i++].size() == size) continue;
      fail<SizeError>("the weights '{}' have {} values, but this chain needs {}", names[i - 1],
                      weights[i - 1].size(), size);
    }
    const std::size_t size = weights[prefix_bias].size();
    const std::size_t width = prefix_width(chain);
    if (size == 0 || (width != 0 && size > width && size % (2 * width) == width)) return;
    fail<SizeError>("the prefix bias needs 3, 5, 7 or more rows of {} values, not {} values", width,
                    size);
  }
};

using ChainView = BasicChainLayers<std::span<const float>>;

struct ChainLayers : BasicChainLayers<std::vector<float>> {
  void check(const Chain& chain) const {
    check_sizes(chain);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i].empty() || is_finite(simd::magnitude(weights[i].data(), weights[i].size())))
        continue;
      fail<ConfigError>("a weight of '{}' is NaN or infinite; to rule ids out, use an allowed set",
                        names[i]);
    }
  }

  /// Moves the gains into the weights, as `ChainWeights` and the head's own file have them.
  void apply_gains() {
    for (const Weight which : {projection, bias, columns}) {
      for (float& value : weights[which]) value *= gains[which == columns ? 1 : 0];
    }
    gains = {1, 1};
  }

  [[nodiscard]] ChainView view() const {
    ChainView own{inputs, hidden, {}, gains};
    std::copy(weights.begin(), weights.end(), own.weights.begin());
    return own;
  }
};

/// Calls `visit(i, product)` with the product of `x` and `row(i)` for each i below `count`. The
/// rows have `size` values, and `x` goes on with zeros to the end of a register.
template <class Set, class Row, class Visit>
RUNEBOOK_INLINE inline void for_each_product(const float* x, std::size_t size, std::size_t count,
                                             const Row& row, const Visit& visit) {
  using L = simd::Lanes<Set>;
  constexpr std::size_t together = 4;
  for (std::size_t first = 0; first < count; first += together) {
    std::array<const float*, together> rows;
    std::array<L, together> sums;
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < together; ++i) {
      rows[i] = row(std::min(first + i, count - 1));
      sums[i] = L::all(0);
    }
    std::size_t at = 0;
    for (; at + L::width <= size; at += L::width) {
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < together; ++i)
        sums[i] = L::load(x + at).times_plus(L::load(rows[i] + at), sums[i]);
    }
    RUNEBOOK_UNROLL
    for (std::size_t i = 0; i < together; ++i) {
      if (at < size)
        sums[i] = L::load(x + at).times_plus(L::load_first(rows[i] + at, size - at, 0), sums[i]);
      if (first + i < count) visit(first + i, simd::reduce<simd::Reduction::sum>(sums[i]));
    }
  }
}

/// The model of a chain for one batch of states. It projects each state once, and computes only the
/// logits of columns that can follow. Its results for a row do not depend on the other rows.
class ChainPass {
 public:
  ChainPass(const Chain& chain, const ChainView& layers, const InputRows& states)
      : tree_(tree_of(chain)),
        layers_(layers),
        prefix_width_(prefix_width(chain)),
        modulus_(layers.weights[ChainView::prefix_bias].size() /
                 std::max<std::size_t>(2 * prefix_width_, 1)),
        stride_(padded(layers.hidden)),
        projected_(states.rows * stride_),
        units_(stride_) {
    if (states.columns != layers.inputs)
      fail<SizeError>("a state has {} values, but the head takes {}", states.columns,
                      layers.inputs);
    std::vector<double> scratch(layers.inputs);
    std::vector<float> state(padded(layers.inputs));
    for (std::size_t row = 0; row < states.rows; ++row) {
      const double* given = states.doubles(row, scratch.data());
      for (std::size_t c = 0; c < layers.inputs; ++c) {
        if (!is_within(given[c], -1e38, 1e38)) {
          throw RowError(
              fmt::format("value {} of the state is {}", c, is_nan(given[c]) ? "NaN" : "too large"),
              row);
        }
        state[c] = static_cast<float>(given[c]);
      }
      project(state.data(), &projected_[row * stride_]);
    }
  }

  /// This is an `AskModel`.
  void operator()(const Prefixes& prefixes, std::span<const ChainTree::Node> nodes, double* out) {
    const std::size_t hidden = layers_.hidden;
    std::size_t first = 0;
    for (std::size_t step = 0; step < prefixes.step; ++step) first += tree_.blocks()[step].width;
    const float* const output = weight(ChainView::output) + first * hidden;
    const float* const bias = weight(ChainView::output_bias) + first;
    const std::size_t done = simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      std::size_t i = 0;
      for (; i < nodes.size() && activate<Set>(prefixes.rows[i], prefixes[i]); ++i) {
        const std::span<const Column> open = tree_.next(nodes[i]);
        const std::array<const float*, 2> rows = prefix_rows(prefixes[i]);
        for_each_product<Set>(
            units_.data(), hidden, open.size(),
            [&](std::size_t j) RUNEBOOK_INLINE { return output + open[j] * hidden; },
            [&](std::size_t j, float product) RUNEBOOK_INLINE {
              const Column c = open[j];
              out[j] = product + bias[c] +
                       (rows[0] != nullptr ? prefix_scale * (rows[0][c] + rows[1][c]) : 0);
            });
        out += open.size();
      }
      return i;
    });
    if (done < nodes.size())
      throw RowError("a hidden unit is NaN or infinite", prefixes.rows[done]);
  }

 private:
  /// A bias that few characters touch learns too slowly at the rate of the other weights.
  static constexpr float prefix_scale = 4;

  static std::size_t padded(std::size_t size) { return (size + 15) / 16 * 16; }
  [[nodiscard]] const float* weight(std::size_t which) const {
    return layers_.weights[which].data();
  }

  void project(const float* state, float* out) const {
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      for_each_product<Set>(
          state, layers_.inputs, layers_.hidden,
          [&](std::size_t i)
              RUNEBOOK_INLINE { return weight(ChainView::projection) + i * layers_.inputs; },
          [&](std::size_t i, float sum)
              RUNEBOOK_INLINE { out[i] = (sum + weight(ChainView::bias)[i]) * layers_.gains[0]; });
    });
  }

  /// Computes the hidden units, and returns whether they were finite before the ReLU could hide it.
  template <class Set>
  RUNEBOOK_INLINE bool activate(std::size_t row, std::span<const Column> prefix) {
    using L = simd::Lanes<Set>;
    const std::size_t hidden = layers_.hidden;
    float* const units = units_.data();
    const float* sums = &projected_[row * stride_];
    const float* vectors = weight(ChainView::columns);
    for (std::size_t step = 0; step < prefix.size(); ++step) {
      simd::for_each_register<Set>(
          vectors + prefix[step] * hidden, hidden, 0.0F,
          [&](const L& x, std::size_t at) RUNEBOOK_INLINE {
            x.times_plus(L::all(layers_.gains[1]), L::load(sums + at)).store(units + at);
          });
      sums = units;
      vectors += tree_.blocks()[step].width * hidden;
    }
    L largest = L::all(0);
    for (std::size_t at = 0; at < hidden; at += L::width) {
      const L sum = L::load(sums + at);
      largest = largest.larger_magnitude(sum);
      sum.max(L::all(0)).store(units + at);
    }
    return is_finite(simd::reduce<simd::Reduction::magnitude>(largest));
  }

  /// Returns the two rows of the prefix bias at the remainders of a prefix, or null if it has none.
  [[nodiscard]] std::array<const float*, 2> prefix_rows(std::span<const Column> prefix) const {
    const std::span<const float> table = layers_.weights[ChainView::prefix_bias];
    if (prefix.empty() || table.empty()) return {};
    std::uint64_t number = 0;
    for (std::size_t step = 0; step < prefix.size(); ++step) {
      if (number >> 40 != 0) number %= modulus_ * (modulus_ + 1);
      number = number * tree_.blocks()[step].width + prefix[step];
    }
    return {table.data() + number % modulus_ * prefix_width_,
            table.data() + (modulus_ + number % (modulus_ + 1)) * prefix_width_};
  }

  const ChainTree& tree_;
  ChainView layers_;
  std::size_t prefix_width_;
  std::uint64_t modulus_;
  std::size_t stride_;
  std::vector<float> projected_;  ///< Zeros fill each row up to `stride_`, as they do `units_`.
  std::vector<float> units_;
};

/// Hands `use` the model of a head for these states.
inline void with_head(const Chain& chain, const ChainView& layers, const InputRows& states,
                      UseModel use) {
  ChainPass pass(chain, layers, states);
  use([&](const Prefixes& prefixes, std::span<const ChainTree::Node> nodes,
          double* out) { pass(prefixes, nodes, out); },
      states.rows);
}

}  // namespace runebook::detail
