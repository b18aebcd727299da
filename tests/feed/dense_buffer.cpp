#include "runebook/dense_buffer.hpp"

#include "runebook/runebook.hpp"
#include "support/samples.hpp"

namespace dense_buffer_tests {

using namespace runebook;

TEST_CASE("a dense buffer holds the last text and padding, whatever came before") {
  // The first two remember their ones, and the last writes every cell.
  for (const char* name : {"segment-4", "wide-4", "rs-4"}) {
    INFO(name);
    const Codebook book = make_codebook(name);
    DenseBuffer<float> buffer(book, 90);
    Matrix<float> expected = Matrix<float>::Zero(90, book.dimension());
    CHECK(buffer.matrix() == expected);
    for (const std::size_t length : {40, 90, 3, 0, 70}) {
      std::vector<Id> ids = book.ids(support::random_text(book.alphabet(), length, length));
      if (length > 3) ids[length - 1] = ids[2] = marker::pad;
      CHECK(buffer.encode(ids) == book.dense(ids));
      CHECK_THROWS_AS(buffer.encode("ab\xFF"), TextError);
      CHECK_THROWS_AS(buffer.encode(std::string(91, 'a')), SizeError);
      book.dense_into(ids, expected, {.pad = true});
      CHECK(buffer.matrix() == expected);
    }
  }
}

}  // namespace dense_buffer_tests
