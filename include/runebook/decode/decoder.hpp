// Rows -> ids.
#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <numeric>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runebook/base/memory.hpp"
#include "runebook/base/parallel.hpp"
#include "runebook/decode/row_reader.hpp"
#include "runebook/decode/searcher.hpp"
#include "runebook/decode/sequences.hpp"

namespace runebook {

/// A dense or sparse Eigen expression, or one wrapped as in inputs.hpp.
template <class T>
concept RowInput = requires(const T& input) {
  detail::cells_of(input, detail::RowWidths{});
};

/// Ids in a std::vector, std::span or the like, of 32 or 64 bits.
template <class T>
concept IdInput = !EigenDense<T> && std::ranges::sized_range<const T> &&
                  IndexNumber<std::ranges::range_value_t<T>>;

template <class T>
concept Decodable = RowInput<T> || IdInput<T>;

/// For each row its best ids, the best first. Scores are cosines, or a head's log-probabilities.
struct Ranked {
  Matrix<Id> ids;
  Matrix<float> scores;
};

namespace detail {

template <class T>
concept EigenIntegerVector =
    EigenDense<T> && T::IsVectorAtCompileTime != 0 && IndexNumber<typename T::Scalar>;

/// Divides by the largest value first, since the squares of doubles can overflow.
inline double length_of(Scores vector, Column width) {
  double largest = 0;
  for (Column c = 0; c < width; ++c) largest = std::max(largest, std::abs(vector[c]));
  double squares = 0;
  for (Column c = 0; c < width; ++c) {
    const double ratio = opaque(vector[c] / largest);
    squares += ratio * ratio;
  }
  return largest * std::sqrt(squares);
}

/// The natural logarithm of the probability of an id whose scores add up to `sum`.
inline double log_probability(double sum, const RowView& view) {
  return sum < least_possible ? minus_infinity<double>() : (sum + view.constant) / view.unit;
}

inline std::size_t hash_bytes(std::string_view bytes) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  std::uint64_t hash = 0;
  const auto add_word = [&](std::size_t at) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof word);
    hash = (std::rotl(hash, 29) ^ word) * odd;
  };
  if (bytes.size() < 8) {
    for (const char byte : bytes) hash = (hash + static_cast<std::uint8_t>(byte) + 1) * odd;
  } else {
    for (std::size_t at = 0; at + 8 < bytes.size(); at += 8) add_word(at);
    add_word(bytes.size() - 8);
  }
  return static_cast<std::size_t>((hash ^ hash >> 32) * odd >> 40);
}

/// Decodes the rows from `first` to `end` whose first id is `no_id`. Each has `k` ids and, unless
/// `scores` is null, as many scores.
inline void decode_range(const BoundCode& code, const Cells& cells, const Candidates& candidates,
                         std::size_t first, std::size_t end, std::size_t k, Id* ids,
                         float* scores) {
  RowReader reader(code, cells);
  const bool is_head = reader.metric() == Metric::sum;
  const Merit merit(code, reader.metric());
  // A row may be answered after later ones are read, so what its scores need is kept. For a vector,
  // the constant is its length.
  std::vector<RowView> views(scores != nullptr ? end - first : 0);
  const auto report = [&](std::size_t row, std::span<const Ranking::Entry> best) {
    if (best.empty()) refuse_masked(row);
    for (std::size_t j = 0; j < best.size(); ++j) ids[row * k + j] = best[j].id;
    for (std::size_t j = 0; scores != nullptr && j < k; ++j) {
      const double value = j < best.size() ? best[j].merit : impossible;
      const RowView& view = views[row - first];
      scores[row * k + j] = static_cast<float>(is_head ? log_probability(value, view)
                                                       : merit.cosine(value, view.constant));
    }
  };
  Searcher searcher(code, candidates, merit, k, report);
  std::vector<std::size_t> seen;  // By hash, a row with those bytes: text repeats its characters.
  if (scores == nullptr && first < end && !cells.bytes(first).empty()) {
    seen.assign(std::bit_ceil(std::min<std::size_t>(end - first, 16384)), first);
  }
  for (std::size_t row = first; row < end; ++row) {
    if (ids[row * k] != no_id) continue;
    if (!seen.empty()) {
      const std::string_view bytes = cells.bytes(row);
      std::size_t& earlier = seen[hash_bytes(bytes) & (seen.size() - 1)];
      if (ids[earlier] != no_id && ids[earlier] != marker::pad && cells.bytes(earlier) == bytes) {
        ids[row] = ids[earlier];
        continue;
      }
      earlier = row;
    }
    RowView view = reader.read(row, scores != nullptr);
    if (view.scores.empty()) {
      ids[row * k] = marker::pad;
      continue;
    }
    if (scores != nullptr) {
      if (!is_head) view.constant = length_of(view.scores, code.dimension());
      views[row - first] = view;
    }
    searcher.add(row, view.scores);
  }
  searcher.finish();
}

/// Sets what follows each string's first ETX to PAD, in rows of `k` ids.
inline void cut_at_etx(Id* ids, float* scores, std::size_t rows, std::size_t k,
                       const DecodeOptions& options) {
  if (!options.stop_at_etx) return;
  for_each_string(rows, options, [&](std::size_t row, std::size_t length) {
    const std::size_t end = row + length;
    while (row < end && ids[k * row++] != marker::etx) {
    }
    std::fill(ids + row * k, ids + end * k, marker::pad);
    if (scores != nullptr) std::fill(scores + row * k, scores + end * k, 0.0F);
  });
}

/// `ids` and `scores` start as zeros.
inline void decode_rows(const BoundCode& code, const Cells& cells, const Candidates& candidates,
                        const DecodeOptions& options, std::size_t k, Id* ids, float* scores) {
  const std::size_t rows = cells.rows;
  for_each_string(rows, options, [&](std::size_t first, std::size_t length) {
    for (std::size_t row = first; row < first + length; ++row) ids[row * k] = no_id;
  });
  const std::size_t pieces = piece_count(options.threads, rows, 2048);
  for_each_piece(pieces, [&](std::size_t piece) {
    decode_range(code, cells, candidates, rows * piece / pieces, rows * (piece + 1) / pieces, k,
                 ids, scores);
  });
  cut_at_etx(ids, scores, rows, k, options);
}

/// Ids need no search: they are checked, and their padding is cleared.
template <class IdAt>
std::vector<Id> checked_ids(const Alphabet& alphabet, std::size_t rows, const IdAt& id_at,
                            const DecodeOptions& options) {
  std::vector<Id> ids(rows);
  const Id size = alphabet.size();
  for_each_string(rows, options, [&](std::size_t first, std::size_t length) {
    for (std::size_t row = first; row < first + length; ++row) {
      const auto id = +id_at(row);
      if (static_cast<std::uint64_t>(id) >= size) throw RowError(alphabet.why_missing_id(id), row);
      ids[row] = static_cast<Id>(id);
      if (options.allowed != nullptr && id != 0 && !options.allowed->contains(ids[row])) {
        throw RowError(fmt::format("the id {} is not among the allowed ids", id), row);
      }
    }
  });
  cut_at_etx(ids.data(), nullptr, rows, 1, options);
  return ids;
}

template <IdInput Input>
std::vector<Id> decode_ids(const BoundCode& code, const Input& input,
                           const DecodeOptions& options) {
  auto next = std::ranges::begin(input);
  std::size_t reached = 0;
  const auto id_at = [&](std::size_t row) {
    std::ranges::advance(next, static_cast<std::ptrdiff_t>(row - std::exchange(reached, row)));
    return *next;
  };
  return checked_ids(code.alphabet(), std::ranges::size(input), id_at, options);
}

inline std::vector<Id> decode_cells(const BoundCode& code, const Cells& cells,
                                    const DecodeOptions& options) {
  std::vector<Id> ids(cells.rows);
  decode_rows(code, cells, Candidates(code, options.allowed), options, 1, ids.data(), nullptr);
  return ids;
}

/// Whether an Eigen vector of 32-bit or 64-bit integers is one dense row and not a list of ids.
/// As ids, zeros and ones would be nothing but the markers PAD and SOH.
template <class Integer>
bool is_binary_row(std::span<const Integer> cells, Column dimension) {
  const auto ones = std::count(cells.begin(), cells.end(), 1);
  return cells.size() == dimension && ones != 0 &&
         ones + std::count(cells.begin(), cells.end(), 0) == std::ssize(cells);
}

template <RowInput Input>
std::vector<Id> decode_ids(const BoundCode& code, const Input& input,
                           const DecodeOptions& options) {
  if constexpr (EigenIntegerVector<Input>) {
    using Integer = typename Input::Scalar;
    const StridedRows vector(input, input.cols() == 1);
    std::vector<Integer> scratch(vector.contiguous() ? 0 : vector.columns());
    const std::span ids(vector.row(0, scratch.data()), vector.columns());
    if (!is_binary_row(ids, code.dimension())) return decode_ids(code, ids, options);
  }
  return decode_cells(code, cells_of(input, widths_of(code)), options);
}

template <RowInput Input>
Ranked decode_top_k(const BoundCode& code, const Input& input, std::size_t k,
                    const DecodeOptions& options) {
  if (k == 0) fail<ConfigError>("k must be at least 1");
  const auto cells = cells_of(input, widths_of(code));
  const Candidates candidates(code, options.allowed);
  k = std::min(k, candidates.size());
  Ranked ranked{new_matrix<Id>(cells.rows, k), new_matrix<float>(cells.rows, k)};
  decode_rows(code, cells, candidates, options, k, ranked.ids.setZero().data(),
              ranked.scores.setZero().data());
  return ranked;
}

}  // namespace detail
}  // namespace runebook
