#pragma once

#include <optional>

namespace support {

/// The exception of this type that `action` throws, if any.
template <class Exception, class Action>
std::optional<Exception> thrown(const Action& action) {
  try {
    (void)action();
  } catch (const Exception& error) {
    return error;
  }
  return std::nullopt;
}

}  // namespace support
