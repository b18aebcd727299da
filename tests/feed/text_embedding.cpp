#include "runebook/text_embedding.hpp"

#include "runebook/batch.hpp"
#include "runebook/embedding.hpp"
#include "support/samples.hpp"
#include "support/scratch_folder.hpp"

namespace text_embedding {

using namespace runebook;
using support::says;

/// Small whole numbers, so that sums are exact in any order.
Matrix<float> random_weights(Eigen::Index rows, Eigen::Index columns) {
  Random random(rows);
  Matrix<float> weights(rows, columns);
  for (float& weight : weights.reshaped()) weight = static_cast<float>(random.below(17)) - 8;
  return weights;
}

Matrix<float> defined_vectors(const TextEmbedding& layer, const Source& source) {
  const auto code = std::get<NgramCode>(layer.code());
  const Matrix<float> weights = layer.weights();
  const Matrix<Column> ones = code.indices<Column>(source);
  Matrix<float> vectors =
      Matrix<float>::Zero(ones.rows(), static_cast<Eigen::Index>(layer.width()));
  const Column* one = ones.data();
  const std::vector<NgramOrder> orders = code.orders();
  for (Eigen::Index row = 0; row < ones.rows(); ++row) {
    for (const NgramOrder& order : orders) {
      const float factor = layer.order_weights() == OrderWeights::equal
                               ? 1
                               : std::ldexp(2.0F, -static_cast<int>(order.n));
      for (Eigen::Index cell = 0; cell < vectors.cols(); cell += weights.cols(), ++one) {
        for (Eigen::Index c = 0; *one != code.dimension() && c < weights.cols(); ++c)
          vectors(row, cell + c) += factor * weights(*one, c);
      }
    }
  }
  return vectors;
}

TextEmbedding small_layer(Eigen::Index slice_width = 2) {
  const NgramCode code({.n = 3, .rows = 300, .slices = 4});
  return {code, random_weights(code.dimension(), slice_width)};
}

TEST_CASE("a text embedding follows its definition, for any width of a slice") {
  std::vector<Id> ids = make_codebook().ids(support::random_text(Alphabet::utf8(4), 131, 1));
  ids[7] = marker::pad;
  for (const Eigen::Index width : {1, 8, 127}) {
    const NgramCode sparse("2-gram:3,70001+5-gram:5,7");
    const Codebook book = make_codebook("segment-4");
    const Matrix<float> table = random_weights(book.dimension(), width);
    for (const TextEmbedding& layer :
         {small_layer(width),
          TextEmbedding(sparse,
                        random_weights(sparse.dimension(), std::min<Eigen::Index>(width, 3)),
                        OrderWeights::equal)}) {
      const Matrix<float> expected = defined_vectors(layer, ids);
      support::on_every_isa([&] { CHECK((layer(ids) == expected)); });
    }
    CHECK((TextEmbedding(book, table)(ids) == embed(book, ids, table)));
  }
  CHECK(small_layer()("").rows() == 0);
}

TEST_CASE("repeated n-grams get the same vectors, however many are distinct") {
  const TextEmbedding layer = small_layer();
  // With these many letters, the keys always fit, overflow the memo, and hardly repeat.
  for (const Id letters : {3, 24, 1112071}) {
    Random random(letters);
    std::vector<Id> ids(20'001);
    for (Id& id : ids) id = static_cast<Id>(random.below(letters));
    const Matrix<float> expected = defined_vectors(layer, ids);
    support::on_every_isa([&] { CHECK((layer(ids) == expected)); });
  }
}

TEST_CASE("a vector depends on neither its batch, its padding nor its chunk") {
  const TextEmbedding layer = small_layer(9);
  const std::vector<std::vector<std::string>> sentences = {
      {"Grüße", std::string(150, 'x'), "世界"}, {}, {"a"}};
  for (const Padding padding : {Padding::right, Padding::left, Padding::none}) {
    const Batch batch = encode_batch(make_codebook(), sentences, {.padding = padding, .etx = true});
    const Matrix<float> rows = layer(batch);
    const Matrix<float> texts = layer.by_text(batch);
    const Matrix<float> words = layer.by_word(batch);
    REQUIRE(words.rows() == 9);
    for (Eigen::Index i = 0; i < 3; ++i) {
      const auto ids = std::span(batch.ids).subspan(batch.first_row(i), batch.lengths[i]);
      const Matrix<float> own = defined_vectors(layer, ids);
      CHECK((rows.middleRows(batch.first_row(i), own.rows()) == own));
      CHECK(texts.row(i).isApprox(own.colwise().sum() / std::sqrt(own.rows())));
      CHECK((texts.row(i) == layer.by_text(ids)));
      Eigen::Index first = 0;
      Eigen::Index row = 3 * i;
      for (const std::string& word : sentences[i]) {
        const auto size = static_cast<Eigen::Index>(make_codebook().count(word) + 1);
        CHECK(words.row(row++).isApprox(own.middleRows(first, size).colwise().sum() /
                                        std::sqrt(size)));
        first += size;
      }
      CHECK(words.middleRows(row, 3 * i + 3 - row).isZero());
    }
  }
  NgramHistory history;
  const Matrix<float> whole = layer("abcd");
  CHECK((layer(history, "a") == whole.topRows(1)));
  CHECK_THROWS_AS(layer(history, "x\xFF"), TextError);
  CHECK((layer(history, "bcd") == whole.bottomRows(3)));
  CHECK(layer.by_text("").isZero());
  CHECK(layer.by_word(Batch()).rows() == 0);
}

TEST_CASE("a pooled text has more terms than a float can count") {
  Matrix<float> weights = Matrix<float>::Ones(2, 1);
  weights(0) = 0x1p24F;
  const TextEmbedding layer(NgramCode("1-gram:2"), weights);
  CHECK(layer.by_text('b' + std::string(1023, 'a'))(0) == static_cast<float>((0x1p24 + 1023) / 32));
}

TEST_CASE("a text embedding refuses what does not suit it") {
  const TextEmbedding layer = small_layer();
  const Codebook book = make_codebook();
  CHECK_THROWS_WITH(layer(std::vector{97, 1116167}), says("row 1: the id 1116167 is out of range"));
  CHECK_THROWS_WITH(layer.by_word(encode_batch(book, {"a b"})), says("split into words"));
  const std::vector<std::vector<std::string>> words = {{"a"}};
  CHECK_THROWS_WITH(layer.by_word(BatchEncoder(book).encode(words, words)), says("of a pair"));
  CHECK_THROWS_WITH(TextEmbedding(book, layer.weights()), says("the code's 452 columns"));
  CHECK_THROWS_WITH(TextEmbedding(NgramCode("1-gram:2,3+2-gram:5"), Matrix<float>(10, 1)),
                    says("as many moduli"));
}

TEST_CASE("a text embedding is saved with its code, and refuses that of another") {
  const support::ScratchFolder folder;
  const std::filesystem::path path = folder / "layer.safetensors";
  const NgramCode code("2-gram:3,5");
  for (const TextEmbedding& layer :
       {TextEmbedding(make_codebook("coprime-1"), random_weights(19, 3)), small_layer(),
        TextEmbedding(code, random_weights(8, 1), OrderWeights::equal)}) {
    layer.save(path);
    CHECK((TextEmbedding::load(path)("text") == layer("text")));
    CHECK(TextEmbedding::load(path, "", layer.code()).line() == layer.line());
  }
  CHECK_THROWS_WITH(TextEmbedding(code, random_weights(8, 1) / 0).save(path), says("not finite"));
  CHECK_THROWS_WITH(TextEmbedding::load(path, "", NgramCode("2-gram:5,3")),
                    says("layer.safetensors: the weights belong to the code"));
  CHECK_THROWS_WITH(TextEmbedding::load(path, "other"), says("no embedding with a code has"));
}

}  // namespace text_embedding
