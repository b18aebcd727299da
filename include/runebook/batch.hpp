// A batch holds many strings as one array of ids, which any output of the codebook takes.
//
//     const Batch batch = encode_batch(book, texts, {.stx = true, .etx = true});
//     const Matrix<float> x = book.dense<float>(batch.ids);  // size() * width rows
//     const std::vector<std::string> back = decode_batch(book, x, batch);
#pragma once

#include "runebook/codebook.hpp"
#include "runebook/detail/text/text_reader.hpp"
#include "runebook/names.hpp"

namespace runebook {

/// What happens to a string that needs more than `max_length` rows.
enum class Overflow {
  error,
  truncate,  ///< Its last characters are dropped. ETX stays.
  windows    ///< It becomes several sequences, each with its own STX and ETX.
};

template <>
inline constexpr Names<3> names_of<Overflow> = {"error", "truncate", "windows"};

struct BatchOptions {
  Padding padding = Padding::right;
  /// This counts STX and ETX, and 0 means no limit.
  std::size_t max_length = 0;
  /// Pad to `max_length`, not to the longest sequence.
  bool fixed_length = false;
  /// Round the padded length up to a multiple of this.
  std::size_t multiple = 1;
  Overflow overflow = Overflow::error;
  /// The characters that a window shares with the one before.
  std::size_t overlap = 0;
  bool stx = false;
  bool etx = false;

  [[nodiscard]] std::size_t marker_rows() const { return std::size_t{stx} + std::size_t{etx}; }

  /// Returns how many characters fit in a sequence beside its markers.
  [[nodiscard]] std::size_t room() const {
    return max_length == 0 ? SIZE_MAX : max_length - marker_rows();
  }

  /// Throws if the options contradict each other.
  void check() const {
    const auto require = [](bool holds, const char* rule) {
      if (!holds) detail::fail<ConfigError>("in the batch options, {}", rule);
    };
    require(std::max(max_length, multiple) >> 31 == 0, "lengths must be under 2^31");
    require(multiple != 0 && max_length % multiple == 0,
            "multiple must be positive and divide max_length");
    require(max_length != 0 || (!fixed_length && overflow == Overflow::error),
            "a fixed length, truncation and windows need max_length");
    require(max_length == 0 || max_length > marker_rows(),
            "max_length must leave room for a character beside STX and ETX");
    require(overlap == 0 || (overflow == Overflow::windows && overlap < room()),
            "overlap needs windows, and must be less than the characters of one");
    require(padding != Padding::none || (!fixed_length && multiple == 1),
            "a fixed length or a multiple needs padding");
  }

  friend bool operator==(const BatchOptions&, const BatchOptions&) = default;
};

template <class T>
concept TextList = std::ranges::forward_range<const T> && TextLike<std::ranges::range_value_t<T>>;

/// A batch has one sequence for each string, or for each window if long strings are split.
struct Batch {
  /// Where a sequence comes from.
  struct Origin {
    std::size_t string;
    std::size_t first_character;
  };

  std::vector<Id> ids;               ///< The sequences follow each other, with their padding.
  std::vector<std::size_t> lengths;  ///< These count the rows that are not padding.
  std::vector<std::size_t> offsets;  ///< Sequence i and its padding end before `offsets[i + 1]`.
  std::vector<Origin> origins;
  std::size_t width = 0;  ///< The rows of each padded sequence; 0 if not padded.
  BatchOptions options;

  [[nodiscard]] std::size_t size() const { return lengths.size(); }

  /// Returns the first row of sequence i that is not padding.
  [[nodiscard]] std::size_t first_row(std::size_t i) const {
    return options.padding == Padding::left ? offsets[i + 1] - lengths[i] : offsets[i];
  }

  /// Returns the attention mask, which has 0 for each row of padding and 1 for the others.
  [[nodiscard]] std::vector<std::uint8_t> mask() const {
    std::vector<std::uint8_t> flags(ids.size());
    for (std::size_t i = 0; i < size(); ++i)
      std::fill_n(flags.data() + first_row(i), lengths[i], 1);
    return flags;
  }
};

/// Encodes batch after batch, and keeps its memory between them.
class BatchEncoder {
 public:
  explicit BatchEncoder(const Codebook& book, const BatchOptions& options = {},
                        const EncodeOptions& policy = {})
      : alphabet_(book.alphabet()), policy_(policy) {
    options.check();
    batch_.options = options;
  }

  /// The result lasts until the next call. A TextError names the string and the byte offset.
  template <TextList Texts = std::vector<std::string_view>>
  Batch& encode(const Texts& texts) & {
    batch_.lengths.clear();
    batch_.origins.clear();
    sources_.clear();
    std::size_t used = 0;
    std::size_t string = 0;
    try {
      for (const auto& text : texts) {
        used += add(as_text(text), string, used);
        ++string;
      }
    } catch (const TextError& error) {
      throw TextError(error.cause(), error.offset(), string);
    }
    lay_out();
    return batch_;
  }

  template <TextList Texts = std::vector<std::string_view>>
  Batch encode(const Texts& texts) && {
    return std::move(encode(texts));
  }

 private:
  /// Appends a string's ids at `characters_[at]`, records its sequences, and returns the ids kept.
  std::size_t add(std::string_view text, std::size_t string, std::size_t at) {
    const BatchOptions& options = batch_.options;
    const std::size_t room = options.room();
    const std::size_t wanted = options.overflow == Overflow::windows ? SIZE_MAX : room;
    std::size_t count = 0;
    detail::TextReader reader(alphabet_, text, policy_);
    do {
      const std::size_t needed = at + count + detail::block_ids + detail::window_bytes;
      if (characters_.size() < needed) characters_.resize(needed);
      count += reader.read(&characters_[at + count]);
    } while (!reader.done() && count <= wanted);
    if (!reader.done()) count += reader.count();  // What is cut off is checked, but not stored.
    if (count > room && options.overflow == Overflow::error) refuse_length(text, count);
    if (options.overflow == Overflow::truncate) count = std::min(count, room);
    for (std::size_t first = 0;; first += room - options.overlap) {
      batch_.lengths.push_back(std::min(count - first, room) + options.marker_rows());
      batch_.origins.push_back({string, first});
      sources_.push_back(at + first);
      if (count - first <= room) return count;
    }
  }

  [[noreturn]] RUNEBOOK_COLD void refuse_length(std::string_view text, std::size_t count) const {
    throw TextError(fmt::format("the string has {} characters, but max_length leaves room for {}; "
                                "ask for truncation or windows",
                                count, batch_.options.room()),
                    utf8::skip(text, 0, batch_.options.room()));
  }

  void lay_out() {
    const BatchOptions& options = batch_.options;
    const bool padded = options.padding != Padding::none;
    std::size_t width = options.fixed_length ? options.max_length : 0;
    for (const std::size_t length : batch_.lengths) width = std::max(width, length);
    width = padded ? (width + options.multiple - 1) / options.multiple * options.multiple : 0;
    batch_.width = width;
    batch_.offsets.resize(batch_.size() + 1);
    std::size_t rows = batch_.offsets[0] = 0;
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      batch_.offsets[i + 1] = rows += padded ? width : batch_.lengths[i];
    }
    batch_.ids.clear();
    detail::reserve(batch_.ids, rows);
    batch_.ids.resize(rows);  // Zero is PAD.
    for (std::size_t i = 0; i < batch_.size(); ++i) {
      Id* out = batch_.ids.data() + batch_.first_row(i);
      if (options.stx) *out++ = marker::stx;
      out = std::copy_n(&characters_[sources_[i]], batch_.lengths[i] - options.marker_rows(), out);
      if (options.etx) *out = marker::etx;
    }
  }

  Alphabet alphabet_;
  EncodeOptions policy_;
  Batch batch_;
  std::vector<Id> characters_;        ///< This holds the ids of all the strings.
  std::vector<std::size_t> sources_;  ///< Each sequence starts here in `characters_`.
};

template <TextList Texts = std::vector<std::string_view>>
Batch encode_batch(const Codebook& book, const Texts& texts, const BatchOptions& options = {},
                   const EncodeOptions& policy = {}) {
  return BatchEncoder(book, options, policy).encode(texts);
}

/// Decodes rows that are laid out like `batch` to its strings, and joins windows again.
template <Decodable Input>
std::vector<std::string> decode_batch(const Codebook& book, const Input& rows, const Batch& batch,
                                      DecodeOptions options = {}) {
  options.lengths = batch.lengths;
  options.padding = batch.options.padding;
  std::vector<Id> ids = book.decode_ids(rows, options);
  if (ids.size() != batch.ids.size()) {
    detail::fail<SizeError>("there are {} rows, but the batch has {}", ids.size(),
                            batch.ids.size());
  }
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    std::span<const Id> own = std::span(ids).subspan(batch.first_row(i), batch.lengths[i]);
    const auto continues = [&](std::size_t j) {
      return j < batch.size() && batch.origins[j].first_character != 0;
    };
    if (continues(i)) own = own.subspan(std::size_t{batch.options.stx} + batch.options.overlap);
    if (continues(i + 1)) own = own.first(own.size() - std::size_t{batch.options.etx});
    if (!continues(i)) texts.emplace_back();
    detail::append_text(book.alphabet(), own, options, texts.back());
  }
  return texts;
}

/// Returns the byte offset of each row in its string, and -1 for padding. STX has the offset of its
/// sequence's first character, and ETX that of the end of its last.
template <TextList Texts = std::vector<std::string_view>>
std::vector<std::int64_t> byte_offsets(const Batch& batch, const Texts& texts) {
  std::vector<std::int64_t> offsets(batch.ids.size(), -1);
  std::size_t i = 0;
  std::size_t string = 0;
  for (const auto& item : texts) {
    const std::string_view text = as_text(item);
    std::size_t start = 0;
    for (std::size_t before = 0; i < batch.size() && batch.origins[i].string == string; ++i) {
      start = utf8::skip(text, start, batch.origins[i].first_character - before);
      before = batch.origins[i].first_character;
      for (std::size_t row = 0, at = start; row < batch.lengths[i]; ++row) {
        offsets[batch.first_row(i) + row] = static_cast<std::int64_t>(at);
        if (row != 0 || !batch.options.stx) at = utf8::skip(text, at, 1);
      }
    }
    ++string;
  }
  if (i != batch.size())
    detail::fail<SizeError>("the batch has more strings than these {}", string);
  return offsets;
}

}  // namespace runebook
