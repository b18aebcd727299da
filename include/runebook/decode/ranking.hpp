// Defines which id is best. The key search and the scans share it, so they cannot disagree.
#pragma once

#include "runebook/base/interrupt.hpp"
#include "runebook/base/top_k.hpp"
#include "runebook/codes/bound_code.hpp"
#include "runebook/decode/id_set.hpp"

namespace runebook::detail {

/// Noisy rows are ranked by cosine similarity, and a head's output by the sum of log-probabilities.
enum class Metric { cosine, sum };

/// A finite value for each column, in the precision that the caller gave.
struct Scores {
  Scores() = default;
  explicit Scores(const float* values) : floats(values) {}
  explicit Scores(const double* values) : doubles(values) {}

  [[nodiscard]] bool empty() const { return floats == nullptr && doubles == nullptr; }
  double operator[](Column c) const { return floats != nullptr ? floats[c] : doubles[c]; }

  const float* floats = nullptr;
  const double* doubles = nullptr;
};

/// Adds in double precision and in the order of the columns. Every search ranks by this one sum,
/// so all of them round alike.
template <class Ones, class Values>
double dot(const Ones& index_row, const Values& vector) {
  double sum = 0;
  for (const Column column : index_row) sum = opaque(sum + vector[column]);
  return sum;
}

/// Turns a row's dot product and weight into the score that rows are ranked by. That is the dot
/// product, divided by sqrt(weight) for a cosine between rows of different weights.
class Similarity {
 public:
  Similarity(const BoundCode& code, Metric metric) {
    if (metric == Metric::sum) return;
    if (code.constant_weight()) {
      row_length_ = std::sqrt(code.max_weight());
      return;
    }
    roots_ = std::vector<Root>(code.max_weight() + 1);
    for (std::uint32_t weight = 0; weight < roots_.size(); ++weight) {
      std::uint32_t whole = 1;
      for (std::uint32_t n = 2; n * n <= weight; ++n) whole = weight % (n * n) == 0 ? n : whole;
      roots_[weight] = {static_cast<double>(whole),
                        std::sqrt(std::max(weight / whole / whole, 1U))};
    }
  }

  [[nodiscard]] bool depends_on_weight() const { return !roots_.empty(); }

  double operator()(double dot, std::uint32_t weight) const {
    if (roots_.empty()) return dot;
    const Root& root = roots_[std::min<std::size_t>(weight, roots_.size() - 1)];
    return (root.whole == 1 ? dot : opaque(dot / root.whole)) / root.rest;
  }

  [[nodiscard]] double cosine(double score, double vector_length) const {
    return score / opaque(row_length_ * vector_length);
  }

 private:
  /// The square root of a weight, with its whole factor apart: that of 18 is 3 times that of 2.
  /// Dividing by the two in turn makes rows that tie in exact arithmetic tie in doubles too.
  struct Root {
    double whole;
    double rest;
  };

  /// The root of each weight, or empty if the score is the dot product.
  std::vector<Root> roots_;
  double row_length_ = 1;  ///< The length of every row, if all have the same weight.
};

/// The ids that a search may answer with.
class Candidates {
 public:
  Candidates(const BoundCode& code, const IdSet* allowed) : code_(code), allowed_(allowed) {
    if (allowed != nullptr) allowed->check_against(code.alphabet());
  }

  [[nodiscard]] std::size_t size() const {
    return allowed_ != nullptr ? allowed_->ids().size() : code_.alphabet().size() - 1;
  }

  [[nodiscard]] Id operator[](std::size_t index) const {
    return allowed_ != nullptr ? allowed_->ids()[index] : static_cast<Id>(index + 1);
  }

  /// `id` must be in the alphabet.
  [[nodiscard]] bool contains(Id id) const {
    return allowed_ != nullptr ? allowed_->contains(id) : id != marker::pad;
  }

  /// Calls `visit(ids, index rows)` on all of them in ascending order, a few hundred at a time.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    std::vector<Id> counted(std::min<std::size_t>(size(), 512));
    std::vector<Column> index_rows(counted.size() * code_.index_row_size());
    for (std::size_t first = 0; first < size(); first += counted.size()) {
      check_interrupt();
      const std::size_t count = std::min(counted.size(), size() - first);
      if (allowed_ == nullptr)
        std::iota(counted.begin(), counted.end(), static_cast<Id>(first + 1));
      const std::span<const Id> ids(allowed_ != nullptr ? &allowed_->ids()[first] : counted.data(),
                                    count);
      code_.write(ids, index_rows.data());
      visit(ids, static_cast<const Column*>(index_rows.data()));
    }
  }

 private:
  const BoundCode& code_;
  const IdSet* allowed_;
};

}  // namespace runebook::detail
