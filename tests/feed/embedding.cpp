#include <string>
#include <vector>

#include "runebook/embedding.hpp"
#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "support/samples.hpp"

namespace embedding {

using namespace runebook;

/// Small whole numbers, so that sums are exact in any order.
Matrix<float> random_matrix(Eigen::Index rows, Eigen::Index columns, Random& random) {
  Matrix<float> matrix(rows, columns);
  for (float& value : matrix.reshaped()) value = static_cast<float>(random.below(17)) - 8;
  return matrix;
}

TEST_CASE("the embedding and its gradient equal the dense products") {
  Random random(12);
  for (const char* name : {"segment-4", "rs-4"}) {
    const Codebook book = make_codebook(name);
    std::vector<Id> ids = book.ids(support::random_text(book.alphabet(), 700, 13));
    ids[5] = marker::pad;
    const Matrix<float> x = book.dense(ids);
    for (const Eigen::Index width : {1, 64, 91}) {
      const Matrix<float> weights = random_matrix(book.dimension(), width, random);
      const Matrix<float> expected = x * weights;
      support::on_every_isa([&] { CHECK((embed(book, ids, weights) == expected)); });
      CHECK((embed(book, ids, Eigen::MatrixXd(weights.cast<double>())) == expected.cast<double>()));
      const Matrix<float> upstream = random_matrix(700, width, random);
      CHECK((embedding_gradient(book, ids, upstream) == Matrix<float>(x.transpose() * upstream)));
    }
  }
}

TEST_CASE("an embedding fills and pads the caller's memory, and checks shapes") {
  const Codebook book = make_codebook("coprime-1");
  Random random(14);
  const Matrix<float> weights = random_matrix(19, 8, random);
  Matrix<float> out = Matrix<float>::Ones(3, 8);
  CHECK(embed_into(book, "ab", weights, out, {.pad = true}) == 2);
  CHECK((out.topRows(2) == embed(book, "ab", weights) && out.row(2).isZero()));
  CHECK(embed(book, "", weights).rows() == 0);
  CHECK_THROWS_AS(embed_into(book, "abcd", weights, out), SizeError);
  CHECK_THROWS_WITH(embed(book, "a", out), support::says("each of the code's 19 columns"));
  CHECK_THROWS_WITH(embedding_gradient(book, "ab", out), support::says("each of 2 characters"));
}

TEST_CASE("sums are kept wider than their terms") {
  using Eigen::bfloat16;
  const Codebook book = make_codebook("coprime-1");
  const auto gradient =
      embedding_gradient(book, std::string(5000, 'a'), Matrix<bfloat16>::Ones(5000, 2));
  CHECK(gradient(1, 0) == bfloat16(5000));
  Matrix<float> upstream = Matrix<float>::Ones(1001, 1);
  upstream(0) = 0x1p24F;
  CHECK(embedding_gradient(book, std::string(1001, 'a'), upstream)(1) == 0x1p24F + 1000);
  Matrix<bfloat16> weights = Matrix<bfloat16>::Ones(19, 1);
  weights(1) = bfloat16(256);
  CHECK(embed(book, "a", weights)(0) == bfloat16(258));
}

TEST_CASE("an embedding that bypasses the processor's cache is the same") {
  const Codebook book = make_codebook("rs-4");
  Random random(15);
  const std::string text = support::random_text(book.alphabet(), 70000, 16);
  const Matrix<float> weights = random_matrix(book.dimension(), 91, random);
  const Matrix<float> expected = embed(book, text, weights);
  REQUIRE(expected.size() * sizeof(float) > 24U << 20);
  support::on_every_isa([&] {
    // The rows start within a cache line, and have a value to guard at each end.
    std::vector<float> memory(expected.size() + 2, -99);
    embed_into(book, text, weights, std::span(memory).subspan(1, expected.size()));
    CHECK((as_rows(&memory[1], expected.size(), 91) == expected));
    CHECK((memory.front() == -99 && memory.back() == -99));
  });
}

}  // namespace embedding
