// Finds where each row of a batch comes from in the caller's strings.
//
//     const auto [begin, end] = runebook::offset_mapping(batch, texts)[row];
#pragma once

#include "runebook/base/interrupt.hpp"
#include "runebook/batch/layout.hpp"

namespace runebook {

/// The code units from `begin` up to `end` in a row's string, or in its word if the input was split
/// into words. The pieces of a list of parts count as joined. A marker or special token has an
/// empty span beside its text, and padding has -1 for both.
struct Span {
  std::int64_t begin = -1;
  std::int64_t end = -1;

  friend bool operator==(const Span&, const Span&) = default;
};

namespace detail {

/// Calls `visit(span, word, is_utf8)` for the first `count` ids of a string, or a list of words or
/// parts.
template <class Item, class Visit>
void locate_ids(const Batch& batch, const Item& item, std::size_t count, const Visit& visit) {
  std::int64_t last_end = 0;
  std::int64_t origin = 0;  // The code units of the earlier parts.
  const auto locate = [&](TextView text, std::optional<std::size_t> word) {
    if (count != 0 && word > 0U && batch.options.space_between_words) {
      visit(Span{last_end, last_end}, word, text.is_utf8());
      --count;
    }
    if (count == 0) return;
    reader_of(batch)->locate(text, [&](std::size_t begin, std::size_t end) {
      last_end = origin + static_cast<std::int64_t>(end);
      visit(Span{origin + static_cast<std::int64_t>(begin), last_end}, word, text.is_utf8());
      if (count % 4096 == 0) check_interrupt();
      return --count != 0;
    });
  };
  if constexpr (TextLike<Item>) {
    locate(item, std::nullopt);
  } else if constexpr (PartList<Item>) {
    for (const TextPart& part : item) {
      if (part.special && count != 0) {
        visit(Span{origin, origin}, std::optional<std::size_t>(), true);
        --count;
      }
      locate(part.text, std::nullopt);
      origin += static_cast<std::int64_t>(part.text.size());
    }
  } else {
    std::size_t index = 0;
    for (const auto& word : item) locate(word, index++);
  }
  if (count != 0) fail<SizeError>("a text is shorter than the one that the batch was made from");
}

/// Writes the spans of the first or the last text of each sequence, and of the markers around it.
template <BatchInput Texts>
void write_spans(const Batch& batch, const Texts& texts, bool are_last, std::vector<Span>& out) {
  const BatchOptions& options = batch.options;
  const std::size_t rows_after = are_last ? options.rows_after() : options.rows_between();
  const auto characters = [&](std::size_t i) {
    return (are_last ? batch.lengths[i] - batch.lead_rows(i)
                     : batch.origins[i].first_text_rows - options.rows_before()) -
           rows_after;
  };
  const auto skipped = [&](std::size_t i) {
    return are_last ? batch.origins[i].first_character : batch.origins[i].first_text_dropped;
  };
  std::vector<Span> spans;
  std::size_t i = 0;
  std::size_t string = 0;
  for (const auto& item : texts) {
    std::size_t end = i;
    while (end < batch.size() && batch.origins[end].string == string) ++end;
    if (end == i) fail<SizeError>("the batch has only {} strings, but more were given", string);
    spans.clear();
    const std::size_t dropped = skipped(i);
    std::size_t seen = 0;
    locate_ids(batch, item, skipped(end - 1) + characters(end - 1), [&](Span span, auto, bool) {
      if (seen++ >= dropped) spans.push_back(span);
    });
    for (; i < end; ++i) {
      const std::span<const Span> own =
          std::span(spans).subspan(skipped(i) - dropped, characters(i));
      const Span whole = own.empty() ? Span{0, 0} : Span{own.front().begin, own.back().end};
      const bool is_second = are_last && batch.origins[i].first_text_rows != 0;
      Span* row = out.data() + batch.first_row(i) + (is_second ? batch.lead_rows(i) : 0);
      if (!is_second) row = std::fill_n(row, options.rows_before(), Span{whole.begin, whole.begin});
      std::fill_n(std::copy(own.begin(), own.end(), row), rows_after, Span{whole.end, whole.end});
    }
    if (++string % 256 == 0) check_interrupt();
  }
  if (i != batch.size()) fail<SizeError>("the batch has more strings than these {}", string);
}

inline void require_pairs(const Batch& batch, bool pairs) {
  if (batch.size() == 0 || (batch.origins[0].first_text_rows != 0) == pairs) return;
  fail<SizeError>("the batch was made from {}", pairs ? "one list of texts" : "pairs of texts");
}

}  // namespace detail

/// Returns the span of each row, given the same texts that the batch was made from.
template <BatchInput Texts = BracedTexts>
std::vector<Span> offset_mapping(const Batch& batch, const Texts& texts) {
  detail::require_pairs(batch.documents(), false);
  std::vector<Span> spans(batch.ids.size());
  detail::write_spans(batch.documents(), texts, true, spans);
  return spans;
}

template <BatchInput Texts = BracedTexts, BatchInput Pairs = BracedTexts>
std::vector<Span> offset_mapping(const Batch& batch, const Texts& texts, const Pairs& pairs) {
  detail::require_pairs(batch.documents(), true);
  std::vector<Span> spans(batch.ids.size());
  detail::write_spans(batch.documents(), texts, false, spans);
  detail::write_spans(batch.documents(), pairs, true, spans);
  return spans;
}

/// Returns only the `begin` of each row's span.
template <BatchInput Texts = BracedTexts>
std::vector<std::int64_t> byte_offsets(const Batch& batch, const Texts& texts) {
  std::vector<std::int64_t> offsets;
  offsets.reserve(batch.ids.size());
  for (const Span& span : offset_mapping(batch, texts)) offsets.push_back(span.begin);
  return offsets;
}

}  // namespace runebook
