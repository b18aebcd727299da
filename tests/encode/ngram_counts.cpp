#include <ranges>

#include "runebook/batch.hpp"
#include "runebook/ngrams.hpp"
#include "support/samples.hpp"

namespace ngram_counts {

using namespace runebook;
using support::says;

/// A row's entries in the order in which they are stored.
using Entries = std::vector<std::pair<std::int64_t, double>>;

template <class Sparse>
std::vector<Entries> entries_of(const Sparse& matrix) {
  std::vector<Entries> rows(matrix.rows());
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    for (typename Sparse::InnerIterator entry(matrix, row); entry; ++entry)
      rows[row].emplace_back(entry.col(), entry.value());
  }
  return rows;
}

/// Sums the rows of a sequence from `first` on.
Entries summed(const NgramCode& code, const Source& source, Eigen::Index first = 0) {
  const Matrix<Column> ones = code.indices<Column>(source);
  std::vector<Column> all(ones.data() + first * ones.cols(), ones.data() + ones.size());
  std::sort(all.begin(), all.end());
  Entries entries;
  for (const Column column : all) {
    if (column == code.dimension()) break;
    if (entries.empty() || entries.back().first != column) entries.emplace_back(column, 0);
    ++entries.back().second;
  }
  return entries;
}

TEST_CASE("the counts of a text are the sum of its rows, for any length and thread count") {
  std::vector<std::string> texts;
  for (const std::size_t length : {0, 1, 2, 63, 64, 65, 0, 129, 700, 25'000, 5, 12'000, 3, 0})
    texts.push_back(support::random_text(Alphabet::utf8(4), length, texts.size()));
  texts.emplace_back(40'000, 'a');
  for (const NgramCode& code :
       {NgramCode(), NgramCode("1-gram:1"), NgramCode("2-gram:2097152+8-gram:2097151")}) {
    std::vector<Entries> expected;
    expected.reserve(texts.size());
    for (const std::string& text : texts) expected.push_back(summed(code, text));
    support::on_every_isa([&] { CHECK(entries_of(code.counts(texts)) == expected); });
    CHECK(entries_of(code.counts<double, std::ptrdiff_t>(texts, {.threads = 3})) == expected);
    CHECK(entries_of(code.counts<int>(texts[9])) == std::vector<Entries>{expected[9]});
    const Batch batch = encode_batch(make_codebook(), texts, {.padding = Padding::left});
    CHECK(entries_of(code.counts(batch)) == expected);
    const std::vector ids = {97, 0, 98, 98};
    CHECK(entries_of(code.counts(ids)) == std::vector<Entries>{summed(code, ids)});
  }
  CHECK(NgramCode().counts(std::vector<std::string>()).rows() == 0);
  CHECK(NgramCode().counts({"a", "b"}).cols() == static_cast<int>(NgramCode().dimension()));
}

TEST_CASE("many short texts fill a result that grows, and is reused") {
  const NgramCode code({.n = 2, .rows = 5000, .slices = 1});
  // The first texts are a bad guide to the size of the result, and each is a temporary.
  const auto text_of = [](int i) { return i < 5000 ? std::string() : std::to_string(i * i) + "é"; };
  std::vector<Entries> expected(20'000);
  std::vector<std::string> texts;
  for (int i = 0; i < 20'000; ++i) expected[i] = summed(code, texts.emplace_back(text_of(i)));
  SparseMatrix<float> rows;
  code.counts_into(texts, rows, {.threads = 2});
  CHECK(entries_of(rows) == expected);
#if !defined(__clang__) || __clang_major__ >= 16  // Before that, it cannot compile GCC's views.
  CHECK(entries_of(code.counts(std::views::iota(0, 20'000) | std::views::transform(text_of))) ==
        expected);
#endif
  const float* const memory = rows.valuePtr();
  CHECK_THROWS_WITH(code.counts_into({"a", "b\xFF"}, rows), says("string 1, byte offset 1"));
  CHECK(entries_of(rows) == expected);
  code.counts_into({"ab", ""}, rows);
  CHECK(entries_of(rows) == std::vector<Entries>{summed(code, "ab"), {}});
  CHECK(rows.valuePtr() == memory);
}

TEST_CASE("each word of a sentence gets a row, with the space after it") {
  const NgramCode code({.n = 4});
  std::vector<std::vector<std::string>> sentences = {{}, {"Grüße", "", "aus"}, {}, {"x"}};
  sentences.push_back({"a", std::string(20'000, 'b'), "c"});
  sentences.emplace_back(600, "ab");
  std::vector<Entries> expected;
  for (const std::vector<std::string>& words : sentences) {
    std::string text;
    for (const std::string& word : words) {
      const auto first = static_cast<Eigen::Index>(make_codebook().count(text));
      expected.push_back(summed(code, text += word + ' ', first));
    }
  }
  CHECK(entries_of(code.counts(sentences)) == expected);
  sentences[3].emplace_back("\xFF");
  CHECK_THROWS_WITH(code.counts(sentences), says("string 3, word 1, byte offset 0"));
}

TEST_CASE("an error in a long text has its own offset") {
  CHECK_THROWS_WITH(NgramCode().counts(std::string(30'000, 'a') + '\xFF'),
                    says("byte offset 30000"));
  CHECK(NgramCode().counts("\xFF", {.invalid = Invalid::replace}).sum() == 24);
  CHECK_THROWS_WITH(NgramCode().counts(std::vector{97, -1}), says("row 1: the id -1"));
}

}  // namespace ngram_counts
