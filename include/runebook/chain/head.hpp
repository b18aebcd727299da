// A chain head with its weights, for inference in C++.
#pragma once

#include <filesystem>

#include "runebook/chain/chain.hpp"

namespace runebook {

namespace detail {
struct ChainLayers;
}

/// The weights of a head with H hidden units, as in PyTorch's `state_dict`. The logits of a step
/// are its rows of `output * relu(projection * state + bias + the rows of columns for earlier
/// steps)`, plus its part of `output_bias`. The steps' columns lie back to back.
struct ChainWeights {
  Matrix<float> projection;     ///< H x the width of a state.
  Eigen::VectorXf bias;         ///< H.
  Matrix<float> columns;        ///< The columns of all steps but the last x H.
  Matrix<float> output;         ///< The columns of all steps x H.
  Eigen::VectorXf output_bias;  ///< The columns of all steps.
};

/// Each call takes a dense Eigen matrix with a state in each row. A head is immutable, and safe to
/// share between threads.
class ChainHead {
 public:
  RUNEBOOK_API ChainHead(const Chain& chain, const ChainWeights& weights);

  // Moving copies, so that no head is ever left empty.
  ChainHead(const ChainHead&) = default;
  ChainHead& operator=(const ChainHead&) = default;

  /// Opens a file that `save` wrote, here or in Python. Anything else is a `FileError`.
  RUNEBOOK_API static ChainHead load(const std::filesystem::path& path);
  /// An earlier file is replaced only once the new one is complete.
  RUNEBOOK_API void save(const std::filesystem::path& path) const;

  [[nodiscard]] Chain chain() const { return chain_; }
  /// Returns the width of a state.
  [[nodiscard]] RUNEBOOK_API std::size_t inputs() const;
  /// Returns the number of hidden units.
  [[nodiscard]] RUNEBOOK_API std::size_t hidden() const;

  [[nodiscard]] ChainWeights weights() const {
    const std::size_t outputs = chain_.outputs();
    ChainWeights all{Matrix<float>(hidden(), inputs()), Eigen::VectorXf(hidden()),
                     Matrix<float>(outputs - chain_.blocks().back().width, hidden()),
                     Matrix<float>(outputs, hidden()), Eigen::VectorXf(outputs)};
    copy_to(all);
    return all;
  }

  /// These three are the functions of the same names in chain.hpp.
  template <EigenDense M>
  [[nodiscard]] std::vector<double> log_probabilities(const M& states,
                                                      std::span<const Id> ids) const {
    std::vector<double> logs;
    with_model(detail::DenseInput(states, inputs()), [&](Model model, std::size_t rows) {
      if (ids.size() != rows)
        detail::fail<SizeError>("there are {} ids for {} rows", ids.size(), rows);
      logs = runebook::log_probabilities(chain_, model, ids);
    });
    return logs;
  }

  template <EigenDense M>
  [[nodiscard]] Ranked top_k(const M& states, std::size_t k) const {
    Ranked best;
    with_model(detail::DenseInput(states, inputs()), [&](Model model, std::size_t rows) {
      best = runebook::top_k(chain_, model, rows, k);
    });
    return best;
  }

  template <EigenDense M>
  [[nodiscard]] std::vector<Id> sample(const M& states, Random& random,
                                       const Sampling& sampling = {}) const {
    std::vector<Id> ids;
    with_model(detail::DenseInput(states, inputs()), [&](Model model, std::size_t rows) {
      ids = runebook::sample(chain_, model, rows, random, sampling);
    });
    return ids;
  }

  /// Returns exactly the likeliest id of each row.
  template <EigenDense M>
  [[nodiscard]] std::vector<Id> greedy(const M& states) const {
    const Matrix<Id> best = top_k(states, 1).ids;
    return {best.data(), best.data() + best.size()};
  }

 private:
  using Model = detail::FunctionRef<Eigen::Map<const Matrix<float>, 0, Eigen::OuterStride<>>(
      const Prefixes&)>;
  using UseModel = detail::FunctionRef<void(Model, std::size_t)>;

  ChainHead(const Chain& chain, std::shared_ptr<const detail::ChainLayers> layers)
      : chain_(chain), layers_(std::move(layers)) {}

  /// The weights must have the right shapes already, since the library allocates no Eigen object.
  RUNEBOOK_API void copy_to(ChainWeights& weights) const;
  /// Hands `use` the chain's model for these states, and their number.
  RUNEBOOK_API void with_model(const detail::InputRows& states, UseModel use) const;

  Chain chain_;
  std::shared_ptr<const detail::ChainLayers> layers_;
};

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/chain/head-inl.hpp"
#endif
