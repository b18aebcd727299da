// The entry points of decoding.
#pragma once

#include "runebook/base/function_ref.hpp"
#include "runebook/codes/bound_code.hpp"
#include "runebook/decode/input_rows.hpp"
#include "runebook/decode/options.hpp"
#include "runebook/output/row_buffer.hpp"

namespace runebook::detail {

/// Writes the `k` best ids of each row and, unless `scores` is null, their scores. The caller
/// zeroes both arrays, because padding is left as it is. PAD is 0.
RUNEBOOK_ON_DEMAND void decode_rows(const BoundCode& code, const InputRows& input,
                                    const DecodeOptions& options, std::size_t k, Id* ids,
                                    float* scores);

/// Returns `k`, or the number of allowed ids if that is less.
RUNEBOOK_API std::size_t limit_top_k(const BoundCode& code, std::size_t k,
                                     const DecodeOptions& options);

/// Calls `visit(first_row, length)` for each string, and leaves out its padding.
RUNEBOOK_API void for_each_string(std::size_t rows, const DecodeOptions& options,
                                  FunctionRef<void(std::size_t, std::size_t)> visit);

/// With `stop_at_etx`, sets the `k` ids and scores of each row after a string's first ETX to 0.
RUNEBOOK_API void cut_at_etx(Id* ids, float* scores, std::size_t rows, std::size_t k,
                             const DecodeOptions& options);

/// Appends the characters of valid ids, as `stop_at_etx` and `show_markers` say.
RUNEBOOK_API void append_text(const Alphabet& alphabet, std::span<const Id> ids,
                              const DecodeOptions& options, std::string& text);

/// Returns the text of each string.
RUNEBOOK_API std::vector<std::string> texts_of(const Alphabet& alphabet, std::span<const Id> ids,
                                               const DecodeOptions& options);
/// Returns the text of all the strings, joined.
RUNEBOOK_API std::string text_of(const Alphabet& alphabet, std::span<const Id> ids,
                                 const DecodeOptions& options);

/// Returns the best id of each row.
RUNEBOOK_ON_DEMAND std::vector<Id> best_ids(const BoundCode& code, const InputRows& input,
                                            const DecodeOptions& options) {
  std::vector<Id> ids(input.rows);
  decode_rows(code, input, options, 1, ids.data(), nullptr);
  return ids;
}

/// Ids need no search, so they are only checked, and their padding is cleared. The `ignore_index`
/// that pads labels becomes PAD. It calls `id_at` with ascending rows.
template <class IdAt>
std::vector<Id> checked_ids(const Alphabet& alphabet, std::size_t rows, const IdAt& id_at,
                            const DecodeOptions& options) {
  if (options.allowed != nullptr) options.allowed->check_against(alphabet);
  std::vector<Id> ids(rows);
  for_each_string(rows, options, [&](std::size_t first, std::size_t length) {
    const Id size = alphabet.size();
    std::size_t row = first;
    const auto store = [&](auto id) {
      if (std::cmp_equal(id, ignore_index)) id = marker::pad;
      if (static_cast<std::uint64_t>(id) >= size) throw RowError(alphabet.why_missing_id(id), row);
      if (options.allowed != nullptr && std::cmp_not_equal(id, marker::pad) &&
          !options.allowed->contains(static_cast<Id>(id))) {
        throw RowError(fmt::format("the id {} is not among the allowed ids", id), row);
      }
      ids[row++] = static_cast<Id>(id);
    };
    // Groups of a fixed size are checked and copied in vector registers. An id outside [0, size)
    // makes id or size - 1 - id reach 2^31 as an unsigned number. The + widens narrow types to int.
    for (std::array<decltype(+id_at(0)), 64> group; row + group.size() <= first + length;) {
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < group.size(); ++i) group[i] = +id_at(row + i);
      using Bits = std::make_unsigned_t<decltype(+id_at(0))>;
      Bits outside = 0;
      for (const Bits id : group) outside |= id | (size - 1 - id);
      if (outside >> 31 != 0 || options.allowed != nullptr) {
        std::for_each(group.begin(), group.end(), store);
        continue;
      }
      fill_cells(&ids[row], group.size(), [&](std::size_t i) { return static_cast<Id>(group[i]); });
      row += group.size();
    }
    while (row < first + length) store(+id_at(row));
  });
  cut_at_etx(ids.data(), nullptr, rows, 1, options);
  return ids;
}

/// The commonest input has an entry point of its own, which runebook::compiled builds.
RUNEBOOK_ON_DEMAND std::vector<Id> decode_ids(const BoundCode& code, const std::vector<Id>& ids,
                                              const DecodeOptions& options);

template <IdInput Input>
std::vector<Id> decode_ids(const BoundCode& code, const Input& input,
                           const DecodeOptions& options) {
  auto next = std::ranges::begin(input);
  std::size_t reached = 0;
  const auto id_at = [&](std::size_t row) {
    for (; reached < row; ++reached) ++next;
    return *next;
  };
  return checked_ids(code.alphabet(), std::ranges::size(input), id_at, options);
}

template <class T>
concept EigenIntegerVector =
    EigenDense<T> && T::IsVectorAtCompileTime != 0 && IndexNumber<typename T::Scalar>;

/// An Eigen vector of 32-bit or 64-bit integers is a list of ids, as it is for the encoders, unless
/// it is as wide as the code and holds both zeros and ones but nothing else. That is a dense row.
template <RowInput Input>
std::vector<Id> decode_ids(const BoundCode& code, const Input& input,
                           const DecodeOptions& options) {
  if constexpr (EigenIntegerVector<Input>) {
    const StridedRows vector(input, input.cols() == 1);
    std::vector<typename Input::Scalar> scratch(vector.contiguous() ? 0 : vector.columns());
    const std::span ids(vector.row(0, scratch.data()), vector.columns());
    if (ids.size() != code.dimension() || *std::min_element(ids.begin(), ids.end()) != 0 ||
        *std::max_element(ids.begin(), ids.end()) != 1) {
      return decode_ids(code, ids, options);
    }
  }
  return best_ids(code, input_rows(input, code), options);
}

}  // namespace runebook::detail

#ifndef RUNEBOOK_COMPILED
#include "runebook/decode/decode-inl.hpp"
#endif
