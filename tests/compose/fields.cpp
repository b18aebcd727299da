// Each field against its definition, written the slow way.
#include <algorithm>
#include <bit>
#include <cmath>

#include "compose/tokens.hpp"

namespace field_tests {

using Codes = runebook::Matrix<double>;
using Row = Eigen::RowVectorXd;
using support::composer_of;
using support::cosine;

Codes codes_of(const runebook::Codebook& book, std::string_view token) {
  std::vector<runebook::Id> ids;
  for (const char32_t c : runebook::normalize(token)) ids.push_back(book.char2int(c));
  return book.dense<float>(ids).cast<double>();
}

Row convolve(const Codes& codes, Eigen::Index width) {
  Row result = Row::Unit(width, 0);
  for (const auto& code : codes.rowwise()) {
    Row next = Row::Zero(width);
    for (Eigen::Index j = 0; j < code.size(); ++j) {
      if (code[j] == 0) continue;
      for (Eigen::Index i = 0; i < width; ++i) next[(i + j) % width] += result[i];
    }
    result = next;
  }
  return result;
}

Row spread(const Codes& codes, Eigen::Index slots) {
  Row result = Row::Zero(codes.cols() * slots);
  const auto n = static_cast<double>(codes.rows());
  for (Eigen::Index i = 0; i < codes.rows(); ++i) {
    const double place = (static_cast<double>(i) + 0.5) / n * static_cast<double>(slots);
    for (Eigen::Index j = 0; j < result.size(); ++j) {
      const double away = std::abs(place - (static_cast<double>(j % slots) + 0.5));
      result[j] += 2 * n * std::max(0.0, 1.5 - away) * codes(i, j / slots);
    }
  }
  return result;
}

TEST_CASE("fields follow their definitions, over any character code") {
  for (const char* line : {"coprime-4", "choose-4", "utf8:3/binary:16"}) {
    const runebook::Codebook book = runebook::make_codebook(line);
    const Eigen::Index width = book.dimension();
    const auto composer = composer_of("sum+linear:16+circular+order:1+order:7+sum@25", line);
    for (const std::string& token : support::random_tokens(40, 1)) {
      CAPTURE(line, token);
      const Codes codes = codes_of(book, token);
      const Row sum = codes.colwise().sum();
      Row ring = convolve(codes, width);
      ring.array() -= ring.mean();
      const std::array<Row, 6> expected = {sum,
                                           convolve(codes, 16 * (width - 1) + 1).normalized(),
                                           ring.normalized(),
                                           spread(codes, 1),
                                           spread(codes, 7),
                                           sum.normalized() / 2};
      const Row found = composer.vector(token).cast<double>();
      for (std::size_t i = 0; i < expected.size(); ++i) {
        CAPTURE(i);
        REQUIRE(std::cmp_equal(composer.places()[i].width, expected[i].size()));
        REQUIRE(found.segment(composer.places()[i].offset, expected[i].size())
                    .isApprox(expected[i], 1e-6));
      }
    }
  }
}

TEST_CASE("only the ordered fields tell anagrams apart") {
  for (const char* field : {"sum", "linear:8", "circular"}) {
    CHECK(composer_of(field).vector("dog") == composer_of(field).vector("god"));
    CHECK(composer_of(field).vector("dog") != composer_of(field).vector("dig"));
  }
  for (const char* field : {"order:4", "pairs:211"}) {
    std::vector<std::string> anagrams;
    std::string word = "aabbst";
    do {
      anagrams.push_back(word);
    } while (std::next_permutation(word.begin(), word.end()));
    const runebook::Matrix<float> rows = composer_of(field).matrix(anagrams);
    std::size_t equal = 0;
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      for (Eigen::Index j = 0; j < i; ++j) equal += rows.row(i) == rows.row(j) ? 1 : 0;
    }
    CHECK(equal == 0);
  }
}

TEST_CASE("a dropped or swapped letter moves the ordered field only a little") {
  const auto order = composer_of("order:4");
  const std::string word = "background";
  const Eigen::RowVectorXf whole = order.vector(word);
  for (std::size_t i = 0; i < word.size(); ++i) {
    std::string swapped = word;
    std::swap(swapped[i], swapped[i == 0 ? 1 : i - 1]);
    CHECK(cosine(whole, order.vector(swapped)) > 0.95);
    CHECK(cosine(whole, order.vector(std::string(word).erase(i, 1))) > 0.9);
  }
  CHECK(cosine(whole, order.vector("dnuorgkcab")) < 0.5);
}

TEST_CASE("near lengths overlap, and long ones share the last column") {
  const auto length = composer_of("length:10");
  Eigen::RowVectorXf expected(10);
  expected << 0, 0, 1, 2, 3, 4, 3, 2, 1, 0;
  CHECK(length.vector("Maße") == expected);
  CHECK(length.vector("abcdefghi")[9] == 4);
  CHECK(length.vector("abcdefghijklmnop") == length.vector("abcdefghi"));
}

TEST_CASE("long tokens stay finite and keep their tail") {
  const std::size_t most = runebook::limits::token_bytes;
  for (const std::string& head : {std::string(most - 1, 'a'), support::repeated("\uFDFA", 3000),
                                  "a" + support::repeated("\u0301\u0323", most / 4 - 1)}) {
    for (const char* field : {"sum@50", "circular", "order:4@50", "pairs:211@50"}) {
      CAPTURE(field, head.size());
      const auto rows = composer_of(field).matrix(std::array{head + "x", head + "y"});
      CHECK(rows.allFinite());
      CHECK(rows.row(0) != rows.row(1));
    }
  }
  CHECK_THROWS_WITH(runebook::Composer().vector(std::string(most + 1, 'a')),
                    support::says("limit of 65536 bytes"));
}

TEST_CASE("linear convolution takes its stated length and no more") {
  const auto linear = composer_of("linear:300", "coprime-2");
  const std::string head(299, 'a');
  CHECK(linear.vector(head + "x").norm() == support::Approx(1));
  CHECK(linear.vector(head + "x") != linear.vector(head + "y"));
  CHECK_THROWS_WITH(linear.vector(head + "é"), support::says("301 characters"));
}

TEST_CASE("rows go into the caller's matrix") {
  const auto composer = composer_of(support::every_field);
  const auto tokens = support::random_tokens(9, 2);
  const Eigen::Index width = composer.dimension();
  runebook::Matrix<float> rows = runebook::Matrix<float>::Constant(10, width + 1, 7);
  CHECK(composer.matrix_into(tokens, rows.leftCols(width)) == 9);
  for (Eigen::Index i = 0; i < 9; ++i) CHECK(rows.row(i).head(width) == composer.vector(tokens[i]));
  CHECK((rows.row(9).array() == 7).all());
  CHECK((rows.col(width).array() == 7).all());
  CHECK_THROWS_AS(composer.matrix_into(tokens, rows), runebook::SizeError);
  CHECK_THROWS_AS(composer.matrix_into(tokens, rows.topLeftCorner(8, width)), runebook::SizeError);
}

/// FNV-1a over the bits of each value.
std::uint64_t digest(const Eigen::RowVectorXf& row) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const float value : row) hash = (hash ^ std::bit_cast<std::uint32_t>(value)) * 0x100000001B3;
  return hash;
}

// Users store these vectors. A change here breaks their data.
TEST_CASE("vectors are the same bits in every release and on every instruction set") {
  const runebook::Composer standard;
  REQUIRE(standard.dimension() == 768);
  support::on_every_isa([&] {
    CHECK(digest(standard.vector("dog")) == 0x3DCBB049A4457BA9);
    CHECK(digest(standard.vector("Straße")) == 0x8818F202EF4EF027);
    CHECK(digest(standard.vector("ёлка")) == 0xFFF187660E41429A);
    CHECK(digest(standard.vector("한글2🙂")) == 0xC5084DAF31539396);
    CHECK(digest(composer_of("linear:99+circular").vector(support::repeated("Élan", 19))) ==
          0x49AD84593BDF68DD);
  });
}

}  // namespace field_tests
