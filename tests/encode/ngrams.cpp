#include "runebook/ngrams.hpp"

#include "runebook/batch.hpp"
#include "runebook/stream_encoder.hpp"
#include "support/samples.hpp"

namespace ngram_tests {

using namespace runebook;
using support::says;

/// The definition in docs/codes.md, by Horner's rule.
Matrix<std::int64_t> defined_rows(const NgramCode& code, std::span<const Id> ids) {
  Matrix<std::int64_t> rows(ids.size(), code.max_weight());
  std::int64_t* out = rows.data();
  for (std::size_t t = 0; t < ids.size(); ++t) {
    std::int64_t offset = 0;
    std::size_t reach = 0;
    while (reach < std::min<std::size_t>(t, limits::ngram) && ids[t - reach - 1] != marker::eot)
      ++reach;
    for (const NgramOrder& order : code.orders()) {
      for (const std::int64_t modulus : order.moduli) {
        std::int64_t rest = 0;
        for (std::size_t j = order.n; j-- != 0;)
          rest = ((rest << 21) + (j <= reach ? ids[t - j] : 0)) % modulus;
        *out++ = ids[t] == marker::pad ? code.dimension() : offset + rest;
        offset += modulus;
      }
    }
  }
  return rows;
}

Matrix<std::int64_t> indices_in(const SparseMatrix<float>& sparse, const NgramCode& code) {
  Matrix<std::int64_t> rows(sparse.rows(), code.max_weight());
  rows.setConstant(code.dimension());
  for (Eigen::Index row = 0; row < sparse.rows(); ++row) {
    Eigen::Index one = 0;
    for (SparseMatrix<float>::InnerIterator entry(sparse, row); entry; ++entry)
      rows(row, one++) = entry.value() == 1 ? entry.col() : -1;
  }
  return rows;
}

std::vector<Id> random_ids(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  std::vector<Id> ids(count);
  constexpr std::array<Id, 4> ends = {6, 128, 65536, 1112071 + limits::special_tokens};
  for (Id& id : ids) {
    const Id end = ends[random.below(ends.size())];
    id = random.below(8) == 0 ? end - 1 : static_cast<Id>(random.below(end));
  }
  return ids;
}

const std::array lines = {"1-gram:1", "2-gram:2,3,5+4-gram:2097152", "8-gram:2097151,2097143",
                          "1-gram:7,9,11,13,17+2-gram:19,23,25,29+3-gram:31"};

TEST_CASE("the rows of an n-gram code follow the definition") {
  std::vector<NgramCode> codes = {NgramCode(), NgramCode({.n = 8, .rows = 4096, .slices = 16})};
  for (const char* line : lines) codes.emplace_back(line);
  support::on_every_isa([&] {
    for (const NgramCode& code : codes) {
      for (const std::size_t count : {0, 1, 2, 63, 64, 65, 700}) {
        INFO(code.line() << ", " << count << " ids");
        const std::vector<Id> ids = random_ids(count, count);
        const Matrix<std::int64_t> expected = defined_rows(code, ids);
        CHECK(code.indices<std::int64_t>(ids) == expected);
        CHECK(code.indices(ids).cast<std::int64_t>() == expected);
        CHECK(indices_in(code.sparse(ids), code) == expected);
      }
    }
  });
}

TEST_CASE("the bits of an n-gram line never change") {
  // The FNV-1a hash of the columns, each taken as one number. It was computed with Python's
  // integers.
  const NgramCode code("1-gram:1009,1013+2-gram:2003,2011+3-gram:4001,4003,4007");
  std::uint64_t hash = 0xCBF29CE484222325;
  const Matrix<Column> rows = code.indices<Column>(IdRange{0, 1112071});
  for (const Column column : rows.reshaped<Eigen::RowMajor>())
    hash = (hash ^ column) * 0x100000001B3;
  CHECK(hash == 0xCD38AA6C2C7D13DE);
  CHECK(NgramCode("2-gram:1009").indices("ab") == Matrix<std::int32_t>{{97}, {361}});
}

TEST_CASE("an n-gram row depends on neither its batch, its padding nor its chunk") {
  const NgramCode code({.n = 4});
  const Codebook book = make_codebook();
  std::vector<std::string> texts;
  for (const std::size_t length : {70, 0, 1, 70, 2, 3, 0, 61, 70})
    texts.push_back(support::random_text(book.alphabet(), length, texts.size()));
  for (const Padding padding : {Padding::right, Padding::left, Padding::none}) {
    const Batch batch = encode_batch(book, texts, {.padding = padding});
    Matrix<std::int64_t> expected(batch.ids.size(), code.max_weight());
    expected.setConstant(code.dimension());
    for (std::size_t i = 0; i < texts.size(); ++i)
      expected.middleRows(batch.first_row(i), batch.lengths[i]) =
          defined_rows(code, book.ids(texts[i]));
    CHECK(code.indices<std::int64_t>(batch) == expected);
    CHECK(indices_in(code.sparse(batch), code) == expected);
  }
  CHECK(code.indices(Batch()).rows() == 0);

  const Matrix<std::int64_t> whole = code.indices<std::int64_t>(texts[0]);
  for (const std::size_t step : {1, 2, 5, 90}) {
    StreamEncoder stream(book);
    NgramHistory history;
    Eigen::Index row = 0;
    for (std::size_t at = 0; at < texts[0].size(); at += step) {
      CHECK_THROWS_AS(code.indices(history, "a\xFF"), TextError);
      const std::span<const Id> ids = stream.feed(std::string_view(texts[0]).substr(at, step));
      const Matrix<std::int64_t> rows = at % 2 == 0 ? code.indices<std::int64_t>(history, ids)
                                                    : indices_in(code.sparse(history, ids), code);
      CHECK(rows == whole.middleRows(row, rows.rows()));
      row += rows.rows();
    }
    CHECK(row == whole.rows());
  }
}

TEST_CASE("threads do not change the rows of an n-gram code") {
  const NgramCode code;
  const std::vector<Id> ids = random_ids(70'001, 1);
  const Matrix<std::int64_t> expected = code.indices<std::int64_t>(ids);
  CHECK(code.indices<std::int64_t>(ids, {.threads = 3}) == expected);
  CHECK(indices_in(code.sparse(ids, {.threads = 3}), code) == expected);
}

TEST_CASE("a planned n-gram code keeps to its rows, and says if it tells n-grams apart") {
  for (unsigned n = 1; n <= limits::ngram; ++n) {
    for (const std::uint32_t rows : {1000, 8192, 500'000}) {
      const NgramCode code({n, rows});
      INFO(code.line());
      CHECK(code.max_weight() == 8 * n);
      CHECK(code.dimension() <= 8 * rows);
      CHECK(code.dimension() > 7 * rows);
      CHECK(NgramCode(code.line()).orders() == code.orders());
    }
  }
  CHECK(NgramCode().tells_all_apart());
  CHECK(NgramCode("1-gram:2097152").tells_all_apart());
  CHECK(!NgramCode("1-gram:2097151").tells_all_apart());
  CHECK(NgramCode("2-gram:2097151,2,1048577").tells_all_apart());
  CHECK(!NgramCode("2-gram:2097151,2097152").tells_all_apart());
  CHECK(NgramCode("\xEF\xBB\xBF"
                  "01-gram:03,5\r\n")
            .line() == "1-gram:3,5");
}

TEST_CASE("no modulus of the default code confuses bigrams of nearby letters") {
  const NgramCode code;
  std::set<std::int32_t> columns;
  for (Id first = 'a'; first < 'm'; ++first) {
    for (Id second = 'a'; second < 'm'; ++second) {
      const Matrix<std::int32_t> rows = code.indices(std::array{first, second});
      columns.insert(&rows(1, 8), &rows(1, 16));
    }
  }
  CHECK(columns.size() == 12 * 12 * 8);
}

TEST_CASE("a bad n-gram code or input is refused with its cause") {
  CHECK_THROWS_WITH(NgramCode(""), says("expected a part such as 2-gram"));
  CHECK_THROWS_WITH(NgramCode("1-gram:3+coprime:5"), says("at offset 9"));
  CHECK_THROWS_WITH(NgramCode("1-gram:"), says("expected a decimal number at offset 7"));
  CHECK_THROWS_WITH(NgramCode("0-gram:3"), says("1 to 8 characters, not 0"));
  CHECK_THROWS_WITH(NgramCode("9-gram:3"), says("past the limit of 8"));
  CHECK_THROWS_WITH(NgramCode("1-gram:0"), says("the parameter 0"));
  CHECK_THROWS_WITH(NgramCode("1-gram:6,9"), says("6 and 9 are not co-prime"));
  CHECK_THROWS_WITH(NgramCode("2-gram:3+2-gram:5"), says("2 follows 2"));
  CHECK_THROWS_WITH(NgramCode("1-gram:2097152,2097151+2-gram:3"), says("wider than the limit"));
  CHECK_THROWS_WITH(NgramCode({.n = 3, .rows = 4}), says("4 rows are too few"));
  CHECK_THROWS_WITH(NgramCode({.n = 3, .rows = 1U << 30}), says("wider than the limit"));
  CHECK_THROWS_WITH(NgramCode({.n = 3, .slices = 0}), says("slices must be"));
  CHECK_THROWS_WITH(NgramCode().indices(std::vector{97, -1}), says("row 1: the id -1"));
  CHECK_THROWS_WITH(NgramCode().sparse("ab\xFF"), says("byte offset 2"));
  Batch batch = encode_batch(make_codebook(), {"ab", "cd"});
  batch.ids.pop_back();
  CHECK_THROWS_AS(NgramCode().indices(batch), SizeError);
}

}  // namespace ngram_tests
