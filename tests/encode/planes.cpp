// Rows that are computed in groups, and text that is spelled in groups, equal those of single ids.
#include "runebook/runebook.hpp"
#include "support/samples.hpp"

namespace plane_tests {

using namespace runebook;

TEST_CASE("rows that bypass the cache equal those that the generators give one by one") {
  for (const char* line :
       {"segment-4", "wide-4", "rs-4", "coprime-choose-4", "coprime-cycle-4", "segment-2",
        "utf8:3/rs:256,7,2+segment", "utf8:3/segment+coprime:7", "utf8:1/choose:30,23",
        "european/length+segment", "utf8:1/cycle:1,135,1000+coprime:137"}) {
    INFO(line);
    const Codebook book = make_codebook(line);
    for (const IdRange range :
         {IdRange{0, 130}, IdRange{book.size() / 21, 83}, IdRange{book.size() - 100, 100}}) {
      Matrix<Column> index_rows(range.count, book.max_weight() + 1);
      Matrix<std::uint8_t> bits =
          Matrix<std::uint8_t>::Zero(range.count, static_cast<Eigen::Index>(book.packed_bytes()));
      for (Id i = 0; i < range.count; ++i) {
        const Id id = range.first + i;
        detail::code_of(book).write({&id, 1}, &index_rows(i, 0));
        for (const Column one : detail::IndexRow(&index_rows(i, 0)))
          bits(i, one / 8) = static_cast<std::uint8_t>(bits(i, one / 8) | 1U << one % 8);
      }
      support::on_every_isa([&] {
        CHECK(book.indices<Column>(range) == index_rows.rightCols(book.max_weight()));
        CHECK(book.bits(range) == bits);
        CHECK(std::cmp_equal(book.sparse(range).nonZeros(), index_rows.col(0).sum()));
      });
    }
  }
}

TEST_CASE("long runs of ids come back as their text") {
  for (const char* line : {"segment-4", "segment-1", "european"}) {
    const Codebook book = make_codebook(line);
    const std::string first = support::random_text(book.alphabet(), 1500, 1);
    const std::string second = std::string(99, 'x') + support::random_text(book.alphabet(), 700, 2);
    std::vector<Id> ids = book.ids(first + second);
    ids.insert(ids.begin() + 1500, {marker::etx, marker::pad});
    support::on_every_isa([&] { CHECK(book.decode(ids) == first + second); });
    ids[777] = book.size();
    CHECK_THROWS_WITH(book.decode(ids), support::says("row 777"));
  }
}

}  // namespace plane_tests
