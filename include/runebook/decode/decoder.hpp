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
#include "runebook/decode/row_readers.hpp"
#include "runebook/decode/searcher.hpp"
#include "runebook/decode/sequences.hpp"

namespace runebook {

/// A dense or sparse Eigen expression, or one wrapped as in inputs.hpp.
template <class T>
concept RowInput = requires(const detail::BoundCode& code, const T& input) {
  detail::reader_for(code, input);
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

inline float norm(const float* values, std::size_t count) {
  return static_cast<float>(std::sqrt(std::inner_product(values, values + count, values, 0.0)));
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
template <class Reader>
void decode_range(const BoundCode& code, const Reader& reader, const Candidates& candidates,
                  std::size_t first, std::size_t end, std::size_t k, Id* ids, float* scores) {
  // Until a row is reported, its first score holds its norm, or its head's constant.
  Searcher searcher(code, candidates, Reader::metric, k,
                    [=](std::size_t row, std::span<const Ranking::Entry> best) {
                      for (std::size_t j = 0; j < k; ++j) ids[row * k + j] = best[j].id;
                      if (scores == nullptr) return;
                      const double held = scores[row * k];
                      for (std::size_t j = 0; j < k; ++j) {
                        const double merit = best[j].merit;
                        scores[row * k + j] = static_cast<float>(
                            Reader::metric == Metric::sum
                                ? merit + held
                                : std::copysign(std::sqrt(std::abs(merit)), merit) / held);
                      }
                    });
  std::vector<float> scratch(code.dimension());
  std::vector<std::size_t> seen;  // By hash, a row with those bytes: text repeats its characters.
  if (Reader::repeats && scores == nullptr) {
    seen.assign(std::bit_ceil(std::min<std::size_t>(end - first, 16384)), first);
  }
  for (std::size_t row = first; row < end; ++row) {
    if (ids[row * k] != no_id) continue;
    if constexpr (Reader::repeats) {
      if (const std::string_view bytes = reader.bytes(row); !seen.empty() && !bytes.empty()) {
        std::size_t& earlier = seen[hash_bytes(bytes) & (seen.size() - 1)];
        if (ids[earlier] != no_id && ids[earlier] != marker::pad &&
            reader.bytes(earlier) == bytes) {
          ids[row] = ids[earlier];
          continue;
        }
        earlier = row;
      }
    }
    const RowView view = reader.read(row, scratch.data());
    if (view.values == nullptr) {
      ids[row * k] = marker::pad;
      continue;
    }
    if (scores != nullptr) {
      scores[row * k] = Reader::metric == Metric::sum ? static_cast<float>(view.constant)
                                                      : norm(view.values, code.dimension());
    }
    searcher.add(row, view.values);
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
template <class Reader>
void decode_rows(const BoundCode& code, const Reader& reader, const Candidates& candidates,
                 const DecodeOptions& options, std::size_t k, Id* ids, float* scores) {
  const std::size_t rows = reader.rows();
  for_each_string(rows, options, [&](std::size_t first, std::size_t length) {
    for (std::size_t row = first; row < first + length; ++row) ids[row * k] = no_id;
  });
  const std::size_t pieces = piece_count(options.threads, rows, 2048);
  for_each_piece(pieces, [&](std::size_t piece) {
    decode_range(code, reader, candidates, rows * piece / pieces, rows * (piece + 1) / pieces, k,
                 ids, scores);
  });
  cut_at_etx(ids, scores, rows, k, options);
}

template <RowInput Input>
std::vector<Id> decode_ids(const BoundCode& code, const Input& input,
                           const DecodeOptions& options) {
  const auto reader = reader_for(code, input);
  std::vector<Id> ids(reader.rows());
  decode_rows(code, reader, Candidates(code, options.allowed), options, 1, ids.data(), nullptr);
  return ids;
}

/// Ids need no search: they are checked, and their padding is cleared.
template <IdInput Input>
std::vector<Id> decode_ids(const BoundCode& code, const Input& input,
                           const DecodeOptions& options) {
  std::vector<Id> ids(std::ranges::size(input));
  const Id size = code.alphabet().size();
  for_each_string(ids.size(), options, [&](std::size_t first, std::size_t length) {
    auto next = std::next(std::ranges::begin(input), static_cast<std::ptrdiff_t>(first));
    for (std::size_t row = first; row < first + length; ++row, ++next) {
      const auto id = *next;
      if (static_cast<std::uint64_t>(id) >= size) {
        throw RowError(code.alphabet().why_missing_id(id), row);
      }
      ids[row] = static_cast<Id>(id);
      if (options.allowed != nullptr && id != 0 && !options.allowed->contains(ids[row])) {
        throw RowError(fmt::format("the id {} is not among the allowed ids", id), row);
      }
    }
  });
  cut_at_etx(ids.data(), nullptr, ids.size(), 1, options);
  return ids;
}

template <RowInput Input>
Ranked decode_top_k(const BoundCode& code, const Input& input, std::size_t k,
                    const DecodeOptions& options) {
  if (k == 0) fail<ConfigError>("k must be at least 1");
  const auto reader = reader_for(code, input);
  const Candidates candidates(code, options.allowed);
  k = std::min(k, candidates.size());
  Ranked ranked{new_matrix<Id>(reader.rows(), k), new_matrix<float>(reader.rows(), k)};
  decode_rows(code, reader, candidates, options, k, ranked.ids.setZero().data(),
              ranked.scores.setZero().data());
  return ranked;
}

}  // namespace detail
}  // namespace runebook
