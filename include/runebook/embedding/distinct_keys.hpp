// Text repeats its n-grams, so their vectors are computed once and then copied, and their gradients
// are summed before they are spread. A whole vector has a fraction of the cache lines that its
// lookups touch, and those are what takes the time.
#pragma once

#include "runebook/base/interrupt.hpp"
#include "runebook/embedding/lookups.hpp"

namespace runebook::detail {

/// Numbers the keys of some positions from 0 up, a block at a time. A key usually gets the number
/// that it had before, and otherwise a new one.
class DistinctKeys {
 public:
  static constexpr std::size_t block = 16 * plane_ids;
  static constexpr std::size_t most = 8 * block;  ///< The most keys that have a number at once.

  /// For each block, it calls `use(position, numbers, first_new)`, where the numbers from
  /// `first_new` to `size()` are new. It calls `flush()` before it forgets the numbers. It stops if
  /// too few keys repeat, and returns the position that it got to.
  template <class Use, class Flush>
  std::size_t visit(const LookupKeys& source, std::size_t first, std::size_t end, const Use& use,
                    const Flush& flush) {
    for (bool repeats = true; first != end && repeats; check_interrupt()) {
      if (size_ + block > most) {
        flush();
        size_ = 0;
      }
      const std::size_t count = std::min(block, end - first);
      const std::size_t known = size_;
      source.read(first, {&keys_[known], count});
      number(count);
      use(first, std::span<const Number>(numbers_.data(), count), known);
      repeats = known == 0 || 4 * (size_ - known) < 3 * count;
      first += count;
    }
    flush();
    return first;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Returns the keys from this number on. A whole plane of them may be read.
  [[nodiscard]] const std::uint64_t* keys_from(std::size_t number) const { return &keys_[number]; }

 private:
  using Number = std::uint16_t;

  /// Numbers the `count` keys that follow the known ones, and keeps those that are new. The loop
  /// has no branch, since a processor cannot predict which they are.
  void number(std::size_t count) {
    std::size_t size = size_;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t key = keys_[size_ + i];
      Number& slot = slots_[key * 0x9E3779B97F4A7C15 >> (64 - slot_bits)];
      const bool is_known = (slot < size) & (keys_[slot] == key);
      numbers_[i] = slot = std::array{static_cast<Number>(size), slot}[is_known];
      keys_[size] = key;
      size += is_known ? 0 : 1;
    }
    size_ = size;
  }

  static constexpr unsigned slot_bits = 14;
  std::array<Number, 1U << slot_bits> slots_{};  ///< The last number of a key with each hash.
  std::array<std::uint64_t, most + plane_ids> keys_{};
  std::array<Number, block> numbers_{};
  std::size_t size_ = 0;
};

}  // namespace runebook::detail
