// The fast decoders against a comparison with every row.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "runebook/analysis/summary.hpp"
#include "runebook/code_words.hpp"
#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "support/generators.hpp"
#include "support/samples.hpp"

namespace nearest {

using namespace runebook;
using support::says;

class BruteForce {
 public:
  explicit BruteForce(const Codebook& book)
      : table_(book.indices(book.all_ids())), dimension_(static_cast<int>(book.dimension())) {}

  /// The cosine of every id up to a common factor, squared with its sign so that ties are exact.
  [[nodiscard]] std::vector<double> merits(const float* vector) const {
    std::vector<double> all(static_cast<std::size_t>(table_.rows()));
    const std::int32_t* cell = table_.data();
    const Eigen::Index width = table_.cols();
    for (double& merit : all) {
      double dot = 0;
      int weight = 0;
      for (; weight < width && cell[weight] != dimension_; ++weight) dot += vector[cell[weight]];
      merit = weight == 0 ? -std::numeric_limits<double>::infinity() : dot * std::abs(dot) / weight;
      cell += width;
    }
    return all;
  }

  [[nodiscard]] Id best(const float* vector) const {
    const std::vector<double> all = merits(vector);
    return static_cast<Id>(std::max_element(all.data(), all.data() + all.size()) - all.data());
  }

 private:
  Matrix<std::int32_t> table_;
  int dimension_;
};

/// Vectors of every kind, in steps of 1/1024 so that float sums are exact and ties are real.
Matrix<float> trial_vectors(const Codebook& book, int each, Random& random) {
  constexpr int kinds = 10;
  std::vector<Id> ids(static_cast<std::size_t>(kinds * each));
  for (Id& id : ids) id = 1 + static_cast<Id>(random.below(book.size() - 1));
  Matrix<float> x = book.dense(ids);
  for (Eigen::Index i = 0; i < x.rows(); ++i) {
    const auto noise = [&](double sigma) {
      for (float& v : x.row(i))
        v += static_cast<float>(std::round(1024 * sigma * random.normal()) / 1024);
    };
    const auto column = [&] { return static_cast<Eigen::Index>(random.below(book.dimension())); };
    switch (i % kinds) {
      case 1:
        noise(0.1);
        break;
      case 2:
        noise(0.3);
        break;
      case 3:
        noise(0.5);
        break;
      case 4:
        noise(1);
        break;
      case 5:  // Flipped bits.
        for (std::uint64_t n = 1 + random.below(6); n > 0; --n) {
          float& bit = x(i, column());
          bit = 1 - bit;
        }
        x(i, column()) = 1;
        break;
      case 6:  // All negative.
        noise(0.3);
        x.row(i).array() -= 4;
        break;
      case 7:
        x.row(i) += x.row(i - 7);
        break;  // Two rows tie.
      case 8:
        x.row(i).setConstant(i / kinds % 2 == 0 ? -1.0F : 1.0F);
        break;  // All tie.
      case 9:
        x.row(i).setZero();
        noise(1);
        break;
      default:
        break;
    }
  }
  return x;
}

void check_against_brute_force(const Codebook& book) {
  Random random(book.dimension());
  const Matrix<float> x =
      trial_vectors(book, book.size() > 100000 ? 1 : (book.size() > 3000 ? 4 : 12), random);
  const BruteForce brute(book);
  std::vector<Id> expected;
  for (Eigen::Index i = 0; i < x.rows(); ++i) expected.push_back(brute.best(x.row(i).data()));
  if (book.size() > 100000) {
    CHECK(book.decode_ids(x) == expected);
    return;
  }
  support::on_every_isa([&] { CHECK(book.decode_ids(x) == expected); });
  // Alone, a vector gets a longer search and a scan of its own.
  for (Eigen::Index i = 0; i < 10; ++i) CHECK(book.decode_ids(x.row(i))[0] == expected[i]);
}

TEST_CASE("every preset decodes as a brute-force search does", "[exhaustive]") {
  for (const Preset& preset : presets) {
    INFO(preset.name);
    check_against_brute_force(make_codebook(preset.name));
  }
}

TEST_CASE("so do the other codes, their concatenations, and a user's generator") {
  for (const char* line :
       {"utf8:3/binary:16", "utf8:3/utf8bits", "utf8:2/onehot", "utf8:2/binary:40",
        "utf8:2/segment:4+binary:3+binary:1", "utf8:3/length+coprime:255+coprime:256",
        "utf8:2/coprime:7,9+segment", "utf8:3/choose:200,20", "utf8:2/utf8bits+rs:4,4,2",
        "chars:41-5A,4E00-4E40,0@999/segment+cycle:3", "utf8:2/rs:8,8,8",
        "chars:21-7E@20000/onehot", "utf8:2;a,b,c/segment", "chars:41-5A;a,b/utf8bits+cycle:5",
        "utf8:1/coprime:1,2,3,5,7,11,13,17"}) {
    INFO(line);
    check_against_brute_force(make_codebook(line));
  }
  check_against_brute_force({Alphabet::utf8(2), support::Digits{}});
  check_against_brute_force({Alphabet::utf8(3), concat(support::Digits{5}, Coprime{101, 103})});
}

TEST_CASE("the k best come in order with their cosines, among the allowed ids") {
  for (const char* name : {"segment-3", "choose-coprime-2", "rs-3", "utf8:2/binary:12"}) {
    INFO(name);
    const Codebook book = make_codebook(name);
    Random random(5);
    const Matrix<float> x = trial_vectors(book, 1, random);
    std::vector<Id> some(book.size() / 3);
    for (Id& id : some) id = static_cast<Id>(random.below(book.size()));
    const IdSet allowed(some);
    for (const IdSet* set : {static_cast<const IdSet*>(nullptr), &allowed}) {
      const Ranked ranked = book.top_k(x, 7, {.allowed = set});
      const BruteForce brute(book);
      for (Eigen::Index i = 0; i < x.rows(); ++i) {
        std::vector<double> merits = brute.merits(x.row(i).data());
        for (Id id = 0; set != nullptr && id < book.size(); ++id) {
          if (!set->contains(id)) merits[id] = merits[0];
        }
        for (Eigen::Index j = 0; j < 7; ++j) {
          double& best = *std::max_element(merits.data(), merits.data() + merits.size());
          REQUIRE(std::cmp_equal(ranked.ids(i, j), &best - merits.data()));
          const double cosine = std::copysign(std::sqrt(std::abs(best)), best) / x.row(i).norm();
          CHECK(ranked.scores(i, j) == support::Approx(cosine).margin(1e-5));
          best = merits[0];
        }
      }
    }
  }
  const Codebook small = make_codebook("coprime-1");
  CHECK(small.top_k(small.dense("a"), 1000).ids.cols() == 134);
  CHECK_THROWS_AS(small.top_k(small.dense("a"), 0), ConfigError);
  const IdSet outside(std::vector<Id>{135});
  CHECK_THROWS_WITH(small.decode(small.dense("a"), {.allowed = &outside}),
                    says("135 is out of range"));
}

TEST_CASE("every character of utf8:4 round-trips through every family", "[exhaustive]") {
  for (const char* code : {"segment", "choose:45,5", "coprime:23,31,37,43", "rs:16,12,6",
                           "choose:45,5+coprime:3,7,11,13,17", "coprime:23,31,37,43+choose:58,5",
                           "coprime:23,31,37,43+cycle:11,17,30", "binary:21", "utf8bits"}) {
    INFO(code);
    const Codebook book = make_codebook(std::string("utf8:4/") + code);
    CHECK((book.decode_ids(Packed{book.bits(book.all_ids())}) == book.ids(book.all_ids())));
  }
  const Codebook one_hot = make_codebook("utf8:4/onehot");
  CHECK(one_hot.decode(one_hot.dense("a\U0010FFFF")) == "a\U0010FFFF");
}

TEST_CASE("every flip count within the promised radius is corrected") {
  Random random(6);
  for (const Preset& preset : presets) {
    const Codebook book = make_codebook(preset.name);
    const Summary summary = summarize(book);
    for (std::uint32_t flips = 1; flips <= summary.corrects(); ++flips) {
      INFO(preset.name << " with " << flips << " flips");
      std::vector<Id> ids(40);
      for (Id& id : ids) id = 1 + static_cast<Id>(random.below(book.size() - 1));
      Matrix<std::uint8_t> x = book.dense<std::uint8_t>(ids);
      for (Eigen::Index i = 0; i < x.rows(); ++i) {
        std::vector<int> columns(book.dimension());
        std::iota(columns.begin(), columns.end(), 0);
        random.shuffle(std::span(columns));
        // Every other row loses ones first, which chance alone would seldom do.
        if (i % 2 == 0)
          std::partition(columns.begin(), columns.end(), [&](int c) { return x(i, c) == 1; });
        for (std::uint32_t n = 0; n < flips; ++n) x(i, columns[n]) ^= 1;
      }
      const std::vector<RowCheck> checks = check_rows(book, x);
      for (std::size_t i = 0; i < ids.size(); ++i) {
        REQUIRE((checks[i].id == ids[i] && checks[i].corrected == flips));
      }
    }
  }
}

}  // namespace nearest
