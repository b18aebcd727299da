// Chooses, reads and checks the moduli of an n-gram code.
#pragma once

#include "runebook/codes/coprime.hpp"
#include "runebook/codes/shortest.hpp"
#include "runebook/ngrams/layout.hpp"
#include "runebook/text/splitter.hpp"

namespace runebook::detail {

inline void check_order(unsigned n) {
  if (n < 1 || n > limits::ngram)
    fail<ConfigError>("an n-gram has 1 to {} characters, not {}", limits::ngram, n);
}

/// Tests whether a modulus keeps n-grams of neighbouring letters apart. Two n-grams that differ by
/// a and b in ids that lie j places apart share a remainder if a 2^(21 j) + b is a multiple of m.
/// Some a and b up to sqrt(m) always do that, and this asks that none up to a third of it do.
inline bool separates_neighbours(std::uint32_t m, unsigned n) {
  if (n > 1 && m % 2 == 0) return false;  // With an odd modulus, every digit counts in full.
  std::uint64_t factor = 1;
  for (unsigned j = 1; j < n; ++j) {
    factor = factor * limits::capacity % m;
    for (std::uint64_t a = 1; 9 * a * a <= m; ++a) {
      const std::uint64_t b = std::min(a * factor % m, m - a * factor % m);
      if (9 * b * b <= m) return false;
    }
  }
  return true;
}

RUNEBOOK_API std::vector<NgramOrder> plan_orders(unsigned n, std::uint32_t rows, unsigned slices) {
  check_order(n);
  // `spread_moduli` puts the lowest of more than 16 moduli at or below zero.
  if (slices < 1 || slices > 16) fail<ConfigError>("slices must be from 1 to 16, not {}", slices);
  check_width(std::uint64_t{rows} * slices);
  std::vector<NgramOrder> orders;
  for (unsigned order = 1; order <= n; ++order) {
    orders.push_back({order, spread_moduli(rows * slices / n, slices, [order](Column m) {
                        return m <= limits::block_width && separates_neighbours(m, order);
                      })});
    if (orders.back().moduli.empty())
      fail<ConfigError>("{} rows are too few for {} orders of {} co-prime moduli", rows, n, slices);
  }
  return orders;
}

RUNEBOOK_API std::vector<NgramOrder> parse_orders(std::string_view line) {
  line = trim(utf8::without_byte_order_mark(line));
  std::vector<NgramOrder> orders;
  std::size_t ones = 0;
  for (Splitter parts(line, '+'); parts.more();) {
    const std::string_view part = parts.next();
    constexpr std::string_view tag = "-gram:";
    const std::size_t at = part.find(tag);
    if (at == std::string_view::npos) {
      fail<ConfigError>("expected a part such as 2-gram:1009,1013 at offset {} of {}, found {}",
                        part.data() - line.data(), excerpt(line), excerpt(part));
    }
    NgramOrder& order = orders.emplace_back();
    order.n = static_cast<unsigned>(parse_number(part.substr(0, at), line, limits::ngram));
    for (Splitter numbers(part.substr(at + tag.size()), ','); numbers.more();) {
      if (++ones > limits::weight) refuse_weight();
      order.moduli.push_back(
          static_cast<std::uint32_t>(parse_number(numbers.next(), line, limits::block_width)));
    }
  }
  return orders;
}

/// Tests whether the product of an order's moduli reaches 2^(21 n), by dividing 2^(21 n) - 1 by
/// each of them in turn. That number has n digits, and the quotient must end as 0.
inline bool numbers_all(const NgramOrder& order) {
  std::vector<std::uint64_t> digits(order.n, limits::capacity - 1);
  for (const std::uint32_t modulus : order.moduli) {
    std::uint64_t rest = 0;
    for (std::uint64_t& digit : digits) {
      rest = rest * limits::capacity + digit;
      digit = rest / modulus;
      rest %= modulus;
    }
  }
  return *std::max_element(digits.begin(), digits.end()) == 0;
}

inline void add_modulus(NgramLayout& code, unsigned n, std::uint32_t modulus) {
  check_width(std::uint64_t{code.dimension} + modulus);
  if (code.blocks.size() == limits::weight) refuse_weight();
  NgramModulus& added = code.moduli.emplace_back(NgramModulus{n, {}});
  std::uint64_t factor = 1 % modulus;
  for (unsigned j = 0; j < n; ++j, factor = factor * limits::capacity % modulus) {
    const std::uint64_t scaled = factor << 32;
    added.fractions[j] = (scaled / modulus << 16) + (scaled % modulus << 16) / modulus;
  }
  const std::uint64_t room = std::max<std::uint64_t>(0xFFFFFFFF / modulus, 0x10000) - 0x10000;
  code.narrow_ids = std::min(code.narrow_ids, room / n);
  code.blocks.push_back({code.dimension, modulus});
  code.dimension += modulus;
}

RUNEBOOK_API std::shared_ptr<const NgramLayout> lay_out(std::vector<NgramOrder> orders) {
  if (orders.empty()) fail<ConfigError>("an n-gram code needs at least one order");
  NgramLayout code;
  unsigned last = 0;
  for (const NgramOrder& order : orders) {
    check_order(order.n);
    if (order.n <= last)
      fail<ConfigError>("the orders must ascend, but {} follows {}", order.n, last);
    last = order.n;
    const std::string name = fmt::format("{}{}-gram", code.line.empty() ? "" : "+", order.n);
    const Coprime checked(order.moduli);
    code.line += ParameterList(order.moduli).line(name);
    code.tells_all_apart &= numbers_all(order);
    for (const std::uint32_t modulus : order.moduli) add_modulus(code, order.n, modulus);
  }
  code.orders = std::move(orders);
  return std::make_shared<const NgramLayout>(std::move(code));
}

}  // namespace runebook::detail
