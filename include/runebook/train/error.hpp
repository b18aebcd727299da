#pragma once

#include "runebook/base/error.hpp"

namespace runebook::train {

/// A corpus that cannot be learned from, or a loss that diverges.
class TrainingError : public Error {
 public:
  using Error::Error;
};

}  // namespace runebook::train
