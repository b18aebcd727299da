#include <algorithm>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "runebook/analysis/summary.hpp"
#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "support/catch.hpp"
#include "support/generators.hpp"

namespace codebooks {

using namespace runebook;
using support::says;

std::vector<int> ones_of(const Codebook& book, Id id) {
  const Matrix<std::int32_t> row = book.indices(IdRange{id, 1});
  return {row.data(), std::find(row.data(), row.data() + row.size(), book.dimension())};
}

TEST_CASE("the presets have the standard widths, and distinct rows", "[exhaustive]") {
  const std::vector<Column> widths = {260,  324, 388, 452, 17,  25, 37, 45, 19,  32,  65,  134,
                                      2048, 32,  48,  64,  96,  32, 64, 96, 192, 32,  64,  96,
                                      192,  64,  64,  128, 192, 64, 64, 96, 128, 128, 128, 96};
  REQUIRE(presets.size() == widths.size());
  for (std::size_t i = 0; i < presets.size(); ++i) {
    INFO(presets[i].name);
    const Codebook book = make_codebook(presets[i].name);
    CHECK(book.dimension() == widths[i]);
    CHECK(make_codebook(book.line()).line() == book.line());
    const Matrix<std::int32_t> rows = book.indices(book.all_ids());
    std::vector<std::uint64_t> hashes(book.size());
    const std::int32_t* cell = rows.data();
    for (std::uint64_t& hash : hashes) {
      for (Column j = 0; j < book.max_weight(); ++j) hash = Random::mix(hash + 1 + *cell++);
    }
    std::sort(hashes.data(), hashes.data() + hashes.size());
    CHECK((std::adjacent_find(hashes.begin(), hashes.end()) == hashes.end()));
  }
}

TEST_CASE("a codebook prints its canonical line") {
  const std::vector<std::pair<std::string, std::string>> lines = {
      {"utf8:4/segment:4", "utf8:4/segment"},
      {"utf8:2/segment:4", "utf8:2/segment:4"},
      {"\xEF\xBB\xBF rs-4\r\n", "utf8:4/rs:16,12,6"},
      {"chars:61-7a,41,42,43-5a,61,20@120/segment:4", "chars:61-7A,41-5A@120/segment"},
      {"chars:21-7E@127/onehot", "chars:21-7E/onehot"},
      {"chars:0-7F/segment:1", "chars:0-4,15,1A,21-7F/segment:1"},
      {"chars:D7FE-D900,E000/utf8bits+length", "chars:D7FE-E000/utf8bits+length"},
      {"chars:A/binary:6", "chars:20/binary:6"},
      {"european/segment", std::string(Alphabet::european_line) + "/segment"}};
  for (const auto& [given, canonical] : lines) CHECK(make_codebook(given).line() == canonical);
  CHECK(make_codebook().line() == "utf8:4/segment");
  CHECK(make_codebook().fingerprint() == 0xF15EC8108F376D4A);
}

TEST_CASE("constants, values and a line make the same codebook") {
  const Codebook parsed =
      make_codebook("utf8:2/coprime:3,5,11,13+choose:24,3+cycle:6,2+rs:8,8,4+binary:5+segment:3");
  const Codebook fixed{
      Alphabet::utf8(2),
      concat(Coprime{constants<3, 5, 11, 13>}, Choose{constants<24, 3>}, Cycle{constants<6, 2>},
             ReedSolomon{constants<8, 8, 4>}, Binary{constants<5>}, Segment{constants<3>})};
  const Codebook values{Alphabet::utf8(2),
                        concat(concat(Coprime{std::vector{3, 5, 11, 13}}, Choose{24, 3}),
                               Cycle{6, 2}, ReedSolomon{8, 8, 4}, Binary{5}, Segment{3})};
  CHECK(fixed.line() == parsed.line());
  CHECK(values.line() == parsed.line());
  CHECK(fixed.table() == parsed.table());
  CHECK(values.table() == parsed.table());
}

TEST_CASE("the codes without a digest follow their definitions") {
  const Codebook book = make_codebook("utf8:4/length+utf8bits");
  CHECK(ones_of(book, 'a') == std::vector{0, 4, 9, 10});
  CHECK(ones_of(book, book.char2int(U'é')) == std::vector{1, 4, 5, 10, 11, 12, 15, 17, 19});
  CHECK(ones_of(book, book.char2int(0)) == std::vector{0, 10, 11, 19});
  CHECK(ones_of(book, marker::soh) == std::vector{0, 4, 7, 8, 9, 10, 11});
  CHECK(ones_of(book, marker::pad).empty());
  CHECK(ones_of(make_codebook("chars:21-7E@200/onehot"), 126) == std::vector{126});
  CHECK(make_codebook("chars:21-7E@200/onehot").dimension() == 200);
}

TEST_CASE("periods beyond 64 bits saturate") {
  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  expected[98] = 99;  // Id 101 is the first after the 101 subsets that share 0 to 98.
  expected[99] = 100;
  CHECK(ones_of(make_codebook("utf8:4/choose:200,100"), 101) == expected);
  CHECK(ones_of(make_codebook("utf8:4/binary:70"), 6) == std::vector{1, 2});
  for (const char* code : {"choose:200,100", "binary:70", "rs:256,200,100", "choose:1024,1021",
                           "coprime:65521,65519,65497,65479,65449", "coprime:2097152"}) {
    const Codebook book = make_codebook(std::string("utf8:4/") + code);
    CHECK(book.decode(book.sparse("a😀\U0010FFFF")) == "a😀\U0010FFFF");
  }
}

TEST_CASE("the largest weight is the one that rows really have") {
  for (const char* line :
       {"utf8:1/utf8bits", "utf8:2/utf8bits", "utf8:3/utf8bits", "utf8:4/utf8bits",
        "utf8:2/binary:16", "utf8:1/segment:4", "chars:41-5A/utf8bits"}) {
    const Codebook book = make_codebook(line);
    INFO(line);
    CHECK(summarize(book, {}).max_weight == book.max_weight());
  }
}

TEST_CASE("a bad line is refused with its cause") {
  const std::vector<std::pair<std::string, std::string>> lines = {
      {"", "neither a preset"},
      {"utf8:5/segment", "no utf8:5"},
      {"latin/segment", "unknown alphabet 'latin'"},
      {"utf8:1/segment+", "unknown code '' at offset 8"},
      {"utf8:1/onehot:3", "unknown code"},
      {"utf8:1/segment:", "expected a decimal number"},
      {"utf8:1/segment:5", "from 1 to 4"},
      {"utf8:3/segment:2", "segment:3 fits"},
      {"utf8:1/coprime:4,6,35", "4 and 6 are not co-prime"},
      {"utf8:1/coprime:0,200", "0 is not from 1"},
      {"utf8:1/coprime:-3", "expected a decimal number at offset 8"},
      {"utf8:1/coprime:99999999999999999999999", "past the limit of 2097152"},
      {"utf8:1/coprime", "0 numbers"},
      {"utf8:1/choose:3,4", "k is more than N"},
      {"utf8:1/choose:5000,2000", "1024 ones"},
      {"utf8:2/choose:24,3", "only 2024 ids apart, but the alphabet needs 2055; choose:17,4"},
      {"utf8:1/coprime:3,5+coprime:3,5+cycle:200+length", "only 15 ids"},
      {"utf8:1/rs:6,6,3", "power of two"},
      {"utf8:1/rs:8,9,3", "k <= n <= q"},
      {"utf8:1/cycle:2097152,2097152+onehot", "limit of 4194304 columns"},
      {"chars:7E-21/segment", "descends"},
      {"chars:D800-DFFF/segment", "only surrogates"},
      {"chars:110000/segment", "past the limit of 10FFFF"},
      {"chars:21-7E,/segment", "expected a hexadecimal number at offset 12"},
      {"chars:21-7E@100/segment", "needs 127 ids"},
      {"chars:21@2097153/segment", "past the limit"},
      {std::string(limits::line_bytes + 1, 'x'), "longer than the limit"}};
  for (const auto& [line, cause] : lines) {
    CHECK_THROWS_AS(make_codebook(line), ConfigError);
    CHECK_THROWS_WITH(make_codebook(line), says(cause));
  }
  CHECK_NOTHROW(make_codebook("utf8:2/choose:17,4"));
  CHECK_THROWS_WITH((Coprime{3, -5}), says("-5"));
  std::string many = "utf8:1/onehot";
  for (std::size_t i = 0; i < limits::parts; ++i) many += "+length";
  CHECK_THROWS_WITH(make_codebook(many), says("64 parts"));
}

/// Gives the columns that it is told to, whatever its blocks say.
struct Liar {
  std::vector<Column> columns;
  static std::vector<Block> blocks() { return {Block::one_hot(2), Block::one_hot(2)}; }
  void ones(Id, Ones& row) const {
    for (const Column column : columns) row.add(column);
  }
};

TEST_CASE("a user's generator is sorted, is held to its blocks, and has no line") {
  const Codebook book{Alphabet::utf8(2), concat(Length{}, support::Digits{})};
  CHECK(ones_of(book, 233) == std::vector{1, 7, 17, 26});
  CHECK_FALSE(book.has_line());
  CHECK_THROWS_AS(book.line(), ConfigError);
  const auto encode = [](std::vector<Column> columns) {
    return Codebook(Alphabet::utf8(1), Liar{std::move(columns)}).dense("a");
  };
  CHECK(encode({3, 0}).sum() == 2);
  CHECK_THROWS_WITH(encode({0, 2, 3}), says("more ones"));
  CHECK_THROWS_WITH(encode({0, 1}), says("2 ones in the block at column 0"));
  CHECK_THROWS_WITH(encode({0, 0}), says("twice"));
  CHECK_THROWS_WITH(encode({0, 9}), says("block at column 2"));
}

}  // namespace codebooks
