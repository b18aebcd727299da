#pragma once

#include "runebook/chain/chain.hpp"
#include "runebook/chain/head_file.hpp"
#include "runebook/io/save_file.hpp"

namespace runebook {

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
  ChainHead(const Chain& chain, const ChainWeights& weights)
      : chain_(chain), layers_(chain, weights.projection.cols(), weights.projection.rows()) {
    const auto copy = [](const char* name, const auto& from, auto&& to) {
      if (from.rows() != to.rows() || from.cols() != to.cols()) {
        detail::fail<SizeError>(
            "the weights '{}' have {} values in the wrong shape for this chain, which needs {}",
            name, from.size(), to.size());
      }
      to = from;
    };
    auto projection = layers_.projection.matrix();
    auto output = layers_.output.matrix();
    copy("projection", weights.projection.transpose(), projection.topRows(projection.rows() - 1));
    copy("bias", weights.bias.transpose(), projection.bottomRows(1));
    copy("columns", weights.columns, layers_.columns.matrix());
    copy("output", weights.output.transpose(), output.topRows(output.rows() - 1));
    copy("output_bias", weights.output_bias.transpose(), output.bottomRows(1));
    layers_.check_bounded();
  }

  /// Opens a file that `save` wrote, here or in Python. Anything else is a `FileError`.
  static ChainHead load(const std::filesystem::path& path) {
    std::ifstream file = open_for_reading(path);
    return naming_file(path, [&] { return ChainHead(detail::read_chain_file(file)); });
  }

  /// An earlier file is replaced only once the new one is complete.
  void save(const std::filesystem::path& path) const {
    save_file(path, detail::chain_file(chain_, layers_));
  }

  [[nodiscard]] Chain chain() const { return chain_; }
  /// Returns the width of a state.
  [[nodiscard]] std::size_t inputs() const { return layers_.projection.rows() - 1; }

  [[nodiscard]] ChainWeights weights() const {
    const auto projection = layers_.projection.matrix();
    const auto output = layers_.output.matrix();
    return {projection.topRows(projection.rows() - 1).transpose(),
            projection.bottomRows(1).transpose(), layers_.columns.matrix(),
            output.topRows(output.rows() - 1).transpose(), output.bottomRows(1).transpose()};
  }

  /// These three are the functions of the same names in chain.hpp.
  template <EigenDense M>
  [[nodiscard]] std::vector<double> log_probabilities(const M& states,
                                                      std::span<const Id> ids) const {
    detail::ChainPass pass(layers_, states);
    if (ids.size() != pass.rows())
      detail::fail<SizeError>("there are {} ids for {} rows", ids.size(), pass.rows());
    return runebook::log_probabilities(chain_, pass, ids);
  }

  template <EigenDense M>
  [[nodiscard]] Ranked top_k(const M& states, std::size_t k) const {
    detail::ChainPass pass(layers_, states);
    return runebook::top_k(chain_, pass, pass.rows(), k);
  }

  template <EigenDense M>
  [[nodiscard]] std::vector<Id> sample(const M& states, Random& random,
                                       const Sampling& sampling = {}) const {
    detail::ChainPass pass(layers_, states);
    return runebook::sample(chain_, pass, pass.rows(), random, sampling);
  }

  /// Returns exactly the likeliest id of each row.
  template <EigenDense M>
  [[nodiscard]] std::vector<Id> greedy(const M& states) const {
    const Matrix<Id> best = top_k(states, 1).ids;
    return {best.data(), best.data() + best.size()};
  }

 private:
  explicit ChainHead(detail::ChainFile file)
      : chain_(file.chain), layers_(std::move(file.layers)) {}

  Chain chain_;
  detail::ChainLayers layers_;
};

}  // namespace runebook
