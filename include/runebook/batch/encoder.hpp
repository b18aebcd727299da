// Lays strings, pairs, and lists of words or parts out as a batch.
//
//     runebook::BatchEncoder encoder(book, {.stx = true, .etx = true});
//     for (const auto& texts : batches) consume(encoder.encode(texts));
#pragma once

#include "runebook/batch/cutter.hpp"
#include "runebook/batch/frame.hpp"
#include "runebook/batch/offsets.hpp"
#include "runebook/codebook/codebook.hpp"

namespace runebook {

/// Encodes batch after batch, and keeps its memory between them. A result lasts until the next
/// call. A TextError names the string and the offset in it.
class BatchEncoder {
 public:
  explicit BatchEncoder(const Codebook& book, const BatchOptions& options = {},
                        const EncodeOptions& text_options = {})
      : BatchEncoder(detail::exact_reader(book.alphabet(), text_options), options) {}

  template <BatchInput Texts = BracedTexts>
  Batch& encode(const Texts& texts) & {
    start(texts, SentenceList<Texts>);
    const std::size_t room = options_.room();
    const std::size_t wanted = cutter().needs(room);
    for (const auto& text : texts) {
      Stored stored = read(text, wanted);
      if (stored.count > room && options_.overflow == Overflow::error) {
        refuse(text, room,
               fmt::format("the string has {} characters, but max_length leaves room for {}; ask "
                           "for truncation or windows",
                           stored.count, room));
      }
      add_sequences(nullptr, stored, room);
    }
    return lay_out();
  }

  /// Joins each text with the one at the same place in `pairs`.
  template <BatchInput Texts = BracedTexts, BatchInput Pairs = BracedTexts>
  Batch& encode(const Texts& texts, const Pairs& pairs) & {
    if (count_of(texts) != count_of(pairs)) {
      detail::fail<SizeError>("there are {} first texts, but {} second ones", count_of(texts),
                              count_of(pairs));
    }
    if (const std::size_t least =
            options_.rows_between() + 1 + std::max<std::size_t>(options_.overlap, 1);
        options_.room() < least) {
      detail::fail<ConfigError>("a pair with these options needs a max_length of at least {}",
                                least + options_.marker_rows());
    }
    constexpr bool has_words = SentenceList<Texts> || SentenceList<Pairs>;
    constexpr bool has_parts = !PlainInput<Texts> || !PlainInput<Pairs>;
    static_assert(!(has_words && has_parts), "a pair cannot have both words and parts");
    start(texts, has_words);
    auto second = std::ranges::begin(pairs);
    for (const auto& first : texts) add_pair(first, *second++);
    return lay_out();
  }

  template <BatchInput Texts = BracedTexts>
  Batch encode(const Texts& texts) && {
    return std::move(encode(texts));
  }

  template <BatchInput Texts = BracedTexts, BatchInput Pairs = BracedTexts>
  Batch encode(const Texts& texts, const Pairs& pairs) && {
    return std::move(encode(texts, pairs));
  }

 private:
  friend class Tokenizer;

  BatchEncoder(std::shared_ptr<const detail::IdReader> reader, const BatchOptions& options,
               const std::shared_ptr<const detail::Frame>& frame = nullptr)
      : reader_(std::move(reader)),
        options_(options),
        frame_(frame ? frame : detail::frame_of(options, *reader_)) {}

  /// A text has `count` ids. Those that can be used are `held` in `characters_` from `at` on, and
  /// the first `dropped` come before those.
  struct Stored {
    std::size_t at;
    std::size_t count = 0;
    std::size_t held = 0;
    std::size_t dropped = 0;
  };

  [[nodiscard]] detail::Cutter cutter() const { return {*reader_, options_}; }

  /// The texts of a sequence start at these places in `characters_`.
  struct Sources {
    std::size_t first;
    std::size_t last;
  };

  template <class Texts>
  static std::ptrdiff_t count_of(const Texts& texts) {
    if constexpr (std::ranges::sized_range<const Texts>)
      return static_cast<std::ptrdiff_t>(std::ranges::size(texts));
    std::ptrdiff_t count = 0;
    for ([[maybe_unused]] const auto& text : texts) ++count;
    return count;
  }

  template <class Texts>
  void start(const Texts& texts, bool has_words) {
    if (has_words && options_.packs())
      detail::fail<ConfigError>("packing would mix the word ids of sentences; use split_words");
    batch_.options = options_;
    if (batch_.reader_ != reader_) batch_.reader_ = reader_;
    batch_.lengths.clear();
    batch_.origins.clear();
    sources_.clear();
    batch_.lengths.reserve(count_of(texts));
    batch_.origins.reserve(batch_.lengths.capacity());
    words_.clear();
    has_words_ = has_words;
    placed_.clear();
    in_second_ = false;
    used_ = string_ = 0;
  }

  [[nodiscard]] TextPlace within_input(TextPlace place, std::optional<std::size_t> word) const {
    place.string = string_;
    place.in_second_text = in_second_;
    place.word = word;
    return place;
  }

  /// Stores up to `wanted` ids of a string, or a list of words or parts, and checks and counts them
  /// all.
  template <class Item>
  Stored read(const Item& item, std::size_t wanted) {
    Stored stored{used_};
    if constexpr (TextLike<Item>) {
      add(item, no_word, wanted, stored);
    } else if constexpr (PartList<Item>) {
      std::size_t origin = 0;
      for (const TextPart& part : item) {
        part.special ? place(*part.special, wanted, stored)
                     : add(part.text, no_word, wanted, stored, origin);
        origin += part.text.size();
      }
    } else {
      std::int32_t index = 0;
      for (const auto& word : item) {
        if (index != 0 && options_.space_between_words) add(" ", no_word, wanted, stored);
        add(word, index++, wanted, stored);
      }
    }
    // The ids stay until the batch is laid out, so a finished text keeps few that it will not use.
    if (keeps_end_) forget_start(wanted, 32, stored);
    return stored;
  }

  /// Throws an error that points at the id with this index.
  template <class Item>
  [[noreturn]] RUNEBOOK_COLD void refuse(const Item& item, std::size_t index,
                                         const std::string& cause) const {
    TextPlace place;
    detail::locate_ids(batch_, item, index + 1, [&](Span span, auto word, bool is_utf8) {
      const bool is_space = word && span.begin == span.end;
      place = within_input({static_cast<std::uint64_t>(is_space ? 0 : span.begin), is_utf8}, word);
    });
    throw TextError(cause, place);
  }

  template <class First, class Second>
  void add_pair(const First& first_text, const Second& second_text) {
    const std::size_t room = options_.room() - options_.rows_between();
    const bool has_windows = options_.overflow == Overflow::windows;
    in_second_ = false;
    const std::size_t wanted = cutter().needs(options_.room());
    Stored first = read(first_text, has_windows ? room : wanted);
    in_second_ = true;
    Stored second = read(second_text, wanted);
    if (first.count + second.count <= room) return add_sequences(&first, second, second.count);

    const auto too_long = [&](std::string_view advice) {
      return fmt::format(
          "the texts have {} and {} characters, but max_length leaves room for {} in all; {}",
          first.count, second.count, room, advice);
    };
    if (options_.overflow == Overflow::error) {
      const std::string cause = too_long("ask for truncation or windows");
      in_second_ = first.count <= room;
      in_second_ ? refuse(second_text, room - first.count, cause) : refuse(first_text, room, cause);
    }
    if (!has_windows && options_.truncation == Truncation::longest_first) {
      // If both must be cut, each gets half of the room. Of an odd number of rows, the longer text
      // keeps one more, or the second text if they were equally long.
      const std::size_t half = first.count > second.count ? room - room / 2 : room / 2;
      truncate(first, std::max(half, room - std::min(second.count, room)));
    } else if (const std::size_t least = std::min(second.count, options_.overlap + 1);
               first.count + least > room) {
      in_second_ = false;
      refuse(first_text, room - least,
             too_long("the first text is never cut, so it must leave room for the second"));
    }
    add_sequences(&first, second, room - first.held);
  }

  /// Reads one string, word or piece on to the end of `stored`. A piece starts at `origin`.
  RUNEBOOK_API void add(const TextView& text, std::int32_t word, std::size_t wanted, Stored& stored,
                        std::size_t origin = 0);
  RUNEBOOK_API void place(std::string_view name, std::size_t wanted, Stored& stored);
  /// Does what `add` does, a piece at a time, and forgets the ids that truncation is sure to drop.
  RUNEBOOK_NOINLINE RUNEBOOK_API void add_keeping_end(const TextView& text, std::int32_t word,
                                                      std::size_t wanted, Stored& stored);
  /// Forgets the ids that `Cutter::needless` names.
  RUNEBOOK_API void forget_start(std::size_t wanted, std::size_t least, Stored& stored);
  /// Leaves only the ids that truncation keeps, which are at most `room`.
  RUNEBOOK_API void truncate(Stored& stored, std::size_t room) const;
  /// Records the sequences of the next string or pair. Each takes up to `room` ids of `last`.
  RUNEBOOK_API void add_sequences(const Stored* first, Stored& last, std::size_t room);
  RUNEBOOK_API Batch& lay_out();
  RUNEBOOK_API void locate_placed();
  RUNEBOOK_API void pack();
  /// Copies a value for each character into the sequences, and `marker(id)` for each id of the
  /// frame.
  template <class T, class Marker>
  void fill(const std::vector<T>& values, const Marker& marker, std::vector<T>& rows) const;

  std::shared_ptr<const detail::IdReader> reader_;
  BatchOptions options_;
  std::shared_ptr<const detail::Frame> frame_;
  std::size_t rows_before_ = options_.rows_before();
  std::size_t rows_after_ = options_.rows_after();
  bool keeps_end_ = cutter().keeps_end();
  Batch batch_;
  std::vector<Id> characters_;       ///< The first `used_` of these are the ids of all the texts.
  std::vector<std::int32_t> words_;  ///< With words, this has the word of each of those ids.
  std::vector<std::size_t>
      placed_;                    ///< The indices of those ids that are special tokens, ascending.
  std::vector<Sources> sources_;  ///< There is one for each sequence.
  std::size_t used_ = 0;
  bool has_words_ = false;
  std::size_t string_ = 0;  ///< The string with this index is being read.
  bool in_second_ = false;
};

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/batch/encoder-inl.hpp"
#endif
