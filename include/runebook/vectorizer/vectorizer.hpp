// The vectorizer, which is an n-gram code together with a way to read text and to scale rows.
#pragma once

#include "runebook/tokenizer/tokenizer.hpp"
#include "runebook/vectorizer/options.hpp"

namespace runebook {

/// Immutable, cheap to copy, and safe to share between threads. The calls use up to `threads`
/// threads, or every core for 0, and the result is the same.
class NgramVectorizer {
 public:
  explicit NgramVectorizer(const VectorizerOptions& options = {})
      : saved_{options, std::string(unicode_version())},
        code_(detail::vectorizer_code(options)),
        reader_(detail::vectorizer_reader(options, detail::linked_unicode())) {}

  // Moving copies, so that no vectorizer is ever left empty.
  NgramVectorizer(const NgramVectorizer&) = default;
  NgramVectorizer& operator=(const NgramVectorizer&) = default;

  /// Opens a file that `save` wrote, here or in Python. It warns as `Tokenizer::load` does.
  template <std::invocable<const std::string&> Warn = void (*)(const std::string&)>
  static NgramVectorizer load(const std::filesystem::path& path,
                              Warn warn = detail::print_warning) {
    const std::string text = read_settings_file(path);
    const auto saved = naming_file(path, [&] { return detail::parse_vectorizer(text); });
    if (const auto mismatch = detail::unicode_mismatch("vectorizer", saved.unicode))
      warn(fmt::format("{}: {}", printable_path(path), *mismatch));
    NgramVectorizer vectorizer(saved.options);
    vectorizer.saved_ = saved;
    return vectorizer;
  }

  /// An earlier file is replaced only once the new one is complete.
  void save(const std::filesystem::path& path) const {
    save_file(path, detail::vectorizer_text(saved_));
  }

  [[nodiscard]] VectorizerOptions options() const { return saved_.options; }
  [[nodiscard]] NgramCode code() const { return code_; }

  /// Returns a row of `n_features` columns for each text of a list, or for each word of a list of
  /// sentences, as `NgramCode::counts` does.
  template <std::floating_point Scalar = double, IndexNumber Index = int,
            PlainInput Texts = BracedTexts>
  [[nodiscard]] SparseMatrix<Scalar, Index> transform(const Texts& texts,
                                                      unsigned threads = 1) const {
    return detail::new_counts<Scalar, Index>(counting(threads), detail::CountInput(texts));
  }

  /// Puts the same in `out`, whose memory it reuses. A bad text leaves `out` as it was.
  template <std::floating_point Scalar, IndexNumber Index, PlainInput Texts = BracedTexts>
  void transform_into(const Texts& texts, SparseMatrix<Scalar, Index>& out,
                      unsigned threads = 1) const {
    detail::counts_into(counting(threads), detail::CountInput(texts), out);
  }

 private:
  [[nodiscard]] detail::Counting counting(unsigned threads) const {
    const VectorizerOptions& own = saved_.options;
    return {detail::layout_of(code_), *reader_, threads, own.n_features, own.binary, own.norm};
  }

  detail::SavedVectorizer saved_;
  NgramCode code_;
  std::shared_ptr<const detail::IdReader> reader_;
};

}  // namespace runebook
