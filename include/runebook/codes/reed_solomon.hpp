#pragma once

#include "runebook/alphabet.hpp"
#include "runebook/codes/generator.hpp"
#include "runebook/codes/parameters.hpp"
#include "runebook/detail/codes/structure.hpp"

namespace runebook {

/// `rs:q,n,k`: the id's base-q digits are a polynomial over GF(q); block x is one-hot of its value
/// at x. Any two rows differ in at least n - k + 1 blocks.
///
///     const Codebook book{Alphabet::utf8(4), ReedSolomon{16, 12, 6}};
///
/// The values are linear in the id's bits, so encoding and interpolation are XORs of table rows.
template <Parameters P>
class ReedSolomon : public detail::BuiltIn<ReedSolomon<P>> {
 public:
  template <class... Arguments>
  explicit ReedSolomon(const Arguments&... q_n_k) : parameters_(q_n_k...) {
    detail::check_parameters("rs:q,n,k", parameters_.get(), 3);
    if (q() < 4 || q() > 256 || !std::has_single_bit(q())) {
      detail::fail<ConfigError>("in {}, q must be a power of two from 4 to 256", line());
    }
    if (k() > n() || n() > q()) detail::fail<ConfigError>("{} needs k <= n <= q", line());
    tabulate();
  }

  [[nodiscard]] std::vector<Block> blocks() const {
    return std::vector<Block>(n(), Block::one_hot(q()));
  }

  void ones(Id id, OnesLike auto& row) const {
    const std::uint32_t points = n();
    const std::uint32_t width = q();
    const std::uint8_t* low = &values_[table_row(0, id % slice_size)];
    const std::uint8_t* middle = &values_[table_row(1, id / slice_size % slice_size)];
    const std::uint8_t* high = &values_[table_row(2, id / slice_size / slice_size % slice_size)];
    for (std::uint32_t x = 0; x < points; ++x) {
      row.add(x * width + static_cast<Column>(low[x] ^ middle[x] ^ high[x]));
    }
  }

  [[nodiscard]] std::uint64_t period() const { return power(k()); }
  [[nodiscard]] std::string line() const { return detail::spell("rs", parameters_.get()); }

  /// Prepares decoding: Gauss-Jordan elimination inverts the map from ids to the first blocks.
  RUNEBOOK_COLD void bind(const Alphabet& alphabet) {
    digits_ = 1;
    while (digits_ < k() && power(digits_) < alphabet.capacity()) ++digits_;
    const unsigned bits = digits_ * digit_bits();
    // Each pair is packed values and their id.
    std::array<std::pair<std::uint32_t, Id>, 32> memory{};
    const std::span rows(memory.data(), bits);
    for (unsigned bit = 0; bit < bits; ++bit) {
      for (unsigned x = 0; x < digits_; ++x) rows[bit].first |= value(bit, x) << x * digit_bits();
      rows[bit].second = 1U << bit;
    }
    for (unsigned bit = 0; bit < bits; ++bit) {
      const auto has_bit = [&](const auto& row) { return (row.first >> bit & 1U) != 0; };
      std::swap(rows[bit], *std::find_if(rows.begin() + bit, rows.end(), has_bit));
      for (auto& row : rows) {
        if (&row == &rows[bit] || !has_bit(row)) continue;
        row = {row.first ^ rows[bit].first, row.second ^ rows[bit].second};
      }
    }
    interpolation_ = std::vector<Id>(std::size_t{digits_} * q());
    for (Column column = 0; column < interpolation_.size(); ++column) {
      for (unsigned bit = 0; bit < digit_bits(); ++bit) {
        if ((column >> bit & 1U) == 0) continue;
        interpolation_[column] ^= rows[column / q() * digit_bits() + bit].second;
      }
    }
  }

  [[nodiscard]] detail::Key key() const {
    detail::Key key{{{}}, power(digits_)};
    for (std::uint32_t x = 0; x < digits_; ++x) key.shapes[0].push_back({x * q(), q(), 1});
    return key;
  }

  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    Id id = 0;
    for (const Column column : ones) id ^= interpolation_[column];
    return id;
  }

  [[nodiscard]] std::vector<detail::Separation> separations() const {
    return {{2 * (n() - digits_ + 1), period()}};
  }

 private:
  static constexpr unsigned slice_bits = 7;
  static constexpr Id slice_size = 1U << slice_bits;
  static_assert(limits::capacity == 1U << 3 * slice_bits);

  [[nodiscard]] std::uint32_t q() const { return parameters_.get()[0]; }
  [[nodiscard]] std::uint32_t n() const { return parameters_.get()[1]; }
  [[nodiscard]] std::uint32_t k() const { return parameters_.get()[2]; }
  [[nodiscard]] unsigned digit_bits() const { return static_cast<unsigned>(std::countr_zero(q())); }

  [[nodiscard]] std::uint64_t power(std::uint32_t digits) const {
    return digits * digit_bits() < 64 ? std::uint64_t{1} << digits * digit_bits() : complete;
  }

  [[nodiscard]] std::size_t table_row(std::size_t slice, Id bits) const {
    return (slice * slice_size + bits) * n();
  }

  [[nodiscard]] std::uint32_t multiply(std::uint32_t a, std::uint32_t b) const {
    constexpr std::array<std::uint32_t, 7> moduli = {0x7, 0xB, 0x13, 0x25, 0x43, 0x83, 0x11D};
    std::uint32_t product = 0;
    for (; b != 0; b >>= 1) {
      if ((b & 1U) != 0) product ^= a;
      a <<= 1;
      if (a >= q()) a ^= moduli[digit_bits() - 2];
    }
    return product;
  }

  /// Returns the value at x of the polynomial whose id has only this bit set.
  [[nodiscard]] std::uint32_t value(unsigned bit, std::uint32_t x) const {
    const unsigned degree = bit / digit_bits();
    if (degree >= k()) return 0;
    std::uint32_t result = 1U << bit % digit_bits();
    for (unsigned i = 0; i < degree; ++i) result = multiply(result, x);
    return result;
  }

  RUNEBOOK_NOINLINE void tabulate() {
    values_.resize(table_row(3, 0));
    for (unsigned bit = 0; bit < 3 * slice_bits; ++bit) {
      const std::size_t slice = bit / slice_bits;
      const Id top = 1U << bit % slice_bits;
      for (std::uint32_t x = 0; x < n(); ++x) {
        const std::uint32_t added = value(bit, x);
        for (Id rest = 0; rest < top; ++rest) {
          values_[table_row(slice, top + rest) + x] =
              static_cast<std::uint8_t>(values_[table_row(slice, rest) + x] ^ added);
        }
      }
    }
  }

  P parameters_;
  /// It is indexed by slice of the id, that slice's value, and x.
  std::vector<std::uint8_t> values_;
  std::vector<Id> interpolation_;  ///< Each column of the first `digits_` blocks has an entry.
  std::uint32_t digits_ = 0;       ///< The alphabet's ids have up to so many base-q digits.
};

template <class... Arguments>
ReedSolomon(const Arguments&...) -> ReedSolomon<typename detail::ParametersFor<Arguments...>::Type>;

}  // namespace runebook
