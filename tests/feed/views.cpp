// Strides are read as they are, and no documented type outlives what it refers to. A dangling read
// fails these tests under AddressSanitizer.
#include <sstream>
#include <string>
#include <vector>

#include "runebook/batch.hpp"
#include "runebook/embedding.hpp"
#include "runebook/forms.hpp"
#include "runebook/io/npy.hpp"
#include "runebook/runebook.hpp"
#include "runebook/stream_encoder.hpp"
#include "support/catch.hpp"

namespace views {

using namespace runebook;
using support::says;

TEST_CASE("any stride is read correctly, also zero and negative ones") {
  using Strided = Eigen::Map<const Matrix<float>, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
  const Codebook book = make_codebook("coprime-1");
  const std::string text = "nineteen characters";
  std::vector<float> memory(4000);
  for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<float>(i * i % 23);
  const auto check = [&](const auto& view, int outer, int inner) {
    CAPTURE(outer, inner);
    Matrix<float> plain(19, 19);
    for (int i = 0; i < 19 * 19; ++i) plain(i) = memory[2000 + i / 19 * outer + i % 19 * inner];
    CHECK(embed(book, text, view) == embed(book, text, plain));
    CHECK(embedding_gradient(book, text, view) == embedding_gradient(book, text, plain));
    CHECK(book.decode_ids(view) == book.decode_ids(plain));
    std::stringstream file;
    write_npy(file, view);
    CHECK(NpyReader(file).read_matrix<float>() == plain);
  };
  for (const int outer : {0, 1, 50, -50}) {
    check(Eigen::Map<const Matrix<float>, 0, Eigen::OuterStride<>>(&memory[2000], 19, 19,
                                                                   Eigen::OuterStride<>(outer)),
          outer, 1);
    for (const int inner : {0, 2, -1})
      check(Strided(&memory[2000], 19, 19, {outer, inner}), outer, inner);
  }
}

TEST_CASE("an Eigen vector of integers is ids, unless it is one row of zeros and ones") {
  const Codebook book = make_codebook("coprime-1");
  for (const std::string text : {"nineteen characters", "short", ""}) {
    const std::vector<int> ids = book.ids<int>(text);
    const Eigen::VectorXi vector = Eigen::VectorXi::Map(ids.data(), std::ssize(ids));
    CHECK(book.decode(book.dense(vector)) == text);
    CHECK(book.decode(vector) == text);
    CHECK(book.decode(vector.transpose().cast<std::int64_t>()) == text);
    CHECK(book.decode(book.top_k(book.dense(text), 2).ids.col(0)) == text);
  }
  CHECK(book.decode(book.dense<int>("ab").row(1)) == "b");
  CHECK(book.decode(Eigen::VectorXi(book.dense<int>("ab").row(1))) == "b");
}

TEST_CASE("what is made from a temporary can be stored") {
  const Codebook book = make_codebook("coprime-1");
  const std::string start(40, 'a');
  const Source text = start + "!";
  const Source ids = book.ids("stored");
  const DecodeOptions options{.lengths = std::vector<std::size_t>{1, 3}};
  const Batch& batch = BatchEncoder(book).encode({"ab", "c"});
  const auto logits = [&] { return Logits{book.dense("ok") * 9}; }();
  const auto packed = [&] { return Packed{book.bits("ok")}; }();
  const auto& fed = StreamEncoder(book).feed("ab");
  const auto& blocks = make_codebook("rs-1").blocks();
  const Alphabet& alphabet = make_codebook("european").alphabet();
  CHECK(book.decode(book.dense(text)) == start + "!");
  CHECK(book.decode_each(book.dense(ids), options) == std::vector<std::string>{"s", "red"});
  CHECK(batch.ids == std::vector<Id>{'a', 'b', 'c', marker::pad});
  CHECK((book.decode(logits) == "ok" && book.decode(packed) == "ok"));
  CHECK((fed[1] == 'b' && blocks[7].offset == 56 && alphabet.contains(U'é')));
}

TEST_CASE("forms and types that are chosen at run time equal the typed outputs") {
  const Codebook book = make_codebook("coprime-4");
  const std::string text = "añ中";
  for (const Form form : {Form::dense, Form::ids, Form::indices, Form::bits}) {
    for (const std::string_view name : names_of<ElementType>) {
      CAPTURE(name_of(form), name);
      const ElementType type = *from_name<ElementType>(name);
      const std::size_t columns = columns_of(book, form);
      std::vector<std::byte> memory(3 * (columns + 5) * size_of(type));
      const ArrayView array{memory.data(), type, 3, columns,
                            static_cast<std::ptrdiff_t>(columns + 5)};
      const bool holds_ids = name.ends_with("int32") || name.ends_with("int64");
      if (form == Form::dense || (form == Form::bits ? name == "uint8" : holds_ids)) {
        CHECK(encode_into(book, text, form, array) == 3);
        CHECK(decode_ids(book, form, array) == book.ids(text));
      } else {
        CHECK_THROWS_WITH(encode_into(book, text, form, array), says(std::string(name)));
      }
    }
  }
  Matrix<Eigen::bfloat16> x(3, 134);
  encode_into(book, text, Form::dense, {x.data(), element_type_of<Eigen::bfloat16>, 3, 134});
  CHECK(x == book.dense<Eigen::bfloat16>(text));
}

}  // namespace views
