// Turns rows into ids, and ids into text.
#pragma once

#include "runebook/base/parallel.hpp"
#include "runebook/decode/decode.hpp"
#include "runebook/decode/row_reader.hpp"
#include "runebook/decode/searcher.hpp"

namespace runebook::detail {

RUNEBOOK_ON_DEMAND RowView read_wrapped_row(RowReader<>& reader, std::size_t row,
                                            bool with_constant) {
  return reader.read_wrapped(row, with_constant);
}

/// Returns the length of a vector that is not all zeros. It divides by the largest value first,
/// since the squares of doubles can overflow.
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

/// Decodes the rows from `first` to `end`, but only those that the caller has marked with a first
/// id of `no_id`: the others are padding. Each gets `k` ids and, unless `scores` is null, `k`
/// scores.
RUNEBOOK_ON_DEMAND void decode_range(const BoundCode& code, const InputRows& input,
                                     const Candidates& candidates, std::size_t first,
                                     std::size_t end, std::size_t k, Id* ids, float* scores) {
  RowReader reader(code, input);
  const bool is_head = reader.metric() == Metric::sum;
  const Similarity similarity(code, reader.metric());
  // A row may be answered after later ones are read, so its scale and constant are kept. For a
  // cosine, the constant is the vector's length.
  std::vector<RowView> views(scores != nullptr ? end - first : 0);
  const auto report = [&](std::size_t row, std::span<const RankedId> best) {
    if (best.empty()) refuse_masked(row);
    for (std::size_t j = 0; j < best.size(); ++j) ids[row * k + j] = best[j].id;
    for (std::size_t j = 0; scores != nullptr && j < k; ++j) {
      const double value = j < best.size() ? best[j].score : impossible;
      const RowView& view = views[row - first];
      scores[row * k + j] = static_cast<float>(is_head ? log_probability(value, view)
                                                       : similarity.cosine(value, view.constant));
    }
  };
  Searcher searcher(code, candidates, similarity, k, report);
  // Text repeats, so this hash table finds an earlier row with equal bytes. Its answer is reused
  // unless it still waits for one, or is PAD, as padding is without being read.
  const bool remembers = k == 1 && scores == nullptr && first < end && !input.bytes(first).empty();
  std::vector<std::size_t> seen(
      remembers ? std::bit_ceil(std::min<std::size_t>(end - first, 16384)) : 0, first);
  for (std::size_t row = first; row < end; ++row) {
    if (row % 64 == 63) check_interrupt();
    if (ids[row * k] != no_id) continue;
    if (!seen.empty()) {
      const std::string_view bytes = input.bytes(row);
      std::size_t& earlier = seen[hash_bytes(bytes) & (seen.size() - 1)];
      if (ids[earlier] != no_id && ids[earlier] != marker::pad && input.bytes(earlier) == bytes) {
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

RUNEBOOK_API void for_each_string(std::size_t rows, const DecodeOptions& options,
                                  FunctionRef<void(std::size_t, std::size_t)> visit) {
  const std::span<const std::size_t> lengths = options.lengths;
  if (lengths.empty()) return visit(std::size_t{0}, rows);
  const bool padded = options.padding != Padding::none;
  if (padded && rows % lengths.size() != 0) {
    fail<SizeError>("{} rows do not divide among {} padded strings", rows, lengths.size());
  }
  std::size_t first = 0;
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const std::size_t room = padded ? rows / lengths.size() : rows - first;
    if (lengths[i] > room) {
      fail<SizeError>("string {} has the length {}, but only {} rows", i, lengths[i], room);
    }
    visit(options.padding == Padding::left ? first + room - lengths[i] : first, lengths[i]);
    first += padded ? room : lengths[i];
  }
  if (first != rows)
    fail<SizeError>("the lengths add up to {}, but there are {} rows", first, rows);
}

RUNEBOOK_API void cut_at_etx(Id* ids, float* scores, std::size_t rows, std::size_t k,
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

RUNEBOOK_ON_DEMAND void decode_rows(const BoundCode& code, const InputRows& input,
                                    const DecodeOptions& options, std::size_t k, Id* ids,
                                    float* scores) {
  constexpr std::size_t least_rows_per_thread = 2048;
  const Candidates candidates(code, options.allowed);
  const std::size_t rows = input.rows;
  for_each_string(rows, options, [&](std::size_t first, std::size_t length) {
    for (std::size_t row = first; row < first + length; ++row) ids[row * k] = no_id;
  });
  const std::size_t pieces = piece_count(options.threads, rows, least_rows_per_thread);
  for_each_piece(pieces, [&](std::size_t piece) {
    decode_range(code, input, candidates, rows * piece / pieces, rows * (piece + 1) / pieces, k,
                 ids, scores);
  });
  cut_at_etx(ids, scores, rows, k, options);
}

RUNEBOOK_ON_DEMAND std::vector<Id> decode_ids(const BoundCode& code, const std::vector<Id>& ids,
                                              const DecodeOptions& options) {
  return checked_ids(
      code.alphabet(), ids.size(), [all = ids.data()](std::size_t row) { return all[row]; },
      options);
}

RUNEBOOK_API std::size_t limit_top_k(const BoundCode& code, std::size_t k,
                                     const DecodeOptions& options) {
  if (k == 0) fail<ConfigError>("k must be at least 1");
  return std::min(k, Candidates(code, options.allowed).size());
}

inline constexpr std::size_t text_group = 32;

/// Writes the UTF-8 of whole groups of ids at `text`, and moves `text` on. It stops before the
/// first group with a marker or a special token, or at once on a big-endian machine, and returns
/// the number of ids that it wrote. It may touch three bytes past the new `text`.
inline std::size_t spell_groups(const Alphabet& alphabet, std::span<const Id> ids, char*& text) {
  std::size_t done = 0;
  simd::vectorised([&]() RUNEBOOK_INLINE {
    char* out = text;
    std::size_t first = 0;
    for (std::array<Id, text_group> values; first + text_group <= ids.size(); first += text_group) {
      std::memcpy(values.data(), &ids[first], sizeof values);
      Id markers_seen = 0;
      const Id last_character = alphabet.first_special() - 1;
      for (const Id id : values) markers_seen |= marker_flag(id) | (last_character - id) >> 31;
      if (markers_seen != 0 || std::endian::native != std::endian::little) break;
      alphabet.characters(values);  // This replaces each id by its character.
      Id bits = 0;
      for (const Id c : values) bits |= c;
      if (bits < 0x80) {
        for (const Id c : values) *out++ = static_cast<char>(c);
        continue;
      }
      std::array<std::uint32_t, text_group> lengths;
      for (std::size_t i = 0; i < text_group; ++i) {
        lengths[i] = utf8::length(values[i]);
        values[i] = utf8::encode_word(values[i]);
      }
      RUNEBOOK_UNROLL
      for (std::size_t i = 0; i < text_group; out += lengths[i++])
        std::memcpy(out, &values[i], sizeof values[i]);
    }
    text = out;
    done = first;
  });
  return done;
}

RUNEBOOK_API void append_text(const Alphabet& alphabet, std::span<const Id> ids,
                              const DecodeOptions& options, std::string& text) {
  const auto etx = options.stop_at_etx ? std::find(ids.begin(), ids.end(), marker::etx) : ids.end();
  if (etx != ids.end()) ids = {ids.begin(), etx + 1};
  constexpr std::size_t run = 512;
  std::array<char, (run + 1) * sizeof(utf8::Bytes::values)> buffer;
  for (std::size_t first = 0; first < ids.size(); first += run) {
    char* out = buffer.data();
    const std::span<const Id> some = ids.subspan(first, std::min(run, ids.size() - first));
    for (std::size_t done = 0; done < some.size();) {
      done += spell_groups(alphabet, some.subspan(done), out);
      for (const std::size_t end = std::min(done + text_group, some.size()); done < end; ++done) {
        const Id id = some[done];
        if (!alphabet.is_token(id)) [[likely]] {
          const utf8::Bytes bytes = utf8::encode(alphabet.character(id));
          std::memcpy(out, bytes.values.data(), bytes.values.size());
          out += bytes.length;
        } else if (options.show_markers) {
          text.append(buffer.data(), static_cast<std::size_t>(out - buffer.data()));
          out = buffer.data();
          // The brackets are ◁ and ▷.
          text.append("\xE2\x97\x81").append(alphabet.token_name(id)).append("\xE2\x96\xB7");
        } else if (id == marker::unk) {
          out = std::copy_n("\xEF\xBF\xBD", 3, out);  // This is U+FFFD.
        }
      }
    }
    text.append(buffer.data(), static_cast<std::size_t>(out - buffer.data()));
  }
}

RUNEBOOK_API std::vector<std::string> texts_of(const Alphabet& alphabet, std::span<const Id> ids,
                                               const DecodeOptions& options) {
  std::vector<std::string> texts;
  if (ids.empty() && options.lengths.empty()) return texts;  // This is a batch of no strings.
  for_each_string(ids.size(), options, [&](std::size_t first, std::size_t length) {
    append_text(alphabet, ids.subspan(first, length), options, texts.emplace_back());
  });
  return texts;
}

RUNEBOOK_API std::string text_of(const Alphabet& alphabet, std::span<const Id> ids,
                                 const DecodeOptions& options) {
  std::string text;
  text.reserve(ids.size());
  for_each_string(ids.size(), options, [&](std::size_t first, std::size_t length) {
    append_text(alphabet, ids.subspan(first, length), options, text);
  });
  return text;
}

}  // namespace runebook::detail
