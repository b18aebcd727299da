// The tokenizer, and the function that normalises a text.
#pragma once

#include "runebook/base/once.hpp"
#include "runebook/batch/stream_encoder.hpp"
#include "runebook/io/save_file.hpp"
#include "runebook/io/settings.hpp"
#include "runebook/tokenizer/reader.hpp"
#include "runebook/tokenizer/unicode.hpp"

namespace runebook {

inline constexpr std::string_view default_tokenizer_line = "wide-4";

struct TokenizerOptions {
  Normalization normalization = Normalization::nfc;
  Invalid invalid = Invalid::error;
  Unknown unknown = Unknown::error;
  BatchOptions batch{};
  /// These get the ids after those of the codebook, which keeps all its rows.
  std::vector<std::string> special_tokens{};
};

namespace detail {

inline std::optional<std::string> unicode_mismatch(std::string_view what, std::string_view saved) {
  if (saved == unicode_version()) return {};
  return fmt::format(
      "the {} was saved under Unicode {}, but utf8proc here follows Unicode {}, so a character "
      "that only one of them has can get other ids",
      what, saved, unicode_version());
}

inline void print_warning(const std::string& message) {
  fmt::print(stderr, "runebook: {}\n", message);
}

}  // namespace detail

/// Immutable, cheap to copy, and safe to share between threads. Every offset, in a result or in an
/// error, counts code units of the caller's original text.
class Tokenizer {
 public:
  Tokenizer() : Tokenizer(default_tokenizer_line) {}

  explicit Tokenizer(const TokenizerOptions& options)
      : Tokenizer(default_tokenizer_line, options) {}

  /// Takes a codebook line or the name of a preset.
  explicit Tokenizer(std::string_view line, const TokenizerOptions& options = {})
      : Tokenizer(make_codebook(line), options) {}

  explicit Tokenizer(const Codebook& book, const TokenizerOptions& options = {})
      : Tokenizer(Settings{with_special_tokens(book, options.special_tokens),
                           {.invalid = options.invalid,
                            .unknown = options.unknown,
                            .normalization = options.normalization},
                           options.batch}) {}

  RUNEBOOK_NOINLINE explicit Tokenizer(const Settings& settings) : settings_(settings) {
    if (settings.unicode.empty()) settings_.unicode = unicode_version();
    reader_ = detail::make_reader(codebook().alphabet(), settings.encode, detail::linked_unicode());
    frame_ = detail::frame_of(settings.batch, *reader_);
  }

  // Moving copies, so that no tokenizer is ever left empty.
  Tokenizer(const Tokenizer&) = default;
  Tokenizer& operator=(const Tokenizer&) = default;

  /// Opens a file from `save`, the tool's OUT.json, or older settings, which have no normalisation.
  /// If there is a `unicode_mismatch`, it passes that to `warn`, which by default prints it.
  template <std::invocable<const std::string&> Warn = void (*)(const std::string&)>
  static Tokenizer load(const std::filesystem::path& path, Warn warn = detail::print_warning) {
    const Tokenizer tokenizer(load_settings(path));
    if (const auto mismatch = tokenizer.unicode_mismatch())
      warn(fmt::format("{}: {}", printable_path(path), *mismatch));
    return tokenizer;
  }

  /// Says so if the settings were saved under another version of Unicode than the linked utf8proc
  /// follows, and they use its data.
  [[nodiscard]] std::optional<std::string> unicode_mismatch() const {
    if (normalization() == Normalization::none && !settings_.batch.whole_graphemes) return {};
    return detail::unicode_mismatch("tokenizer", settings_.unicode);
  }

  /// An earlier file is replaced only once the new one is complete.
  void save(const std::filesystem::path& path) const { save_file(path, to_text(settings_)); }

  [[nodiscard]] const Settings& settings() const& { return settings_; }
  [[nodiscard]] Settings settings() const&& { return settings_; }
  [[nodiscard]] const Codebook& codebook() const& { return settings_.codebook; }
  [[nodiscard]] Codebook codebook() const&& { return settings_.codebook; }
  [[nodiscard]] Normalization normalization() const { return settings_.encode.normalization; }

  /// Returns a batch for a list of strings, of sentences that are split into words, or of
  /// `TextParts`.
  template <BatchInput Texts = BracedTexts>
  [[nodiscard]] Batch encode(const Texts& texts) const {
    return batch_encoder().encode(texts);
  }

  /// Joins each text with the one at the same place in `pairs`.
  template <BatchInput Texts = BracedTexts, BatchInput Pairs = BracedTexts>
  [[nodiscard]] Batch encode(const Texts& texts, const Pairs& pairs) const {
    return batch_encoder().encode(texts, pairs);
  }

  /// One text, or one pair, gives a batch of one.
  template <TextLike... Text>
  requires(sizeof...(Text) == 1 || sizeof...(Text) == 2) [[nodiscard]] Batch
      encode(const Text&... text) const {
    return encode(BracedTexts{TextView(text)}...);
  }

  /// Returns the id of the special token or the marker with this name.
  [[nodiscard]] Id token_id(std::string_view name) const {
    return codebook().alphabet().token_id(name);
  }

  /// Returns the ids of one whole text, without markers or truncation. It uses up to `threads`
  /// threads, or every core for 0, and the result is the same.
  [[nodiscard]] std::vector<Id> ids(TextView text, unsigned threads = 1) const {
    return detail::read_whole(*reader_, text, threads);
  }

  /// Returns the text of ids or rows, as the codebook's `decode` does. That is the normal form of
  /// the text that they came from.
  template <Decodable Input>
  [[nodiscard]] std::string decode(const Input& input, const DecodeOptions& options = {}) const {
    return codebook().decode(input, options);
  }

  /// Returns the strings of a batch, as `decode_batch` does.
  [[nodiscard]] std::vector<std::string> decode(const Batch& batch,
                                                const DecodeOptions& options = {}) const {
    return decode_batch(codebook(), batch.ids, batch, options);
  }

  /// Returns an encoder that does what `encode` does, and keeps its memory between batches.
  [[nodiscard]] BatchEncoder batch_encoder() const { return {reader_, settings_.batch, frame_}; }

  /// Returns an encoder for one text that arrives in chunks, with the markers and the truncation.
  [[nodiscard]] StreamEncoder stream(std::uint64_t origin = 0) const {
    return {reader_, origin, settings_.batch, frame_};
  }

  /// Returns the last offset up to `offset` where a text can be cut into shards, whose ids then
  /// concatenate to those of the whole.
  [[nodiscard]] std::size_t boundary(TextView text, std::size_t offset) const {
    return reader_->boundary(text, offset, 0);
  }

 private:
  Settings settings_;
  std::shared_ptr<const detail::IdReader> reader_;
  std::shared_ptr<const detail::Frame> frame_;
};

/// Returns a text in a normal form, as UTF-8. Ill-formed text is a TextError.
inline std::string normalize(TextView text, Normalization form) {
  static constinit std::atomic<const Codebook*> shared{};  // It outlives every thread.
  const Codebook& all = detail::made_once(shared, [] { return make_codebook(); });
  StreamEncoder stream = Tokenizer(all, {form}).stream();
  std::string normal;
  normal.reserve(text.size());
  constexpr std::size_t step = 16384;
  for (std::size_t at = 0; at < text.size(); at += step)
    all.append_text(stream.feed(text.substr(at, step)), normal);
  all.append_text(stream.finish(), normal);
  return normal;
}

}  // namespace runebook
