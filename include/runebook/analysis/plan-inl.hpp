#pragma once

#include "runebook/analysis/plan.hpp"
#include "runebook/codebook/make_codebook.hpp"

namespace runebook {

namespace detail {

inline constexpr unsigned most_planned_ones = 7;

/// Returns how many base-q digits `symbols` ids need.
inline std::uint32_t digits_for(std::uint64_t symbols, std::uint32_t q) {
  std::uint32_t digits = 1;
  for (std::uint64_t reach = q; reach < symbols; reach *= q) ++digits;
  return digits;
}

/// Appends a cycle that takes the columns which the code leaves unused.
inline std::string filled(const std::string& code, std::uint64_t used, Column width) {
  return used == width ? code : fmt::format("{}+cycle:{}", code, width - used);
}

/// Proposes as many blocks as fit. GF(q) has only q points, so more blocks repeat the code.
inline void propose_reed_solomon(Id symbols, Column width, std::vector<std::string>& codes) {
  for (std::uint32_t q = 4; q <= 256; q *= 2) {
    const std::uint32_t k = digits_for(symbols, q);
    const std::uint32_t blocks = std::min(width / q, limits::weight - 1);
    std::string code;
    std::uint32_t used = 0;
    for (std::size_t parts = 1; parts < limits::parts && std::min(blocks - used, q) >= k; ++parts) {
      const std::uint32_t n = std::min(blocks - used, q);
      code += fmt::format("{}rs:{},{},{}", code.empty() ? "" : "+", q, n, k);
      used += n;
    }
    if (used != 0) codes.push_back(filled(code, std::uint64_t{used} * q, width));
  }
}

/// Widens the last modulus as far as it stays co-prime to the others.
inline std::string widened_coprime(std::vector<std::uint32_t> moduli, Column width) {
  const Column others = std::accumulate(moduli.begin(), moduli.end() - 1, Column{0});
  const auto shares_factor = [&](std::uint32_t m) { return std::gcd(m, moduli.back()) != 1; };
  moduli.back() = width - others;
  while (std::any_of(moduli.begin(), moduli.end() - 1, shares_factor)) --moduli.back();
  return filled(ParameterList(moduli).line("coprime"), others + moduli.back(), width);
}

/// Proposes the sparsest co-prime code. It also extends each shortest set of moduli by every larger
/// modulus that fits, since each of those adds 2 to the distance.
inline void propose_coprime(Id symbols, Column width, std::vector<std::string>& codes) {
  bool sparsest = true;
  for (unsigned count = 1; count <= most_planned_ones; ++count) {
    std::vector<std::uint32_t> moduli = shortest_moduli(symbols, count);
    Column used = std::accumulate(moduli.begin(), moduli.end(), Column{0});
    if (used > width) continue;
    if (std::exchange(sparsest, false)) codes.push_back(widened_coprime(moduli, width));
    for (Column m = moduli.back() + 1; used + m <= width && moduli.size() < 64; ++m) {
      const auto shares_factor = [&](std::uint32_t other) { return std::gcd(m, other) != 1; };
      if (std::any_of(moduli.begin(), moduli.end(), shares_factor)) continue;
      used += moduli.emplace_back(m);
    }
    codes.push_back(widened_coprime(moduli, width));
  }
}

inline Summary quick_summary(const Alphabet& alphabet, const std::string& code) {
  const Codebook book(alphabet, parse_code(code));
  return summarize(book, minimum_distance(book, 1'500'000));
}

inline std::vector<Summary> summarize_all(const Alphabet& alphabet,
                                          std::vector<std::string> codes) {
  std::sort(codes.begin(), codes.end());
  codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
  std::vector<Summary> summaries;
  summaries.reserve(codes.size());
  for (const std::string& code : codes) summaries.push_back(quick_summary(alphabet, code));
  return summaries;
}

}  // namespace detail

RUNEBOOK_API std::vector<Summary> plan(const Alphabet& alphabet) {
  const Id symbols = alphabet.extent();
  std::vector<std::string> codes;
  for (unsigned ones = 2; ones <= detail::most_planned_ones; ++ones) {
    codes.push_back(fmt::format("choose:{},{}", shortest_choose(symbols, ones), ones));
    codes.push_back(detail::ParameterList(shortest_moduli(symbols, ones)).line("coprime"));
    codes.push_back(
        detail::ParameterList(shortest_moduli(symbols, ones, Moduli::prime)).line("coprime"));
  }
  std::vector<Summary> summaries = detail::summarize_all(alphabet, codes);
  std::stable_sort(summaries.begin(), summaries.end(), [](const Summary& a, const Summary& b) {
    return std::pair(a.codebook.dimension(), a.ones) < std::pair(b.codebook.dimension(), b.ones);
  });
  return summaries;
}

RUNEBOOK_API std::vector<Summary> plan(const Alphabet& alphabet, Column width) {
  const Id symbols = alphabet.extent();
  const auto bits = static_cast<Column>(std::bit_width(symbols - 1));
  if (width < bits || width > limits::block_width) {
    detail::fail<ConfigError>("{} ids need {} to {} columns, not {}", symbols, bits,
                              limits::block_width, width);
  }
  std::vector<std::string> codes;
  detail::propose_reed_solomon(symbols, width, codes);
  detail::propose_coprime(symbols, width, codes);
  for (unsigned k = 1; k <= std::min(width / 2, bits); ++k) {
    if (shortest_choose(symbols, k) > width) continue;
    codes.push_back(fmt::format("choose:{},{}", width, k));
    break;
  }
  if (codes.empty()) codes.push_back(fmt::format("binary:{}", width));
  std::vector<Summary> summaries = detail::summarize_all(alphabet, codes);
  std::stable_sort(summaries.begin(), summaries.end(), [](const Summary& a, const Summary& b) {
    return std::pair(b.distance.bits, a.ones) < std::pair(a.distance.bits, b.ones);
  });
  return summaries;
}

RUNEBOOK_API std::vector<Summary> plan_input(const Alphabet& alphabet, Column budget) {
  const Id symbols = alphabet.extent();
  if (budget >= symbols) return {detail::quick_summary(alphabet, "onehot")};
  // The UTF-8 length gives a rare character a column in common with the rest of its script.
  const bool has_length = alphabet.longest() > 1 && budget > 4;
  std::vector<Summary> summaries;
  for (const unsigned count : {4U, 3U, 2U}) {
    const auto moduli =
        detail::spread_moduli(budget - (has_length ? 4 : 0), count, [](Column) { return true; });
    if (std::accumulate(moduli.begin(), moduli.end(), std::uint64_t{1},
                        detail::saturating_product) < symbols)
      continue;
    summaries.push_back(detail::quick_summary(
        alphabet, (has_length ? "length+" : "") + detail::ParameterList(moduli).line("coprime")));
  }
  if (!summaries.empty()) return summaries;
  // So few columns leave little choice, and the sparsest code that fits will do.
  summaries = plan(alphabet, budget);
  const auto is_sparser = [](const Summary& a, const Summary& b) { return a.ones < b.ones; };
  return {*std::min_element(summaries.begin(), summaries.end(), is_sparser)};
}

}  // namespace runebook
