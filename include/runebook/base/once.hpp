// Makes a shared value on first use, without a lock.
#pragma once

#include <atomic>

#include "runebook/base/common.hpp"

namespace runebook::detail {

/// Returns the value in `slot`, after storing `make()` there if it is empty. The slot owns it.
///
/// Threads that arrive together each make a value, and the first to finish wins. A mutex or a
/// static variable would spare that work, but a child process that is forked while another thread
/// holds its lock would wait for ever.
template <class T, class Make>
const T& made_once(std::atomic<const T*>& slot, const Make& make) {
  const T* earlier = slot.load(std::memory_order_acquire);
  if (earlier != nullptr) return *earlier;
  const T* const made = new T(make());
  if (slot.compare_exchange_strong(earlier, made)) return *made;
  delete made;
  return *earlier;
}

}  // namespace runebook::detail
