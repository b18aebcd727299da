// Turns the columns of a row's ones into its distinct columns, sorted, and their counts.
//
// A column's place in the sorted row is its rank, which is the number of smaller ones. Finding the
// ranks takes no branch that depends on a column, where a sort would mispredict one for each.
#pragma once

#include "runebook/ngrams/counts.hpp"
#include "runebook/simd/dispatch.hpp"

namespace runebook::detail {

/// `ones` runs of `count` columns each, which start `stride` apart. None is past the dimension,
/// which stands for no column. Each run has higher columns than the one before, and 32 more may be
/// read after it.
struct ColumnRuns {
  const Column* first;
  std::size_t count;
  std::size_t ones;
  std::size_t stride;

  template <class Visit>
  RUNEBOOK_INLINE void for_each(const Visit& visit) const {
    const ColumnRuns own = *this;  // The visitor's stores cannot change a copy.
    for (std::size_t one = 0; one < own.ones; ++one) {
      for (const Column column : std::span(own.first + one * own.stride, own.count)) visit(column);
    }
  }
};

/// Appends one row after another to a `CountedRows`.
class Tally {
 public:
  explicit Tally(Column dimension)
      : dimension_(dimension), upper_(dimension / 4096 + 1), before_upper_(upper_.size()) {}

  /// Takes a part of a long row, and counts it in a table over all columns.
  void add(const ColumnRuns& runs) {
    if (runs.count == 0) return;
    if ((in_table_ += runs.count) > std::numeric_limits<std::int32_t>::max())
      fail<SizeError>("a text of more than 2^31 characters is too long to count");
    table_.resize((dimension_ / group + 1) * group);
    runs.for_each([table = table_.data()](Column column) { ++table[column]; });
  }

  /// Takes the last part of a row, which is usually all of it.
  void finish(const ColumnRuns& runs, CountedRows& out) {
    if (in_table_ != 0) {
      add(runs);
      empty_table(out);
    } else if (runs.count <= most_to_compare) {
      simd::dispatch([&](auto set) RUNEBOOK_INLINE { sort_by_comparing(set, runs, out); });
    } else {
      simd::vectorised([&]() RUNEBOOK_INLINE { sort_by_bitmap(runs, out); });
    }
    if (!out.columns.empty() && out.columns.back() == dimension_) {
      out.columns.pop_back();
      out.counts.pop_back();
    }
    out.ends.push_back(out.columns.size());
  }

 private:
  static constexpr std::size_t group = 16;
  static constexpr std::size_t most_to_compare = 96;

  static std::uint64_t bit(Column index) { return std::uint64_t{1} << index % 64; }

  /// Writes how many bits are set before each word, and returns how many are in all.
  RUNEBOOK_INLINE static std::uint32_t count_bits(std::span<const std::uint64_t> words,
                                                  std::uint32_t* before) {
    std::uint32_t bits = 0;
    for (const std::uint64_t word : words)
      *before++ = std::exchange(bits, bits + std::popcount(word));
    return bits;
  }

  /// For a short row, vector registers compare all pairs of a run. Equal columns get the same rank,
  /// and leave gaps after it, which are then closed.
  template <class Set>
  RUNEBOOK_INLINE void sort_by_comparing(Set /*set*/, const ColumnRuns runs,
                                         CountedRows& out) const {
    std::size_t size = out.columns.size();
    out.columns.resize(size + runs.count * runs.ones);
    out.counts.resize(out.columns.size());
    Column* const columns = out.columns.data();
    std::uint32_t* const counts = out.counts.data();
    std::array<std::uint32_t, most_to_compare> ranks;
    std::array<Column, most_to_compare> sorted;
    for (std::size_t one = 0; one < runs.ones; ++one) {
      const Column* const run = runs.first + one * runs.stride;
      Set::rank(run, runs.count, ranks.data());
      std::array<std::uint8_t, most_to_compare> times{};
      for (std::size_t i = 0; i < runs.count; ++i) {
        sorted[ranks[i]] = run[i];
        ++times[ranks[i]];
      }
      for (std::size_t i = 0; i < runs.count; ++i) {
        columns[size] = sorted[i];
        counts[size] = times[i];
        size += times[i] != 0 ? 1 : 0;
      }
      if (runs.count != 0 && columns[size - 1] == dimension_) --size;
    }
    out.columns.resize(size);
    out.counts.resize(size);
  }

  /// For a longer row, a bitmap of its columns gives the rank of each by counting bits. Only the
  /// words that are not zero are stored, in `lower_`, and `upper_` has a bit for each of those.
  RUNEBOOK_INLINE void sort_by_bitmap(const ColumnRuns& runs, CountedRows& out) {
    std::fill(upper_.begin(), upper_.end(), 0);
    std::uint64_t* const upper = upper_.data();
    std::uint32_t* const before_upper = before_upper_.data();
    runs.for_each([=](Column c) { upper[c / 4096] |= bit(c / 64); });

    lower_.assign(count_bits(upper_, before_upper), 0);
    if (before_lower_.size() < lower_.size()) before_lower_.resize(lower_.size());
    if (words_.size() < runs.count * runs.ones) words_.resize(runs.count * runs.ones);
    std::uint64_t* const lower = lower_.data();
    std::uint32_t* const before_lower = before_lower_.data();
    std::uint32_t* word = words_.data();
    runs.for_each([&](Column c) {
      const std::uint32_t own =
          before_upper[c / 4096] + std::popcount(upper[c / 4096] & (bit(c / 64) - 1));
      lower[own] |= bit(c);
      *word++ = own;
    });

    const std::size_t first = out.columns.size();
    out.columns.resize(first + count_bits(lower_, before_lower));
    out.counts.resize(out.columns.size());
    Column* const columns = out.columns.data() + first;
    std::uint32_t* const counts = out.counts.data() + first;
    word = words_.data();
    runs.for_each([&](Column c) {
      const std::uint32_t own = *word++;
      const std::uint32_t place = before_lower[own] + std::popcount(lower[own] & (bit(c) - 1));
      columns[place] = c;
      ++counts[place];
    });
  }

  void empty_table(CountedRows& out) {
    for (std::size_t first = 0; first < table_.size(); first += group) {
      std::uint32_t* const counts = &table_[first];
      std::uint32_t used = 0;
      for (std::uint32_t i = 0; i < group; ++i) used |= counts[i];
      if (used == 0) continue;
      used = 0;
      RUNEBOOK_UNROLL
      for (std::uint32_t i = 0; i < group; ++i) used |= std::uint32_t{counts[i] != 0} << i;
      for (; used != 0; used &= used - 1) {
        out.columns.push_back(static_cast<Column>(first + std::countr_zero(used)));
        out.counts.push_back(std::exchange(counts[std::countr_zero(used)], 0));
      }
    }
    in_table_ = 0;
  }

  Column dimension_;
  std::vector<std::uint64_t> upper_;
  std::vector<std::uint64_t> lower_;
  std::vector<std::uint32_t> before_upper_;
  std::vector<std::uint32_t> before_lower_;
  std::vector<std::uint32_t> words_;  ///< The index in `lower_` for each column that was given.
  std::vector<std::uint32_t> table_;  ///< The count of each column. It is zero between rows.
  std::uint64_t in_table_ = 0;        ///< The number of ids that the table has counted.
};

}  // namespace runebook::detail
