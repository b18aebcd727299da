#pragma once

#include "runebook/base/common.hpp"

namespace runebook::detail {

template <class Signature>
class FunctionRef;

/// Passes a lambda to a function that is not a template, without allocating as std::function may.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <std::invocable<Arguments...> Function>
  FunctionRef(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(erased))(arguments...);
        }) {}

  Result operator()(Arguments... arguments) const { return call_(function_, arguments...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace runebook::detail
