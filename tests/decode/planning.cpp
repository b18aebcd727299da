#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "runebook/analysis/plan.hpp"
#include "runebook/analysis/summary.hpp"
#include "runebook/runebook.hpp"
#include "support/catch.hpp"
#include "support/generators.hpp"

namespace planning {

using namespace runebook;

std::uint32_t distance_of_all_pairs(const Codebook& book) {
  const Matrix<float> rows = book.table<float>().bottomRows(book.size() - 1);
  float least = 1e9;
  for (Eigen::Index a = 0; a < rows.rows(); ++a) {
    for (Eigen::Index b = 0; b < a; ++b)
      least = std::min(least, (rows.row(a) - rows.row(b)).squaredNorm());
  }
  return static_cast<std::uint32_t>(least);
}

TEST_CASE("the minimum distance is that of all pairs, and a bound never exceeds it") {
  std::vector<Codebook> books = {{Alphabet::utf8(1), support::Digits{}}};
  for (const char* alphabet : {"utf8:1/", "chars:21-E0@255/", "chars:21-E0@255;a,b/"}) {
    for (const char* code :
         {"segment", "utf8bits", "binary:9", "onehot", "rs:4,4,4", "rs:8,8,3", "rs:16,9,7",
          "coprime:3,5,7,11,13+choose:9,3", "choose:30,2+cycle:40,200,7",
          "rs:4,4,2+coprime:17,19+length", "coprime:5,7,8,9+cycle:4,9"}) {
      books.push_back(make_codebook(std::string(alphabet) + code));
    }
  }
  for (const Codebook& book : books) {
    INFO(book.code_line());
    const Distance distance = minimum_distance(book);
    CHECK((distance.exact && distance.bits == distance_of_all_pairs(book)));
    const Distance bound = minimum_distance(book, 0);
    CHECK((!bound.exact && bound.bits <= distance.bits));
  }
}

TEST_CASE("the presets have their known distances, all exact") {
  for (const Preset& preset : presets) {
    INFO(preset.name);
    const Distance distance = minimum_distance(make_codebook(preset.name));
    CHECK(distance.exact);
    if (preset.name.starts_with("choose")) CHECK(distance.bits == 2);
  }
  const Summary summary = summarize(make_codebook("rs-4"));
  CHECK((summary.distance.bits == 14 && summary.corrects() == 6));
  CHECK(summary.sparsity() == support::Approx(1 - 12.0 / 192));
  CHECK(minimum_distance(make_codebook("coprime-choose-4")).bits == 4);
  CHECK(summarize(make_codebook("utf8:2/segment+rs:8,8,4")).corrects() == 0);
}

TEST_CASE("the shortest codes are the known ones") {
  CHECK(shortest_choose(59328, 3) == 72);
  CHECK(shortest_choose(59328, 4) == 37);
  CHECK(shortest_choose(59328, 5) == 26);
  CHECK(shortest_choose(59328, 6) == 22);
  CHECK(shortest_moduli(1112071, 4, Moduli::prime) == std::vector<std::uint32_t>{23, 31, 37, 43});
  const std::vector<std::uint32_t> moduli = shortest_moduli(1112071, 4);
  CHECK(std::accumulate(moduli.begin(), moduli.end(), 0U) == 131);
  CHECK_NOTHROW(Codebook(Alphabet::utf8(4), Coprime{moduli}));
}

TEST_CASE("a plan fills its width, and ranks by distance and then sparsity") {
  for (const Column width : {8, 12, 32, 48, 64, 97, 128, 256, 384, 5000}) {
    INFO(width);
    const std::vector<Summary> codes = plan(Alphabet::utf8(width == 8 ? 1 : 2), width);
    REQUIRE_FALSE(codes.empty());
    for (std::size_t i = 0; i < codes.size(); ++i) {
      CHECK(codes[i].codebook.dimension() == width);
      if (i == 0) continue;
      CHECK(codes[i].distance.bits <= codes[i - 1].distance.bits);
      if (codes[i].distance.bits == codes[i - 1].distance.bits)
        CHECK(codes[i].ones >= codes[i - 1].ones);
    }
  }
  CHECK(plan(Alphabet::utf8(4), 192)[0].codebook.line() == "utf8:4/rs:16,12,6");
  CHECK_THROWS_WITH(plan(Alphabet::utf8(4), 20), support::says("need 21 to"));
}

TEST_CASE("a plan for input keeps within its budget, and gives wide-4 for 2,048 columns") {
  CHECK(plan_input(Alphabet::utf8(4), 2048)[0].codebook.line() == make_codebook("wide-4").line());
  CHECK(plan_input(Alphabet::european(), 2560)[0].codebook.code_line() == "onehot");
  for (const unsigned bytes : {1U, 2U}) {
    for (const Column budget : {12, 13, 21, 33, 64, 100, 134, 777, 2054}) {
      INFO(budget);
      const std::vector<Summary> codes = plan_input(Alphabet::utf8(bytes), budget);
      REQUIRE_FALSE(codes.empty());
      for (std::size_t i = 0; i < codes.size(); ++i) {
        CHECK(codes[i].codebook.dimension() <= budget);
        CHECK(codes[i].codebook.dimension() + 8 >= std::min(budget, codes[i].codebook.capacity()));
        if (i != 0) CHECK(codes[i].max_weight < codes[i - 1].max_weight);
      }
    }
  }
  CHECK_THROWS_WITH(plan_input(Alphabet::utf8(4), 0), support::says("need 21 to"));
}

}  // namespace planning
