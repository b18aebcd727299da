// A batch holds many strings as one array of ids, which any output of the codebook takes.
//
//     const Matrix<float> x = book.dense<float>(batch.ids);  // size() * width rows
#pragma once

#include "runebook/batch/options.hpp"
#include "runebook/text/id_reader.hpp"

namespace runebook {

template <class T>
concept TextList = std::ranges::forward_range<const T> && TextLike<std::ranges::range_value_t<T>>;

/// A list of strings, or a list of sentences that are each a list of words.
template <class T>
concept BatchInput = TextList<T> ||
    (std::ranges::forward_range<const T>&& TextList<std::ranges::range_value_t<T>>);

/// What a list of strings in braces becomes. Braces within the list do not compile, because
/// `{{"a", "b"}}` would be taken for two strings and not for one sentence of two words.
struct BracedTexts : std::vector<TextView> {
  BracedTexts(std::initializer_list<TextView> texts = {}) : vector(texts) {}
  BracedTexts(std::initializer_list<std::initializer_list<TextView>>) = delete;
};

/// Markers, padding and the spaces between words have this in place of a word's index.
inline constexpr std::int32_t no_word = -1;

struct Batch;

namespace detail {
inline const IdReader& reader_of(const Batch& batch);
}

/// A batch has one sequence for each string or pair, or for each window if long ones are split.
/// The sequence of a pair is the first text, an ETX, and the second text.
struct Batch {
  /// Where a sequence comes from.
  struct Origin {
    std::size_t string;
    /// The window starts at this character of the string, or of a pair's second text.
    std::size_t first_character;
    /// This counts the rows of a pair's first text, with STX and ETX. It is 0 if there is no pair.
    std::size_t first_text_rows = 0;
  };

  std::vector<Id> ids;               ///< The sequences follow each other, with their padding.
  std::vector<std::size_t> lengths;  ///< The rows of each sequence, without padding.
  std::vector<std::size_t> offsets;  ///< Sequence i and its padding end before `offsets[i + 1]`.
  std::vector<Origin> origins;
  std::size_t width = 0;  ///< The rows of each padded sequence; 0 if not padded.
  BatchOptions options;
  /// If the input was split into words, this has the index of each row's word in its sentence.
  std::vector<std::int32_t> word_ids;

  [[nodiscard]] std::size_t size() const { return lengths.size(); }

  /// Returns the first row of sequence i that is not padding.
  [[nodiscard]] std::size_t first_row(std::size_t i) const {
    return options.padding == Padding::left ? offsets[i + 1] - lengths[i] : offsets[i];
  }

  /// Returns the number of rows in sequence i before the characters of its only or second text.
  [[nodiscard]] std::size_t lead_rows(std::size_t i) const {
    return std::max(origins[i].first_text_rows, std::size_t{options.stx});
  }

  /// Returns the attention mask, which has 0 for each row of padding and 1 for the others.
  [[nodiscard]] std::vector<std::uint8_t> mask() const {
    std::vector<std::uint8_t> flags(ids.size());
    for (std::size_t i = 0; i < size(); ++i)
      std::fill_n(flags.data() + first_row(i), lengths[i], 1);
    return flags;
  }

  /// Returns 1 for each row of padding or of a marker that the batch added, and 0 for the others.
  [[nodiscard]] std::vector<std::uint8_t> special_mask() const {
    std::vector<std::uint8_t> flags(ids.size(), 1);
    for (std::size_t i = 0; i < size(); ++i) {
      std::uint8_t* const first = flags.data() + first_row(i);
      std::fill_n(first + std::size_t{options.stx}, lengths[i] - options.marker_rows(), 0);
      if (origins[i].first_text_rows != 0) first[origins[i].first_text_rows - 1] = 1;
    }
    return flags;
  }

  /// Returns 1 for each row of a pair's second text and for the ETX after it, and 0 for the others.
  [[nodiscard]] std::vector<std::uint8_t> type_ids() const {
    std::vector<std::uint8_t> types(ids.size());
    for (std::size_t i = 0; i < size(); ++i) {
      const std::size_t before = origins[i].first_text_rows;
      if (before != 0) std::fill_n(types.data() + first_row(i) + before, lengths[i] - before, 1);
    }
    return types;
  }

 private:
  friend class BatchEncoder;
  friend const detail::IdReader& detail::reader_of(const Batch& batch);

  std::shared_ptr<const detail::IdReader> reader_;  ///< `offset_mapping` reads the texts with it.
};

inline const detail::IdReader& detail::reader_of(const Batch& batch) { return *batch.reader_; }

}  // namespace runebook
