// Describes a code so that vector additions give the losses of 128 neighbouring ids at once.
//
// A column's loss is how far its score lies below the best of its block, rounded down to a byte,
// and an id's loss is the sum over its ones. The ids are cut into runs. For each vector, the losses
// are laid out in tables such that a run's losses are the sum of one slice from each table. Each
// `Pattern` of code allows that in its own way:
//
// - periodic: remainders repeat, so the table is one period of ids. Small moduli share a table.
// - linear: in a Reed-Solomon block, the first id of a run fixes the others' columns, so the table
//   has one slice for each column.
// - subsets: neighbouring subsets share all but their last few columns, the tail. The table has
//   the loss of every tail in lexicographic order.
// - steady: the column of a cycle or a length stays the same for a stretch of many runs, as do the
//   columns before a tail. Those need no table, since their loss is one number.
#pragma once

#include "runebook/decode/cosets.hpp"
#include "runebook/simd/kernels.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND class ScanPlan {
 public:
  /// A run has up to this many ids, and a slice as many bytes.
  static constexpr Id run_ids = 128;

  /// Neighbouring runs whose ids have the same steady columns. It starts where the last one ends.
  struct Stretch {
    std::uint32_t end_run;     ///< The index after its last run.
    std::uint32_t end_column;  ///< The index after its last entry in `shared_columns()`.
    std::uint32_t floor;       ///< The offset in the tables of a lower bound for its tails' losses.
  };

  explicit ScanPlan(const BoundCode& code) : code_(code), cosets_(code) {
    // A small alphabet is scanned in less time than its tables take to fill.
    if (code.alphabet().size() < 1U << 15 || code.dimension() > 1U << 14) return;
    for (const BoundCode::BoundPart& part : code.parts()) {
      if (!add_tables(part)) return;
    }
    table_bytes_ += run_ids;  // A run can start in the middle of the last row of a linear table.
    if (table_bytes_ <= 1U << 20 && tables_.size() <= 64) cut_into_runs();
  }

  [[nodiscard]] bool exists() const { return !stretches_.empty(); }
  [[nodiscard]] const Cosets<>& cosets() const { return cosets_; }
  [[nodiscard]] std::size_t table_bytes() const { return table_bytes_; }
  /// Returns the number of tables. The slice of run r in table t is at `offsets()[r * terms() +
  /// t]`.
  [[nodiscard]] std::size_t terms() const { return tables_.size(); }
  [[nodiscard]] const std::vector<std::uint32_t>& offsets() const { return offsets_; }
  /// Returns the first id of each run, and then the end of the last.
  [[nodiscard]] const std::vector<Id>& first_ids() const { return first_ids_; }
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  [[nodiscard]] const std::vector<Column>& shared_columns() const { return shared_; }

  /// Fills the tables from a loss for each column.
  void fill(const std::uint8_t* losses, std::uint8_t* bytes) const {
    bytes[0] = 0;
    for (const Table& table : tables_) {
      std::uint8_t* const out = bytes + table.first;
      if (table.pattern == Pattern::periodic) fill_periodic(table, losses, out);
      if (table.pattern == Pattern::linear)
        fill_linear(table.low_values.data(), table.size, losses + table.blocks[0].offset, out);
      if (table.pattern == Pattern::subsets) {
        fill_tails(table, losses + table.blocks[0].offset, out);
        fill_floors(table, losses + table.blocks[0].offset, bytes + table.floors);
      }
    }
  }

  /// Sets `out[v * run_ids + i]` to `losses[v XOR values[i]]` for each v below `field`. The values
  /// are linear in i, so each piece of 16 bytes equals the first piece of some slice, and is
  /// copied.
  static void fill_linear(const std::uint8_t* RUNEBOOK_RESTRICT values, std::size_t field,
                          const std::uint8_t* RUNEBOOK_RESTRICT losses,
                          std::uint8_t* RUNEBOOK_RESTRICT out) {
    constexpr std::size_t piece = 16;
    for (std::size_t row = 0; row < field; ++row) {
      std::array<std::uint8_t, piece> first;
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < piece; ++i) first[i] = losses[row ^ values[i]];
      RUNEBOOK_UNROLL
      for (std::size_t at = 0; at < run_ids; at += piece)
        std::memcpy(out + (row ^ values[at]) * run_ids + at, first.data(), piece);
    }
  }

 private:
  static constexpr std::uint32_t most_depth = 4;

  struct Table {
    Pattern pattern;
    std::vector<Block> blocks;  ///< The blocks whose losses it sums: one, or several moduli.
    std::uint32_t slot;         ///< The index of its first one among the ones of a row.
    std::uint32_t size;         ///< The period, the number of tails, or the size of the field.
    std::uint32_t depth = 0;    ///< The number of columns in a tail.

    /// The symbols of the ids below `run_ids` in a linear block.
    std::vector<std::uint8_t> low_values{};
    std::size_t first = 0;  ///< The offset of its first byte.
    /// The byte at floors + c is the least loss of a tail within the columns from c on.
    std::size_t floors = 0;
  };

  static std::uint64_t binomial(std::uint64_t n, std::uint32_t k) {
    std::uint64_t result = n >= k ? 1 : 0;
    for (std::uint32_t i = 1; i <= k && result != 0; ++i) result = result * (n - k + i) / i;
    return result;
  }

  /// Returns the columns of an id's ones.
  [[nodiscard]] std::vector<Column> row_of(Id id) const {
    std::vector<Column> index_row(code_.index_row_size());
    code_.write_with_pad({&id, 1}, index_row.data());
    index_row.erase(index_row.begin());
    return index_row;
  }

  /// Returns false if the part has no pattern.
  bool add_tables(const BoundCode::BoundPart& part) {
    const Pattern pattern = part.facts.pattern;
    const std::size_t first_table = tables_.size();
    for (const Block& block : part.placement.blocks) {
      if (pattern == Pattern::none) return false;
      if (pattern == Pattern::steady) {
        steady_slots_.push_back(slots_);
      } else if (pattern == Pattern::periodic && tables_.size() > first_table &&
                 tables_.back().size * block.width <= 2048) {
        tables_.back().blocks.push_back(block);
        tables_.back().size *= block.width;
      } else {
        tables_.push_back({pattern, {block}, slots_, block.width});
      }
      slots_ += block.max_ones;
    }
    for (Table& table : std::span(tables_).subspan(first_table)) {
      const Block& block = table.blocks[0];
      table.first = table_bytes_;
      std::size_t bytes = 0;
      if (pattern == Pattern::periodic) bytes = 2 * (table.size + 2 * run_ids);
      if (pattern == Pattern::linear) {
        bytes = std::size_t{block.width} * run_ids;
        for (Id id = 0; id < run_ids; ++id)
          table.low_values.push_back(
              static_cast<std::uint8_t>(row_of(id)[table.slot] - block.offset));
      }
      if (pattern == Pattern::subsets) {
        do {
          table.size = static_cast<std::uint32_t>(binomial(block.width, ++table.depth));
          bytes += table.size + run_ids;
        } while (table.depth < std::min(block.max_ones, most_depth) &&
                 binomial(block.width, table.depth + 1) <= 1U << 15);
        table.floors = table.first + bytes;
        bytes += block.width;
      }
      table_bytes_ += (bytes + simd::cache_line - 1) / simd::cache_line * simd::cache_line;
    }
    return true;
  }

  /// Ends each run where a slice ends or a steady column changes. It leaves no plan if the runs
  /// average under 16 ids.
  void cut_into_runs() {
    const Id size = code_.alphabet().size();
    std::vector<Column> last_shared;
    for (Id id = 0, end = 0; id < size; id = end) {
      if (first_ids_.size() > size / 16) return stretches_.clear();
      const std::vector<Column> row = row_of(id);
      std::vector<Column> shared;
      std::size_t floor = 0;
      end = std::min(id + run_ids, size);
      for (const Table& table : tables_) {
        const Block& block = table.blocks[0];
        std::size_t place = id % table.size;
        if (table.pattern == Pattern::linear) {
          const Column value = (row[table.slot] - block.offset) ^ table.low_values[id % run_ids];
          place = value * run_ids + id % run_ids;
          end = std::min(end, id - id % run_ids + run_ids);
        } else if (table.pattern == Pattern::subsets) {
          const Column* tail = &row[table.slot + block.max_ones - table.depth];
          shared.insert(shared.end(), &row[table.slot], tail);
          floor = table.floors + (table.depth < block.max_ones ? tail[-1] + 1 - block.offset : 0);
          Id left = 1;
          for (std::uint32_t j = table.depth; j != 0; --j)
            left += static_cast<Id>(binomial(block.offset + block.width - 1 - *tail++, j));
          place = table.size - left;
          end = std::min(end, id + left);
        }
        offsets_.push_back(static_cast<std::uint32_t>(table.first + place));
      }
      for (const std::uint32_t slot : steady_slots_) {
        shared.push_back(row[slot]);
        while (row_of(end - 1)[slot] != row[slot]) --end;
      }
      if (id == 0 || shared != last_shared) {
        shared_.insert(shared_.end(), shared.begin(), shared.end());
        stretches_.push_back(
            {0, static_cast<std::uint32_t>(shared_.size()), static_cast<std::uint32_t>(floor)});
        last_shared = shared;
      }
      first_ids_.push_back(id);
      stretches_.back().end_run = static_cast<std::uint32_t>(first_ids_.size());
    }
    first_ids_.push_back(size);
  }

  /// Writes `term(at)` for each register up to `count` bytes, and so up to a register too many.
  template <class Term>
  static void write_sums(std::uint8_t* out, std::size_t count, const Term& term) {
    simd::dispatch([&]<class Set>(Set) RUNEBOOK_INLINE {
      using Bytes = typename Set::Bytes;
      for (std::size_t at = 0; at < count; at += Bytes::width) term(Bytes{}, at).store(out + at);
    });
  }

  /// The second half of the table is room for one modulus at a time.
  static void fill_periodic(const Table& table, const std::uint8_t* losses, std::uint8_t* out) {
    const std::size_t count = table.size + run_ids;
    for (const Block& block : table.blocks) {
      std::uint8_t* const tiled = &block == table.blocks.data() ? out : out + count + run_ids;
      std::memcpy(tiled, losses + block.offset, block.width);
      for (std::size_t done = block.width; done < count; done *= 2)
        std::memcpy(tiled + done, tiled, std::min(done, count - done));
      if (tiled == out) continue;
      write_sums(out, count, [=]<class Bytes>(const Bytes&, std::size_t at) RUNEBOOK_INLINE {
        return Bytes::load(out + at).plus(Bytes::load(tiled + at));
      });
    }
  }

  /// The list of the longest tails comes first, and those that it is made from follow.
  static void fill_tails(const Table& table, const std::uint8_t* losses, std::uint8_t* out) {
    const Column width = table.blocks[0].width;
    for (std::uint32_t depth = table.depth; depth > 1; --depth)
      out += binomial(width, depth) + run_ids;
    std::memcpy(out, losses, width);
    for (std::uint32_t depth = 2; depth <= table.depth; ++depth) {
      const std::uint8_t* const shorter_end = out + binomial(width, depth - 1);
      std::uint8_t* next = out -= binomial(width, depth) + run_ids;
      for (Column first = 0; first + depth <= width; ++first) {
        const auto count = static_cast<std::size_t>(binomial(width - 1 - first, depth - 1));
        write_sums(next, count,
                   [=, loss = losses[first]]<class Bytes>(const Bytes&, std::size_t at)
                       RUNEBOOK_INLINE {
                         return Bytes::load(shorter_end - count + at).plus(Bytes::all(loss));
                       });
        next += count;
      }
    }
  }

  static void fill_floors(const Table& table, const std::uint8_t* losses, std::uint8_t* out) {
    std::array<int, most_depth + 1> least;  // It is indexed by the number of columns.
    least.fill(255);
    least[0] = 0;
    for (Column column = table.blocks[0].width; column-- != 0;) {
      for (std::size_t count = most_depth; count != 0; --count)
        least[count] = std::min(least[count], least[count - 1] + losses[column]);
      out[column] = static_cast<std::uint8_t>(least[table.depth]);
    }
  }

  const BoundCode& code_;
  Cosets<> cosets_;
  std::vector<Table> tables_;
  std::vector<std::uint32_t> steady_slots_;  ///< The indices of the steady ones within a row.
  std::uint32_t slots_ = 0;                  ///< The ones of the parts that were added so far.
  /// The size of all the tables. Byte 0 is the floor of a stretch without tails.
  std::size_t table_bytes_ = simd::cache_line;
  std::vector<std::uint32_t> offsets_;
  std::vector<Id> first_ids_;
  std::vector<Stretch> stretches_;
  std::vector<Column> shared_;
};

}  // namespace runebook::detail
