// A chain head with its weights, for inference in C++.
#pragma once

#include <filesystem>

#include "runebook/chain/chain.hpp"
#include "runebook/chain/generation.hpp"
#include "runebook/io/safetensors.hpp"

namespace runebook {

namespace detail {
struct ChainLayers;
}

/// The weights of a head with H hidden units, as in PyTorch's `state_dict` but times its gains. The
/// logits of a step are its rows of `output * relu(projection * state + bias + the rows of columns
/// for earlier steps)`, plus its part of `output_bias`, plus 4 times two rows of `prefix_bias`. The
/// steps' columns lie back to back.
struct ChainWeights {
  Matrix<float> projection;       ///< H x the width of a state.
  Eigen::VectorXf bias;           ///< H.
  Matrix<float> columns;          ///< The columns of all steps but the last x H.
  Matrix<float> output;           ///< The columns of all steps x H.
  Eigen::VectorXf output_bias;    ///< The columns of all steps.
  Eigen::VectorXf prefix_bias{};  ///< It is empty, or has the rows that docs/chain.md describes.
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
  /// Opens the head that has this name in a saved PyTorch model, or no name if it was saved alone.
  RUNEBOOK_API static ChainHead load(Safetensors& file, std::string_view name = {});
  /// An earlier file is replaced only once the new one is complete.
  RUNEBOOK_API void save(const std::filesystem::path& path) const;

  [[nodiscard]] Chain chain() const { return chain_; }
  /// Returns the width of a state.
  [[nodiscard]] RUNEBOOK_API std::size_t inputs() const;
  /// Returns the number of hidden units.
  [[nodiscard]] RUNEBOOK_API std::size_t hidden() const;
  /// Returns the number of values in the prefix bias.
  [[nodiscard]] RUNEBOOK_API std::size_t prefix_weights() const;

  [[nodiscard]] ChainWeights weights() const {
    const std::size_t outputs = chain_.outputs();
    ChainWeights all{Matrix<float>(hidden(), inputs()),
                     Eigen::VectorXf(hidden()),
                     Matrix<float>(outputs - chain_.blocks().back().width, hidden()),
                     Matrix<float>(outputs, hidden()),
                     Eigen::VectorXf(outputs),
                     Eigen::VectorXf(prefix_weights())};
    copy_to(all);
    return all;
  }

  /// These four are the functions of the same names in chain.hpp.
  template <EigenDense M>
  [[nodiscard]] std::vector<double> log_probabilities(const M& states, std::span<const Id> ids,
                                                      const IdSet* allowed = nullptr) const {
    return answer(states, allowed,
                  [&](const Query& query) { return query.log_probabilities(ids); });
  }

  template <EigenDense M>
  [[nodiscard]] Matrix<float> log_softmax(const M& states, const IdSet& allowed) const {
    return answer(states, &allowed, [](const Query& query) { return query.log_softmax(); });
  }

  template <EigenDense M>
  [[nodiscard]] Ranked top_k(const M& states, std::size_t k, const IdSet* allowed = nullptr) const {
    return answer(states, allowed, [&](const Query& query) { return query.top_k(k); });
  }

  template <EigenDense M>
  [[nodiscard]] std::vector<Id> sample(const M& states, Random& random,
                                       const Sampling& sampling = {},
                                       const IdSet* allowed = nullptr) const {
    return answer(states, allowed,
                  [&](const Query& query) { return query.sample(random, sampling); });
  }

  /// Returns exactly the likeliest id of each row.
  template <EigenDense M>
  [[nodiscard]] std::vector<Id> greedy(const M& states, const IdSet* allowed = nullptr) const {
    Random unused(0);
    return sample(states, unused, {.top_k = 1}, allowed);
  }

  /// Returns the new ids of each prompt, with the stop that ended them if one did. `step` returns a
  /// dense Eigen matrix with a state for each sequence.
  template <std::invocable<const GenerationStep&> Step>
  [[nodiscard]] std::vector<std::vector<Id>> generate(const std::vector<std::vector<Id>>& prompts,
                                                      Step&& step,
                                                      const Generation& options = {}) const {
    const auto run = [&](const GenerationStep& given, detail::UseModel use) {
      const auto& states = step(given);
      with_model(detail::DenseInput(states, inputs()), use);
    };
    return detail::generate(detail::tree_of(chain_), run, prompts, options);
  }

 private:
  using Query = detail::ChainQuery;

  RUNEBOOK_API ChainHead(const Chain& chain, detail::ChainLayers&& layers);

  /// The weights must have the right shapes already, since the library allocates no Eigen object.
  RUNEBOOK_API void copy_to(ChainWeights& weights) const;
  RUNEBOOK_API void with_model(const detail::InputRows& states, detail::UseModel use) const;

  template <EigenDense M, class Question>
  std::invoke_result_t<Question, Query> answer(const M& states, const IdSet* allowed,
                                               const Question& question) const {
    std::invoke_result_t<Question, Query> result;
    with_model(detail::DenseInput(states, inputs()), [&](detail::AskModel ask, std::size_t rows) {
      result = question({detail::tree_of(chain_), ask, rows, allowed});
    });
    return result;
  }

  Chain chain_;
  std::shared_ptr<const detail::ChainLayers> layers_;
};

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/chain/head-inl.hpp"
#endif
