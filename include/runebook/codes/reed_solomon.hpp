#pragma once

#include "runebook/codes/parameters.hpp"
#include "runebook/codes/structure.hpp"
#include "runebook/text/alphabet.hpp"

namespace runebook {

/// `rs:q,n,k`: the id's base-q digits are a polynomial over GF(q); block x is one-hot of its value
/// at x. Any two rows differ in at least n - k + 1 blocks.
///
///     const Codebook book{Alphabet::utf8(4), ReedSolomon{16, 12, 6}};
///
/// The values are linear in the id's bits, so encoding and interpolation are XORs of table rows.
class ReedSolomon {
 public:
  template <class... Arguments>
  requires Parameters<Arguments...>
  explicit ReedSolomon(const Arguments&... q_n_k) : parameters_(q_n_k...) { tabulate(); }

  [[nodiscard]] std::vector<Block> blocks() const {
    return std::vector<Block>(n(), Block::one_hot(q()));
  }

  void ones(Id id, OnesLike auto& row) const {
    const std::uint32_t points = n();
    std::uint32_t four = 0;
    for (std::uint32_t x = 0; x < points; ++x) {
      if (x % 4 == 0) four = four_values(id, x);
      row.add(formula(x).column_of(four));
    }
  }

  [[nodiscard]] std::uint64_t period() const { return power(k()); }
  [[nodiscard]] std::string line() const { return parameters_.line("rs"); }

  /// Prepares decoding: Gauss-Jordan elimination inverts the map from ids to the first blocks.
  RUNEBOOK_COLD void bind(const Alphabet& alphabet) {
    digits_ = 1;
    while (digits_ < k() && power(digits_) < alphabet.extent()) ++digits_;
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

  [[nodiscard]] std::uint64_t invert(std::span<const Column> ones) const {
    Id id = 0;
    for (const Column column : ones) id ^= interpolation_[column];
    return id;
  }

 private:
  friend class detail::PartOf<ReedSolomon>;

  void describe(detail::PartFacts& facts) const {
    facts.pattern = detail::Pattern::linear;
    facts.add_shape();
    for (std::uint32_t x = 0; x < digits_; ++x) facts.add_pick({x * q(), q(), 1});
    facts.key.period = power(digits_);
    facts.add_separation({2 * (n() - digits_ + 1), period()});
  }

  struct Point {
    Column offset;
    unsigned shift;

    [[nodiscard]] RUNEBOOK_INLINE Column column_of(std::uint32_t four) const {
      return offset + (four >> shift & 0xFF);
    }
  };

  RUNEBOOK_INLINE void prepare(const detail::Plane& ids, std::uint32_t x,
                               detail::Plane& values) const {
    for (std::size_t i = 0; x % 4 == 0 && i < ids.size(); ++i) values[i] = four_values(ids[i], x);
  }

  [[nodiscard]] Point formula(std::uint32_t x) const { return {x * q(), 8 * (x % 4)}; }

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

  static std::size_t place_of(std::uint32_t x, std::size_t slice, Id bits) {
    return (std::size_t{x} / 4 * 3 + slice) * slice_size + bits;
  }

  /// Returns an id's values at the four points that x is among, a byte for each.
  [[nodiscard]] RUNEBOOK_INLINE std::uint32_t four_values(Id id, std::uint32_t x) const {
    return values_[place_of(x, 0, id % slice_size)] ^
           values_[place_of(x, 1, id / slice_size % slice_size)] ^
           values_[place_of(x, 2, id / slice_size / slice_size)];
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
    parameters_.check("rs:q,n,k", 3);
    if (q() < 4 || q() > 256 || !std::has_single_bit(q())) {
      detail::fail<ConfigError>("in {}, q must be a power of two from 4 to 256", line());
    }
    if (k() > n() || n() > q()) detail::fail<ConfigError>("{} needs k <= n <= q", line());
    values_.resize(place_of(n() + 3, 0, 0));
    for (unsigned bit = 0; bit < 3 * slice_bits; ++bit) {
      const std::size_t slice = bit / slice_bits;
      const Id top = 1U << bit % slice_bits;
      for (std::uint32_t x = 0; x < n(); x += 4) {
        std::uint32_t added = 0;
        for (std::uint32_t i = 0; i < 4; ++i) added |= value(bit, x + i) << 8 * i;
        for (Id rest = 0; rest < top; ++rest)
          values_[place_of(x, slice, top + rest)] = values_[place_of(x, slice, rest)] ^ added;
      }
    }
  }

  detail::ParameterList parameters_;
  /// At `place_of(x, slice, bits)`: the values at four points for those 7 bits of an id.
  std::vector<std::uint32_t> values_;
  /// An id is the XOR of these for the columns of its first `digits_` ones.
  std::vector<Id> interpolation_;
  std::uint32_t digits_ = 0;  ///< The most base-q digits in an id of the alphabet.
};

}  // namespace runebook
