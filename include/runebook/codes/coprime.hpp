#pragma once

#include "runebook/codes/parameters.hpp"
#include "runebook/codes/structure.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook {

/// `coprime:m1,m2,..`: block j is one-hot of the id modulo mj.
///
///     const runebook::Codebook book{runebook::Alphabet::utf8(1), runebook::Coprime{3, 5, 11}};
class Coprime {
 public:
  template <class... Arguments>
  requires Parameters<Arguments...>
  explicit Coprime(const Arguments&... moduli) : moduli_(moduli...) { lay_out(); }

  [[nodiscard]] std::vector<Block> blocks() const { return detail::one_hot_blocks(moduli_.get()); }

  void ones(Id id, OnesLike auto& row) const {
    for (const detail::Modulus& block : blocks_) row.add(block.column_of(id));
  }

  [[nodiscard]] std::uint64_t period() const {
    const auto m = moduli_.get();
    return std::accumulate(m.begin(), m.end(), std::uint64_t{1}, detail::saturating_product);
  }

  [[nodiscard]] std::string line() const { return moduli_.line("coprime"); }

  /// Prepares the Chinese remainder theorem. It uses only as many of the last moduli as ids need.
  RUNEBOOK_COLD void bind(const Alphabet& alphabet) {
    const auto m = moduli_.get();
    Column offset = std::accumulate(m.begin(), m.end(), Column{0});
    terms_.clear();
    key_period_ = 1;
    for (std::size_t j = m.size(); j-- > 0 && key_period_ < alphabet.extent();) {
      offset -= m[j];
      terms_.push_back({{offset, m[j], 1}, 0});
      key_period_ *= m[j];
    }
    for (Term& term : terms_) {
      const std::uint64_t others = key_period_ / term.pick.width;
      while (term.unit % term.pick.width != 1 % term.pick.width) term.unit += others;
    }
  }

  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    // The period is under 2^42 and the widths add up to 2^22 at most, so the sum fits.
    std::uint64_t sum = 0;
    for (std::size_t j = 0; j < ones.size(); ++j) {
      sum += (ones[j] - terms_[j].pick.offset) * terms_[j].unit;
    }
    return sum % key_period_;
  }

 private:
  friend class detail::PartOf<Coprime>;

  RUNEBOOK_NOINLINE void lay_out() {
    const auto m = moduli_.get();
    moduli_.check("coprime:m1,m2,..", 0);
    for (std::size_t i = 0; i < m.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (const std::uint32_t factor = std::gcd(m[i], m[j]); factor != 1) {
          detail::fail<ConfigError>("the moduli {} and {} are not co-prime: both divide by {}",
                                    m[j], m[i], factor);
        }
      }
      const Column offset = i == 0 ? 0 : blocks_.back().offset + m[i - 1];
      blocks_.push_back({offset, m[i], 1 / static_cast<float>(m[i])});
    }
  }

  [[nodiscard]] detail::Modulus formula(std::size_t block) const { return blocks_[block]; }

  void describe(detail::PartFacts& facts) const {
    facts.pattern = detail::Pattern::periodic;
    facts.moduli = blocks_;
    facts.add_shape();
    for (const Term& term : terms_) facts.add_pick(term.pick);
    facts.key.period = key_period_;
    for (const std::uint32_t modulus : moduli_.get()) facts.add_separation({2, modulus});
  }

  struct Term {
    detail::Pick pick;
    std::uint64_t unit;  ///< 1 modulo this modulus, and 0 modulo the others.
  };

  detail::ParameterList moduli_;
  std::vector<detail::Modulus> blocks_;
  std::vector<Term> terms_;
  std::uint64_t key_period_ = 1;
};

}  // namespace runebook
