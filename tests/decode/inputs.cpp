#include <limits>
#include <string>
#include <vector>

#include "runebook/code_words.hpp"
#include "runebook/runebook.hpp"
#include "support/catch.hpp"

namespace inputs {

using namespace runebook;
using support::says;

TEST_CASE("any expression, sparse matrix or compact form decodes") {
  const Codebook book = make_codebook("coprime-4");
  const std::string text = "añ中😀añ";
  const Matrix<float> x = book.dense(text);
  const Eigen::MatrixXd columns = x.cast<double>();
  CHECK(book.decode(columns) == text);
  CHECK(book.decode(x * Matrix<float>::Identity(134, 134)) == text);
  CHECK(book.decode(x.array() > 0.5F) == text);
  CHECK(book.decode(x.middleRows(1, 2)) == "ñ中");
  CHECK(book.decode(x(Eigen::seq(0, 5, 2), Eigen::seq(0, 133))) == "a中a");
  Eigen::MatrixXf flat = Eigen::MatrixXf::Zero(2, x.size());
  flat.row(0) = Eigen::RowVectorXf::Map(x.data(), x.size());
  CHECK(book.decode(flat.row(0).reshaped<Eigen::RowMajor>(6, 134)) == text);
  CHECK(book.decode(Eigen::VectorXf(x.row(3))) == "😀");
  CHECK(book.decode(book.dense<Eigen::half>(text)) == text);
  CHECK(book.decode(Eigen::SparseMatrix<float>(book.sparse(text))) == text);
  CHECK(book.decode(book.sparse(text) * 2.0F) == text);
  CHECK(book.decode(Indices{book.indices(text)}) == text);
  CHECK(book.decode(book.ids<std::int64_t>(text)) == text);
  CHECK(book.decode(Matrix<float>(0, 134)).empty());
}

TEST_CASE("the scale of a vector does not matter, and exact zeros are PAD") {
  const Codebook book = make_codebook("rs-4");
  const Matrix<float> x = book.dense("é");
  for (const float scale : {1e-42F, 3e38F}) CHECK(book.decode(Matrix<float>(x * scale)) == "é");
  for (const double scale : {1e-320, 1e308}) {
    const Eigen::MatrixXd scaled = x.cast<double>() * scale;
    CHECK(book.decode(scaled) == "é");
    CHECK(book.top_k(scaled, 1).scores(0) == support::Approx(1));
  }
  CHECK(book.decode_ids(Matrix<float>(x * -0.0F)) == std::vector<Id>{marker::pad});
}

TEST_CASE("bad rows are errors that name the row") {
  const Codebook book = make_codebook("coprime-1");
  Matrix<float> x = book.dense("abc");
  x(2, 18) = std::numeric_limits<float>::quiet_NaN();
  CHECK_THROWS_WITH(book.decode(x), "row 2: column 18 is NaN");
  x(1, 0) = -std::numeric_limits<float>::infinity();
  CHECK_THROWS_WITH(book.decode(x), "row 1: column 0 is infinite");
  x(1, 0) = std::numeric_limits<float>::infinity();
  CHECK_THROWS_WITH(book.decode(Logits{x}), "row 1: column 0 is infinite");
  CHECK_THROWS_WITH(book.decode(Matrix<float>(2, 18)), says("18 columns"));
  CHECK_THROWS_WITH(book.decode(std::vector<Id>{97, 135}), says("row 1: the id 135"));
  CHECK_THROWS_WITH(book.decode(std::vector<std::int64_t>{-1}), says("the id -1"));
  Matrix<std::uint8_t> bits = book.bits("a");
  bits(0, 2) |= 0x80;
  CHECK_THROWS_WITH(book.decode(Packed{bits}), says("column 23"));
  Matrix<std::int32_t> indices = book.indices("a");
  indices(0, 1) = 20;
  CHECK_THROWS_WITH(book.decode(Indices{indices}), says("indices run from 0 to 19"));
}

TEST_CASE("lengths and ETX say where strings end, whatever the padding holds") {
  const Codebook book = make_codebook("coprime-1");
  Matrix<float> x = book.dense(std::vector<Id>{'a', 'b', 'c', 'd', marker::etx, 'f'});
  const std::vector<std::size_t> lengths = {1, 3};
  using Texts = std::vector<std::string>;
  CHECK(book.decode_each(x, {.lengths = lengths, .padding = Padding::left}) == Texts{"c", "df"});
  CHECK(book.decode(x, {.stop_at_etx = true}) == "abcd");
  x(1, 0) = std::numeric_limits<float>::quiet_NaN();
  CHECK(book.decode_each(x, {.lengths = lengths, .stop_at_etx = true}) == Texts{"a", "d"});
  CHECK(book.decode_ids(x, {.lengths = lengths, .stop_at_etx = true}) ==
        std::vector<Id>{'a', 0, 0, 'd', marker::etx, 0});
  CHECK_THROWS_WITH(book.decode(x, {.lengths = lengths, .padding = Padding::none}),
                    says("add up to 4"));
  CHECK_THROWS_WITH(book.decode(x, {.lengths = std::vector<std::size_t>{4, 0}}),
                    says("string 0 has the length 4"));
}

TEST_CASE("a binary row is a code word, has the wrong weight, or is no member") {
  const Codebook book = make_codebook("rs-1");
  Matrix<std::uint8_t> x = book.dense<std::uint8_t>(std::vector<Id>{'a', 'a', 'a', marker::pad});
  x(1, 0) = x(2, 0) = 1;
  x(2, 1) = 0;
  const std::vector<RowCheck> checks = check_rows(book, x);
  CHECK((checks[0].verdict == Verdict::code_word && checks[0].corrected == 0));
  CHECK((checks[1].verdict == Verdict::wrong_weight && checks[1].corrected == 1));
  CHECK((checks[2].verdict == Verdict::not_a_member && checks[2].corrected == 2 &&
         checks[2].id == 'a'));
  CHECK((checks[3].verdict == Verdict::code_word && checks[3].id == marker::pad));
  x(1, 5) = 2;
  CHECK_THROWS_WITH(check_rows(book, x), "row 1: column 5 is neither 0 nor 1");
}

TEST_CASE("a vector of integers is one row to check, whatever it holds") {
  const Codebook book = make_codebook("coprime-4");
  const std::vector<RowCheck> checks = check_rows(book, Eigen::RowVectorXi::Zero(book.dimension()));
  REQUIRE(checks.size() == 1);
  CHECK((checks[0].verdict == Verdict::code_word && checks[0].id == marker::pad));
  CHECK_THROWS_AS(check_rows(book, Eigen::RowVectorXi::Constant(200, 97)), SizeError);
}

TEST_CASE("an empty batch has no strings, and the padding of labels is PAD") {
  const Codebook book = make_codebook("coprime-4");
  CHECK(book.decode_each(Matrix<float>(0, 134), {}).empty());
  CHECK(book.decode_each(std::vector<Id>(), {.lengths = std::vector<std::size_t>(2)}).size() == 2);
  std::vector<std::int64_t> labels(100, ignore_index);
  labels[1] = labels[99] = 'a';
  CHECK(book.decode(labels) == "aa");
}

TEST_CASE("a set of ids serves every alphabet in which they are the same characters") {
  const Codebook book = make_codebook("rs-4");
  const Matrix<float> x = book.dense("hé");
  const IdSet other = make_codebook("european").id_set("hé");
  CHECK_THROWS_WITH(book.decode(x, {.allowed = &other}), says("another alphabet"));
  CHECK_THROWS_WITH(book.decode(book.ids("h"), {.allowed = &other}), says("another alphabet"));
  const IdSet smaller = make_codebook("rs-2").id_set("hé");
  CHECK(book.decode(x, {.allowed = &smaller}) == "hé");
}

}  // namespace inputs
