#include "runebook/vectorizer.hpp"

#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace vectorizer {

using namespace runebook;
using support::says;

bool same(const SparseMatrix<double>& a, const SparseMatrix<double>& b) {
  return a.nonZeros() == b.nonZeros() && (a - b).norm() == 0;
}

TEST_CASE("the code of a vectorizer never changes") {
  CHECK(NgramVectorizer().code().line() == "1-gram:1048576");
  CHECK(NgramVectorizer({1, 4}).code().line() ==
        "1-gram:69905+2-gram:139801+3-gram:279607+4-gram:559223");
  CHECK(NgramVectorizer({3, 5, 100}).code().line() == "3-gram:11+4-gram:25+5-gram:53");
  CHECK(NgramVectorizer({1, 8, 8}).code().dimension() == 8);
  CHECK(NgramVectorizer({1, 1, 1 << 22}).transform({"a"}).cols() == 1 << 22);
  CHECK_THROWS_WITH(NgramVectorizer({2, 1}), says("from 2 down to 1"));
  CHECK_THROWS_WITH(NgramVectorizer({1, 4, 3}), says("n_features must be from 4 to 4194304"));
}

TEST_CASE("a vectorizer normalises the text and the rows") {
  const auto row = [](const VectorizerOptions& options, std::string_view text) {
    return NgramVectorizer(options).transform({text});
  };
  CHECK(row({}, "aAab").coeff(0, 'a') == Approx(3 / std::sqrt(10)));
  CHECK(row({.norm = Norm::l1}, "aAab").coeff(0, 'a') == 0.75);
  CHECK(row({.lowercase = false, .norm = Norm::none}, "aAab").coeff(0, 'a') == 2);
  CHECK(row({.binary = true, .norm = Norm::l1}, "aAab").coeff(0, 'a') == 0.5);
  CHECK(row({}, "").nonZeros() == 0);
  CHECK(same(row({1, 3}, "GRU\u0308SSE"), row({1, 3}, "Grüße")));
  CHECK(same(row({.max_n = 3, .strip_accents = StripAccents::unicode}, "Éй世\U0001F600"),
             row({1, 3}, "eи世\U0001F600")));
  CHECK(same(row({.max_n = 3, .strip_accents = StripAccents::ascii}, "Éй世x"), row({1, 3}, "ex")));

  // The pieces of a long text must not part a letter from its accent.
  std::string decomposed = "x";
  std::string composed = "x";
  for (int i = 0; i < 100'000; ++i) {
    decomposed += "E\u0301";
    composed += "é";
  }
  CHECK(same(row({1, 4}, decomposed), row({1, 4}, composed)));
}

TEST_CASE("a saved vectorizer gives the same rows, and a damaged one is refused") {
  const support::ScratchFolder folder;
  const std::filesystem::path path = folder / "v.runebook";
  const std::string saved =
      "2-gram:5+3-gram:7\nvectorizer=1\nmin_n=2\nmax_n=3\nn_features=16\nlowercase=false\n"
      "strip_accents=ascii\ninvalid=replace\nbinary=true\nnorm=l1\nunicode=" +
      std::string(unicode_version()) + '\n';
  const NgramVectorizer made(
      {2, 3, 16, false, StripAccents::ascii, Invalid::replace, true, Norm::l1});
  made.save(path);
  CHECK(read_settings_file(path) == saved);
  SparseMatrix<double> rows;
  NgramVectorizer::load(path).transform_into({"Éé\xFF", "abc"}, rows);
  CHECK(same(rows, made.transform({"Éé\xFF", "abc"})));

  std::string warning;
  const auto load = [&](const std::string& from, const std::string& to) {
    save_file(path, std::string(saved).replace(saved.find(from), from.size(), to));
    return NgramVectorizer::load(path, [&](const std::string& message) { warning = message; });
  };
  CHECK(load("\nmin_n", "\r\n\r\n# A comment.\r\nmin_n").options().min_n == 2);
  load("unicode=", "unicode=0.");
  CHECK(warning.find("saved under Unicode 0.") != std::string::npos);
  CHECK_THROWS_WITH(load("n_features=16", "n_features=61"),
                    says("v.runebook: the options give the code"));
  CHECK_THROWS_WITH(load("norm=l1\n", ""), says("the setting 'norm' is missing"));
  CHECK_THROWS_WITH(load("vectorizer=1", "vectorizer=2"), says("this release reads format 1"));
  Tokenizer().save(path);
  CHECK_THROWS_WITH(NgramVectorizer::load(path), says("not a saved vectorizer"));
}

}  // namespace vectorizer
