// Reads texts a block of ids at a time, so that memory follows the result and not the input.
#pragma once

#include "runebook/ngrams/counts.hpp"
#include "runebook/ngrams/remainders-inl.hpp"
#include "runebook/ngrams/tally.hpp"

namespace runebook::detail {

/// Runs `read`, and adds the place of the text with this index to its error.
template <class Read>
void naming_text(const CountInput& input, std::size_t index, const Read& read) try {
  read();
} catch (const TextError& error) {
  TextPlace place = error.place();
  if (input.is_list) place.string = index;
  if (const std::vector<std::size_t>& firsts = input.sentences; !firsts.empty()) {
    place.string = std::upper_bound(firsts.begin(), firsts.end(), index) - firsts.begin() - 1;
    place.word = index - firsts[*place.string];
  }
  throw TextError(error.cause(), place);
}

/// Only the words of a sentence share a sequence.
inline bool starts_sequence(const CountInput& input, std::size_t row) {
  return input.sentences.empty() ||
         std::binary_search(input.sentences.begin(), input.sentences.end(), row);
}

/// Counts rows on one thread.
class NgramCounter {
 public:
  NgramCounter(const Counting& counting, const CountInput& input)
      : counting_(counting), input_(input), tally_(counting.code.dimension) {}

  /// Counts the rows from `first` to `end`. Neither lies inside a sentence.
  void count(std::size_t first, std::size_t end) {
    rows_.columns.clear();
    rows_.counts.clear();
    rows_.ends.clear();
    rows_.scales.clear();
    for (std::size_t row = first; row < end; ++row) {
      if (input_.texts.empty()) {
        add(input_.sequences[row]);
      } else {
        naming_text(input_, row, [&] { add(input_.texts[row]); });
      }
      if (!input_.sentences.empty()) add(std::array<Id, 1>{' '});
      row_ends_.push_back(used_);
      if (starts_sequence(input_, row + 1)) block_.starts.push_back(used_);
      if (used_ >= 16 * plane_ids || row + 1 == end) flush();
    }
  }

  [[nodiscard]] const CountedRows& rows() const { return rows_; }

 private:
  /// A longer text is read in pieces of about so many code units.
  [[nodiscard]] std::size_t piece_size() const {
    return (std::size_t{1} << 18) / counting_.code.blocks.size();
  }

  void add(const TextView& text) {
    const IdReader& reader = counting_.reader;
    reader.for_each_piece(text, piece_size(), [&](const TextView& piece, bool is_last) {
      used_ += reader.read(piece, block_.ids, used_, SIZE_MAX);
      if (!is_last) flush();
    });
  }

  void add(std::span<const Id> ids) {
    for (std::size_t at = 0; at < ids.size(); at += piece_size()) {
      if (at != 0) flush();
      const std::size_t count = std::min(piece_size(), ids.size() - at);
      if (block_.ids.size() < used_ + count) block_.ids.resize(used_ + count);
      std::copy_n(&ids[at], count, &block_.ids[used_]);
      used_ += count;
    }
  }

  /// Counts the ids of the block, and keeps those that later n-grams reach back to.
  void flush() {
    const NgramLayout& code = counting_.code;
    const std::size_t first = block_.first_row;
    const std::size_t stride = used_ - first + plane_ids;
    const std::size_t ones = code.blocks.size();
    if (columns_.size() < ones * stride) columns_.resize(ones * stride);
    simd::dispatch([&](auto) RUNEBOOK_INLINE {
      for (std::size_t at = first; at < used_; at += plane_ids) {
        const NgramPlanes digits(code, block_, at, std::min(plane_ids, used_ - at));
        for (std::size_t one = 0; one < ones; ++one)
          digits.write(code, one, &columns_[one * stride + at - first]);
      }
    });
    std::size_t at = first;
    for (const std::size_t end : row_ends_) {
      const std::size_t before = rows_.counts.size();
      tally_.finish({&columns_[at - first], end - at, ones, stride}, rows_);
      rows_.scales.push_back(scale(std::span(rows_.counts).subspan(before)));
      at = end;
    }
    // What is left is the start of a long row.
    tally_.add({&columns_[at - first], used_ - at, ones, stride});

    const std::size_t kept = std::min<std::size_t>(used_ - block_.starts.back(), limits::ngram - 1);
    if (kept != used_) std::copy_n(block_.ids.data() + used_ - kept, kept, block_.ids.data());
    used_ = block_.first_row = kept;
    block_.starts.resize(1);
    row_ends_.clear();
    check_interrupt();
  }

  /// Returns the factor that normalises a row, after making it binary if that is asked for.
  [[nodiscard]] double scale(std::span<std::uint32_t> counts) const {
    if (counting_.binary) std::fill(counts.begin(), counts.end(), 1);
    if (counting_.norm == Norm::none) return 1;
    double sum = 0;
    simd::vectorised([&, squares = counting_.norm == Norm::l2]() RUNEBOOK_INLINE {
      if (!squares) {
        sum = static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
        return;
      }
      std::array<double, 8> sums{};
      const auto square = [&](std::size_t i) RUNEBOOK_INLINE {
        const double count = static_cast<std::int32_t>(counts[i]);
        return count * count;
      };
      std::size_t i = 0;
      for (; i + sums.size() <= counts.size(); i += sums.size()) {
        for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += square(i + j);
      }
      for (; i < counts.size(); ++i) sums[0] += square(i);
      sum = std::accumulate(sums.begin(), sums.end(), 0.0);
    });
    return 1 / std::max(counting_.norm == Norm::l2 ? std::sqrt(sum) : sum, 1.0);
  }

  const Counting& counting_;
  const CountInput& input_;
  Sequences block_;  ///< Its first `used_` ids are in use, and its last sequence is still open.
  std::size_t used_ = 0;
  std::vector<std::size_t> row_ends_;  ///< Where each complete row ends in the block.
  std::vector<Column> columns_;        ///< A run of columns for each one, with one for each id.
  Tally tally_;
  CountedRows rows_;
};

/// Returns a measure of the time that a row takes, in code units.
inline std::uint64_t work_of(const CountInput& input, std::size_t row) {
  return (input.texts.empty() ? input.sequences[row].size() : input.texts[row].size()) + 2;
}

/// Returns a capacity for `needed` entries on the way to about `expected`. It grows by a factor of
/// 1.25 to 20, in steps that end near `expected`, so little is copied and a bad guess costs little.
inline std::size_t next_capacity(std::size_t needed, double expected) {
  const auto least = 1.25 * static_cast<double>(needed);
  while (expected > 16 * least) expected /= 16;
  return static_cast<std::size_t>(
      std::min(std::max(expected, least), static_cast<double>(SIZE_MAX / 2)));
}

/// It works in rounds. Each thread counts some rows into memory that stays in its cache, and writes
/// them to the result once the sizes of the rows before them are known.
RUNEBOOK_API void count_ngrams(
    const Counting& counting, const CountInput& input,
    FunctionRef<void(std::size_t, std::size_t)> make_room,
    FunctionRef<void(const CountedRows&, std::size_t, std::size_t)> write) {
  std::uint64_t work = 0;
  for (std::size_t row = 0; row < input.rows(); ++row) work += work_of(input, row);
  const std::size_t pieces = piece_count(
      counting.threads, static_cast<std::size_t>(std::min<std::uint64_t>(work, SIZE_MAX)), 1 << 15);
  const std::uint64_t share =
      pieces == 1 ? 1 << 13 : std::min<std::uint64_t>(work / pieces + 1, 1 << 18);
  // Threads that wrote to neighbouring counters would take each other's cache lines.
  std::vector<std::unique_ptr<NgramCounter>> counters(pieces);
  for (auto& counter : counters) counter = std::make_unique<NgramCounter>(counting, input);
  // In a round, piece i takes the rows from rows[i] to rows[i + 1], and likewise the entries.
  std::vector<std::size_t> rows(pieces + 1);
  std::vector<std::size_t> entries(pieces + 1);
  std::uint64_t done = 0;
  while (rows.back() != input.rows()) {
    rows[0] = rows.back();
    for (std::size_t i = 0; i < pieces; ++i) {
      std::size_t row = rows[i];
      const std::uint64_t goal = done + share;
      while (row < input.rows() && (done < goal || !starts_sequence(input, row)))
        done += work_of(input, row++);
      rows[i + 1] = row;
    }
    for_each_piece(pieces, [&](std::size_t i) { counters[i]->count(rows[i], rows[i + 1]); });
    entries[0] = entries.back();
    for (std::size_t i = 0; i < pieces; ++i)
      entries[i + 1] = entries[i] + counters[i]->rows().columns.size();
    const double growth = 1.1 * static_cast<double>(work) / static_cast<double>(done);
    make_room(entries.back(),
              done == work
                  ? entries.back()
                  : next_capacity(entries.back(), growth * static_cast<double>(entries.back())));
    for_each_piece(pieces, [&](std::size_t i) { write(counters[i]->rows(), rows[i], entries[i]); });
  }
}

RUNEBOOK_API void check_texts(const IdReader& reader, const CountInput& input) {
  std::vector<Id> scratch;
  for (std::size_t i = 0; i < input.texts.size(); ++i)
    naming_text(input, i, [&] { reader.read(input.texts[i], scratch, 0, 0); });
}

}  // namespace runebook::detail
