#pragma once

#include "runebook/codes/shortest.hpp"
#include "runebook/limits.hpp"

namespace runebook {

namespace detail {

inline void check_symbols(std::uint64_t symbols, unsigned ones, unsigned most_ones) {
  if (symbols < 1 || symbols > limits::capacity || ones < 1 || ones > most_ones) {
    fail<ConfigError>("planning takes 1 to {} symbols and 1 to {} ones, not {} and {}",
                      limits::capacity, most_ones, symbols, ones);
  }
}

constexpr bool is_prime(std::uint32_t n) {
  for (std::uint32_t factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0) return false;
  }
  return n > 1;
}

/// Searches ascending moduli depth first. Equal factors have the least sum for a product, which
/// gives a lower bound for what the remaining moduli add.
class ModuliSearch {
 public:
  ModuliSearch(std::uint64_t symbols, unsigned count, bool primes_only)
      : symbols_(static_cast<double>(symbols)), count_(count), primes_only_(primes_only) {
    for (limit_ = std::floor(least_sum(1, count, 2)); best_.empty(); ++limit_) extend(1, 0, 2);
  }

  [[nodiscard]] const std::vector<std::uint32_t>& best() const { return best_; }

 private:
  [[nodiscard]] double least_sum(double product, unsigned left, double smallest) const {
    return left * std::max(std::pow(symbols_ / product, 1.0 / left), smallest) - 1e-6;
  }

  void extend(double product, std::uint32_t sum, std::uint32_t from) {
    const auto left = static_cast<unsigned>(count_ - chosen_.size());
    if (left == 0) {
      if (product > best_product_) best_ = chosen_;
      best_product_ = std::max(best_product_, product);
      return;
    }
    if (sum + least_sum(product, left, from) > limit_) return;
    if (left == 1) from = std::max(from, static_cast<std::uint32_t>(std::ceil(symbols_ / product)));
    for (std::uint32_t m = from; sum + static_cast<double>(m) * left <= limit_; ++m) {
      const auto shares_factor = [&](std::uint32_t other) { return std::gcd(m, other) != 1; };
      if (primes_only_ ? !is_prime(m) : std::any_of(chosen_.begin(), chosen_.end(), shares_factor))
        continue;
      chosen_.push_back(m);
      extend(product * m, sum + m, m + 1);
      chosen_.pop_back();
    }
  }

  double symbols_;
  unsigned count_;
  bool primes_only_;
  double limit_ = 0;
  double best_product_ = 0;
  std::vector<std::uint32_t> chosen_;
  std::vector<std::uint32_t> best_;
};

RUNEBOOK_API std::vector<std::uint32_t> spread_moduli(Column width, unsigned count,
                                                      FunctionRef<bool(Column)> suits) {
  std::vector<std::uint32_t> moduli;
  const auto is_free = [&](Column m, std::size_t place) {
    for (std::size_t i = 0; i < moduli.size(); ++i) {
      if (i != place && std::gcd(m, moduli[i]) != 1) return false;
    }
    return suits(m);
  };
  Column left = width;
  for (unsigned place = 0; place < count; ++place) {
    Column m = place + 1 == count ? left : width * (17 + 2 * place - count) / (16 * count);
    while (m > 1 && !is_free(m, place)) --m;
    if (m < 2) return {};
    left -= moduli.emplace_back(m);
  }
  for (unsigned place = count; place-- > 0;) {
    if (is_free(moduli[place] + left, place)) moduli[place] += std::exchange(left, 0);
  }
  std::sort(moduli.begin(), moduli.end());
  return moduli;
}

}  // namespace detail

RUNEBOOK_API std::uint32_t shortest_choose(std::uint64_t symbols, unsigned k) {
  detail::check_symbols(symbols, k, limits::weight);
  std::uint32_t n = k;
  for (std::uint64_t subsets = 1; subsets < symbols;) {
    ++n;
    subsets = subsets * n / (n - k);
  }
  return n;
}

RUNEBOOK_API std::vector<std::uint32_t> shortest_moduli(std::uint64_t symbols, unsigned count,
                                                        Moduli kind) {
  detail::check_symbols(symbols, count, 8);
  return detail::ModuliSearch(symbols, count, kind == Moduli::prime).best();
}

}  // namespace runebook
