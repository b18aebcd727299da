#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "support/generators.hpp"
#include "support/samples.hpp"

namespace outputs {

using namespace runebook;
using support::says;

/// Each row straight from the generators, past the cache and the writers.
Matrix<std::uint8_t> expected_rows(const Codebook& book, const std::vector<Id>& ids) {
  Matrix<std::uint8_t> rows = Matrix<std::uint8_t>::Zero(std::ssize(ids), book.dimension());
  std::vector<Column> record(detail::code_of(book).index_row_size());
  for (Eigen::Index i = 0; i < rows.rows(); ++i) {
    detail::code_of(book).write({&ids[i], 1}, record.data());
    for (const Column one : detail::IndexRow(record.data())) rows(i, one) = 1;
  }
  return rows;
}

void check_outputs(const Codebook& book, const Source& source) {
  const Matrix<std::uint8_t> expected = expected_rows(book, book.ids(source));
  const Eigen::Index rows = expected.rows();
  Matrix<std::uint8_t> bits = Matrix<std::uint8_t>::Zero(rows, (book.dimension() + 7) / 8);
  Matrix<int> indices =
      Matrix<int>::Constant(rows, book.max_weight(), static_cast<int>(book.dimension()));
  for (Eigen::Index i = 0; i < rows; ++i) {
    for (int c = 0, n = 0; c < expected.cols(); ++c) {
      if (expected(i, c) == 0) continue;
      bits(i, c / 8) |= static_cast<std::uint8_t>(1 << c % 8);
      indices(i, n++) = c;
    }
  }
  const Matrix<float> floats = expected.cast<float>();
  support::on_every_isa([&] {
    CHECK((book.dense<std::uint8_t>(source) == expected));
    CHECK((book.dense<float>(source) == floats));
    CHECK((book.bits(source) == bits));
    CHECK((book.indices(source) == indices));
    CHECK((book.indices<std::int64_t>(source) == indices.cast<std::int64_t>()));
    const SparseMatrix<float> sparse = book.sparse(source);
    CHECK((sparse.isCompressed() && sparse.nonZeros() == expected.cast<int>().sum()));
    CHECK((Matrix<float>(sparse) == floats));
  });
}

TEST_CASE("all outputs agree, for text, ids and ranges") {
  std::vector<Codebook> books = {{Alphabet::utf8(2), support::Digits{}}};
  for (const char* line : {"segment-1", "segment-4", "choose-4", "coprime-4", "rs-4", "european",
                           "utf8:4/utf8bits", "utf8:2/onehot", "utf8:2/rs:32,32,3"}) {
    books.push_back(make_codebook(line));
  }
  for (const Codebook& book : books) {
    INFO(book.code_line());
    for (const std::size_t length : {0, 1, 40, 2500}) {
      const std::string text = support::random_text(book.alphabet(), length, length);
      CHECK(book.count(text) == length);
      check_outputs(book, text);
    }
    check_outputs(book, std::vector<Id>{0, 1, book.size() - 1, 0, 26, 0});
    check_outputs(book, IdRange{0, 135});
    CHECK(book.bits(std::vector<std::int64_t>{97, 98}) == book.bits("ab"));
    CHECK(book.bits(Eigen::Vector2i(97, 98)) == book.bits("ab"));
    CHECK_THROWS_AS(book.bits(std::vector<std::int64_t>{(1LL << 32) + 97}), RowError);
  }
}

TEST_CASE("any arithmetic type can be a cell") {
  const Codebook book = make_codebook("coprime-2");
  const Matrix<int> expected = book.dense<int>("añb");
  CHECK(expected.sum() == 12);
  CHECK(book.dense<bool>("añb").cast<int>() == expected);
  CHECK(book.dense<long double>("añb").cast<int>() == expected);
  CHECK(book.dense<Eigen::half>("añb").cast<int>() == expected);
  CHECK(Matrix<double>(book.sparse<double, std::ptrdiff_t>("añb")).cast<int>() == expected);
  CHECK(book.ids<std::int64_t>("añb") == std::vector<std::int64_t>{97, 241, 98});
}

TEST_CASE("rows stay right once the cache is full") {
  const Codebook book = make_codebook("rs-4");
  Random random(2);
  std::vector<Id> ids(20000);
  for (Id& id : ids) id = static_cast<Id>(random.below(book.size()));
  check_outputs(book, ids);
  check_outputs(book, "ASCII still has its room");
}

TEST_CASE("a large result is streamed exactly, at any alignment") {
  const Codebook book = make_codebook("utf8:2/rs:256,5,2+coprime:7");
  const std::string text = support::random_text(book.alphabet(), 20000, 3);
  const Matrix<std::uint8_t> expected = book.dense<std::uint8_t>(text);
  const auto size = static_cast<std::size_t>(expected.size());
  support::on_every_isa([&] {
    for (const std::size_t shift : {1, 48, 64}) {
      std::vector<std::uint8_t> memory(size + 2 * shift, 9);
      CHECK(book.dense_into(text, std::span(memory).subspan(shift, size)) == 20000);
      CHECK(std::memcmp(&memory[shift], expected.data(), size) == 0);
      CHECK((memory[shift - 1] == 9 && memory[shift + size] == 9));
    }
  });
}

TEST_CASE("large sparse arrays are streamed exactly") {
  for (const char* line : {"utf8:2/rs:256,200,2", "utf8:2/rs:256,200,2+segment"}) {
    const Codebook book = make_codebook(line);
    const std::string text = support::random_text(book.alphabet(), 16000, 4);
    const SparseMatrix<float> expected = book.sparse(text);
    SparseMatrix<float> reused = book.sparse(std::string(16100, 'a'));
    reused.reserve(16000 * 203);
    CHECK(book.sparse_into(text, reused) == 16000);
    CHECK((reused.nonZeros() == expected.nonZeros() &&
           (reused.topRows(16000) - expected).norm() == 0));
  }
}

TEST_CASE("the into forms touch only their rows, unless asked to pad") {
  const Codebook book = make_codebook("segment-4");
  const std::string text = "a中";
  Matrix<std::uint8_t> bits = Matrix<std::uint8_t>::Constant(4, 60, 7);
  CHECK(book.bits_into(text, bits.middleCols(1, 57)) == 2);
  CHECK(bits.block(0, 1, 2, 57) == book.bits(text));
  CHECK((bits.array() == 7).count() == 4 * 60 - 2 * 57);

  Matrix<float> dense = Matrix<float>::Constant(3, 452, 7);
  Matrix<std::int32_t> indices = Matrix<std::int32_t>::Constant(3, 5, 7);
  Eigen::VectorXi ids = Eigen::VectorXi::Constant(3, 7);
  for (const bool pad : {false, true}) {
    CHECK(book.dense_into(text, dense, {.pad = pad}) == 2);
    CHECK(book.indices_into(text, indices, {.pad = pad}) == 2);
    CHECK(book.ids_into(text, ids, {.pad = pad}) == 2);
    CHECK(dense.topRows(2) == book.dense(text));
    CHECK((dense.row(2).array() == (pad ? 0 : 7)).all());
    CHECK((indices.row(2).array() == (pad ? 452 : 7)).all());
    CHECK(ids == Eigen::Vector3i('a', 0x4E2D, pad ? 0 : 7));
  }

  SparseMatrix<float> sparse = book.sparse("earlier");
  CHECK(book.sparse_into(text, sparse) == 2);
  CHECK((sparse.rows() == 7 && sparse.nonZeros() == 6 && book.decode(sparse) == text));

  std::vector<float> values(8, 7);
  std::vector<std::int32_t> columns(8, 7);
  std::vector<std::int64_t> offsets(4, 7);
  book.sparse_into(text, CsrArrays<float, std::int32_t, std::int64_t>{values, columns, offsets},
                   {.pad = true});
  CHECK(values == std::vector<float>{1, 1, 1, 1, 1, 1, 0, 0});
  CHECK(columns == std::vector<std::int32_t>{0, 101, 2, 232, 316, 369, 0, 0});
  CHECK(offsets == std::vector<std::int64_t>{0, 2, 6, 6});
}

TEST_CASE("a call that fails leaves the buffer as it was") {
  const Codebook book = make_codebook("european");
  const std::string text(5000, 'a');
  std::vector<std::uint8_t> memory(5001 * book.packed_bytes(), 7);
  const std::vector<std::uint8_t> before = memory;
  CHECK_THROWS_AS(book.bits_into(text + "\xFF", memory), TextError);
  CHECK_THROWS_AS(book.bits_into(text + "中", memory), TextError);
  CHECK_THROWS_WITH(book.bits_into(text + "bc", memory), says("5001 rows, but 5002"));
  std::vector<std::int32_t> ids(200, 'a');
  ids[130] = -1;
  CHECK_THROWS_WITH(book.bits_into(ids, memory), says("row 130: the id -1 is out of range"));
  CHECK_THROWS_AS(book.bits_into(IdRange{1, book.size()}, memory), RowError);
  CHECK((memory == before));
  Matrix<float> narrow(3, 95);
  CHECK_THROWS_WITH(book.dense_into("a", narrow), says("95 columns, but a row has 96"));
  SparseMatrix<float> small(1, 96);
  CHECK_THROWS_AS(book.sparse_into("ab", small), SizeError);
}

TEST_CASE("a result that cannot be held is refused") {
  CHECK_THROWS_WITH(make_codebook("utf8:4/onehot").table<double>(), says("does not fit in memory"));
  const Codebook heavy = make_codebook("utf8:1/choose:1024,1000");
  CHECK_THROWS_WITH(heavy.sparse(std::string(2'200'000, 'a')), says("too many for 32-bit"));
}

TEST_CASE("co-prime indices are the remainders of every id", "[exhaustive]") {
  for (const std::vector<Id>& moduli :
       {std::vector<Id>{1051, 1061}, {23, 31, 37, 43}, {3, 2097152}, {1, 2, 555557, 7}}) {
    const Codebook book{Alphabet::utf8(4), Coprime{moduli}};
    Matrix<std::int32_t> expected(book.size(), moduli.size());
    for (Id id = 0; id < book.size(); ++id) {
      for (Id j = 0, offset = 0; j < moduli.size(); offset += moduli[j++]) {
        expected(id, j) = static_cast<std::int32_t>(id == marker::pad ? book.dimension()
                                                                      : offset + id % moduli[j]);
      }
    }
    support::on_every_isa([&] { CHECK(bool{book.indices(book.all_ids()) == expected}); });
  }
}

}  // namespace outputs
