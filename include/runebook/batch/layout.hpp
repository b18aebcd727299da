// A batch holds many strings as one array of ids, which any output of the codebook takes.
//
//     const Matrix<float> x = book.dense<float>(batch.ids);  // size() * width rows
#pragma once

#include "runebook/batch/options.hpp"
#include "runebook/text/id_reader.hpp"

namespace runebook {

template <class T>
concept TextList = std::ranges::forward_range<const T> && TextLike<std::ranges::range_value_t<T>>;

/// Names a special token or a marker, so that it can be placed among the parts of a text.
struct Special {
  std::string_view name;
};

/// A piece of text, or a special token. Like a `TextView`, it only refers to its string.
struct TextPart {
  // NOLINTBEGIN(google-explicit-constructor)
  template <TextLike T>
  TextPart(const T& piece) : text(piece) {}
  TextPart(Special token) : special(token.name) {}
  // NOLINTEND(google-explicit-constructor)

  TextView text;
  std::optional<std::string_view> special;
};

using TextParts = std::vector<TextPart>;

/// One text, as a list of parts.
template <class T>
concept PartList =
    std::ranges::forward_range<const T> && std::same_as<std::ranges::range_value_t<T>, TextPart>;

/// A list of sentences that are each a list of words.
template <class T>
concept SentenceList =
    std::ranges::forward_range<const T> && TextList<std::ranges::range_value_t<T>>;

template <class T>
concept PlainInput = TextList<T> || SentenceList<T>;

/// A list of strings, of sentences, or of texts that are each a list of parts.
template <class T>
concept BatchInput = PlainInput<T> ||
    (std::ranges::forward_range<const T>&& PartList<std::ranges::range_value_t<T>>);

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
inline const IdReader* reader_of(const Batch& batch);
}

/// A batch has one sequence for each string or pair, for each window if long ones are split, or for
/// each block if they are packed. The sequence of a pair is the first text, a separator, and the
/// second.
struct Batch {
  /// Where a sequence comes from. For a packed block, that is where it starts.
  struct Origin {
    std::size_t string;
    /// The sequence starts at this character of the string, or of a pair's second text.
    std::size_t first_character;
    /// This counts the rows before a pair's second text. It is 0 if there is no pair.
    std::size_t first_text_rows = 0;
    /// Truncation on the left has dropped this many characters of a pair's first text.
    std::size_t first_text_dropped = 0;
  };

  std::vector<Id> ids;               ///< The sequences follow each other, with their padding.
  std::vector<std::size_t> lengths;  ///< The rows of each sequence, without padding.
  std::vector<std::size_t> offsets;  ///< Sequence i and its padding end before `offsets[i + 1]`.
  std::vector<Origin> origins;
  std::size_t width = 0;  ///< The rows of each padded sequence; 0 if not padded.
  BatchOptions options;
  /// If the input was split into words, this has the index of each row's word in its sentence. With
  /// `split_words`, it has the index in its sequence.
  std::vector<std::int32_t> word_ids;

  [[nodiscard]] std::size_t size() const { return lengths.size(); }

  /// Returns the first row of sequence i that is not padding.
  [[nodiscard]] std::size_t first_row(std::size_t i) const {
    return options.padding == Padding::left ? offsets[i + 1] - lengths[i] : offsets[i];
  }

  /// Returns the number of rows in sequence i before the characters of its only or second text.
  [[nodiscard]] std::size_t lead_rows(std::size_t i) const {
    return std::max(origins[i].first_text_rows, options.rows_before());
  }

  /// Returns the same rows with a sequence for each packed text, or this batch if it is not packed.
  [[nodiscard]] const Batch& documents() const { return documents_ ? *documents_ : *this; }

  /// Returns the attention mask, which has 0 for each row of padding and 1 for the others.
  [[nodiscard]] std::vector<std::uint8_t> mask() const {
    std::vector<std::uint8_t> flags(ids.size());
    for (std::size_t i = 0; i < size(); ++i)
      std::fill_n(flags.data() + first_row(i), lengths[i], 1);
    return flags;
  }

  /// Returns 0 for each row of text, and 1 for padding, added markers and special tokens.
  [[nodiscard]] std::vector<std::uint8_t> special_mask() const {
    std::vector<std::uint8_t> flags(ids.size(), 1);
    const Batch& own = documents();
    for (std::size_t i = 0; i < own.size(); ++i) {
      std::uint8_t* const first = flags.data() + own.first_row(i);
      std::fill_n(first + options.rows_before(), own.lengths[i] - options.marker_rows(), 0);
      if (const std::size_t rows = own.origins[i].first_text_rows; rows != 0)
        std::fill_n(first + rows - options.rows_between(), options.rows_between(), 1);
    }
    for (const std::size_t row : own.placed_) flags[row] = 1;
    return flags;
  }

  /// Returns 1 for each row of a pair's second text and for the markers after it, and 0 for the
  /// others.
  [[nodiscard]] std::vector<std::uint8_t> type_ids() const {
    std::vector<std::uint8_t> types(ids.size());
    const Batch& own = documents();
    for (std::size_t i = 0; i < own.size(); ++i) {
      const std::size_t before = own.origins[i].first_text_rows;
      if (before != 0)
        std::fill_n(types.data() + own.first_row(i) + before, own.lengths[i] - before, 1);
    }
    return types;
  }

  /// Counts the rows from 0 in each sequence, and anew in each packed text. Padding has 0.
  [[nodiscard]] std::vector<std::int32_t> position_ids() const {
    std::vector<std::int32_t> positions(ids.size());
    const Batch& own = documents();
    for (std::size_t i = 0; i < own.size(); ++i) {
      const std::size_t end = own.first_row(i) + own.lengths[i];
      for (std::size_t row = own.first_row(i), next = end; row < end; row = next) {
        if (documents_) next = std::min(end, (row / options.max_length + 1) * options.max_length);
        std::iota(positions.data() + row, positions.data() + next, 0);
      }
    }
    return positions;
  }

 private:
  friend class BatchEncoder;
  friend const detail::IdReader* detail::reader_of(const Batch& batch);

  std::shared_ptr<const detail::IdReader> reader_;  ///< `offset_mapping` reads the texts with it.
  std::vector<std::size_t> placed_;  ///< The rows of the special tokens that were parts of a text.
  std::shared_ptr<const Batch> documents_;
};

/// Returns null for a batch that no encoder made.
inline const detail::IdReader* detail::reader_of(const Batch& batch) { return batch.reader_.get(); }

}  // namespace runebook
