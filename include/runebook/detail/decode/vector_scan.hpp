// Finds every candidate whose sum of scores reaches a threshold, for one vector.
#pragma once

#include "runebook/detail/base/function_ref.hpp"
#include "runebook/detail/decode/ranking.hpp"

namespace runebook::detail {

class VectorScan {
 public:
  /// It takes an id with its sum, and returns the threshold from now on, which never falls.
  using Visit = FunctionRef<double(const RankedId&)>;

  VectorScan(const BoundCode& code, const Candidates& candidates)
      : code_(code), candidates_(candidates) {}

  /// Visits the ids in ascending order.
  void run(const double* vector, double threshold, Visit visit) {
    candidates_.for_each_run([&](std::span<const Id> ids, const Column* records) {
      for (const Id id : ids) {
        if (const double sum = dot(Record(records), vector); sum >= threshold)
          threshold = visit({sum, id});
        records += code_.record_size();
      }
    });
  }

 private:
  const BoundCode& code_;
  const Candidates& candidates_;
};

}  // namespace runebook::detail
