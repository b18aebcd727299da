#pragma once

#include "runebook/io/settings-inl.hpp"
#include "runebook/ngrams/layout-inl.hpp"
#include "runebook/tokenizer/reader.hpp"
#include "runebook/vectorizer/options.hpp"

namespace runebook::detail {

/// A pickled vectorizer holds only its options, so this rule must never change.
RUNEBOOK_API NgramCode vectorizer_code(const VectorizerOptions& options) {
  check_order(options.min_n);
  check_order(options.max_n);
  if (options.min_n > options.max_n)
    fail<ConfigError>("the n-grams cannot run from {} down to {}", options.min_n, options.max_n);
  const std::uint32_t orders = options.max_n - options.min_n + 1;
  if (options.n_features < orders || options.n_features > limits::columns) {
    fail<ConfigError>("n_features must be from {} to {}, not {}", orders, limits::columns,
                      options.n_features);
  }
  std::string line;
  for (unsigned n = options.min_n; n <= options.max_n; ++n) {
    // Each order has many more n-grams than the one before, and gets twice the columns.
    const std::uint32_t share =
        ((options.n_features - orders) << (n - options.min_n)) / ((1U << orders) - 1);
    std::uint32_t modulus = std::min(share + 1, limits::block_width);
    while (!separates_neighbours(modulus, n)) --modulus;
    line += fmt::format("{}{}-gram:{}", line.empty() ? "" : "+", n, modulus);
  }
  return NgramCode(line);
}

/// Strips the ids that another reader gives. It serves no batch, so it need not locate them.
class AccentStripper final : public IdReader {
 public:
  AccentStripper(std::shared_ptr<const IdReader> inner, StripAccents strip,
                 const UnicodeData& unicode)
      : IdReader(Alphabet::utf8(4), {}),
        inner_(std::move(inner)),
        strip_(strip),
        unicode_(unicode) {}

  std::size_t read(const TextView& text, std::vector<Id>& out, std::size_t at,
                   std::size_t wanted) const override {
    const std::size_t count = inner_->read(text, out, at, wanted);
    const std::span<const Id> ids(&out[at], std::min(count, wanted));
    if (std::all_of(ids.begin(), ids.end(), [](Id id) { return id < 0x80; })) return count;
    std::vector<Id> stripped;
    std::u32string parts;
    for (const Id id : ids) {
      if (id < 0x80) {
        stripped.push_back(id);
        continue;
      }
      parts.clear();
      unicode_.decompose(alphabet_.character(id), Normalization::nfkc, parts);
      for (const char32_t c : parts) {
        if (c < 0x80 ||
            (strip_ == StripAccents::unicode && unicode_.properties(c).combining_class == 0))
          stripped.push_back(alphabet_.find(c));
      }
    }
    out.resize(std::max(out.size(), at + stripped.size()));
    std::copy(stripped.begin(), stripped.end(), &out[at]);
    return stripped.size();
  }

  [[nodiscard]] std::size_t boundary(TextView text, std::size_t offset,
                                     std::size_t least) const override {
    return inner_->boundary(text, offset, least);
  }

 private:
  std::shared_ptr<const IdReader> inner_;
  StripAccents strip_;
  UnicodeData unicode_;
};

RUNEBOOK_API std::shared_ptr<const IdReader> vectorizer_reader(const VectorizerOptions& options,
                                                               const UnicodeData& unicode) {
  const Normalization form = options.lowercase ? Normalization::nfkc_casefold : Normalization::nfc;
  auto reader =
      make_reader(Alphabet::utf8(4), {.invalid = options.invalid, .normalization = form}, unicode);
  if (options.strip_accents == StripAccents::none) return reader;
  return std::make_shared<const AccentStripper>(reader, options.strip_accents, unicode);
}

template <class Saved, class Visit>
void for_each_vectorizer_option(Saved& saved, const Visit& visit) {
  visit("min_n", saved.options.min_n);
  visit("max_n", saved.options.max_n);
  visit("n_features", saved.options.n_features);
  visit("lowercase", saved.options.lowercase);
  visit("strip_accents", saved.options.strip_accents);
  visit("invalid", saved.options.invalid);
  visit("binary", saved.options.binary);
  visit("norm", saved.options.norm);
  visit("unicode", saved.unicode);
}

RUNEBOOK_API std::string vectorizer_text(const SavedVectorizer& saved) {
  std::string text = vectorizer_code(saved.options).line() + "\nvectorizer=1\n";
  for_each_vectorizer_option(saved, [&](const char* name, const auto& value) {
    text += fmt::format("{}={}\n", name, setting_text(value));
  });
  return text;
}

RUNEBOOK_API SavedVectorizer parse_vectorizer(std::string_view text) {
  KeyValues items = saved_items(text);
  const std::optional<std::string> format = items.take("vectorizer");
  if (!format) fail<FileError>("this is not a saved vectorizer, which has a line vectorizer=1");
  if (format != "1")
    fail<FileError>("the format is {}, but this release reads format 1", excerpt(*format));
  const std::string line = take_setting(items, "codebook");
  SavedVectorizer saved;
  for_each_vectorizer_option(
      saved, [&](const char* name, auto& value) { read_setting(items, name, value); });
  refuse_other_settings(items);
  if (const std::string own = vectorizer_code(saved.options).line(); own != line)
    fail<FileError>("the options give the code {}, but the first line is {}", own, excerpt(line));
  return saved;
}

}  // namespace runebook::detail
