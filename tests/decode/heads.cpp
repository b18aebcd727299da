#include <algorithm>
#include <cmath>
#include <vector>

#include "runebook/heads.hpp"
#include "runebook/random.hpp"
#include "runebook/runebook.hpp"
#include "support/catch.hpp"
#include "support/draws.hpp"

namespace heads {

using namespace runebook;
using support::Approx;

Matrix<float> random_logits(const Codebook& book, double spread, Random& random) {
  Matrix<float> logits(1, book.dimension());
  for (float& value : logits.row(0)) value = static_cast<float>(spread * random.normal());
  return logits;
}

/// Every id's probability, from the definition and the head's column probabilities.
std::vector<double> defined_probabilities(const Codebook& book, const Matrix<float>& p, Head head) {
  const Matrix<std::uint8_t> table = book.table();
  std::vector<double> all(book.size(), 1);
  all[marker::pad] = 0;
  for (Id id = 1; id < book.size(); ++id) {
    for (const Block& block : book.blocks()) {
      if (block.may_be_absent() && table.row(id).segment(block.offset, block.width).sum() == 0)
        continue;
      const bool independent = head == Head::sigmoid || block.is_free();
      for (Column c = block.offset, draws = 0; c < block.offset + block.width; ++c) {
        if (table(id, c) != 0) all[id] *= double{p(c)} * (independent ? 1 : ++draws);
        if (table(id, c) == 0 && independent) all[id] *= 1 - p(c);
      }
    }
  }
  return all;
}

TEST_CASE("the most probable id and log-probabilities follow the definition") {
  Random random(7);
  for (const char* name : {"segment-2", "coprime-choose-2", "rs-2", "utf8:2/binary:12+segment",
                           "utf8:2;a,b/segment"}) {
    for (const Head head : {Head::softmax, Head::sigmoid, Head::softmax, Head::sigmoid}) {
      INFO(name);
      const Codebook book = make_codebook(name);
      const Matrix<float> logits = random_logits(book, 1.5, random);
      const Matrix<float> p = probabilities(book, Logits{logits, head});
      const std::vector<double> expected = defined_probabilities(book, p, head);
      const std::vector<Id> best = {
          static_cast<Id>(std::max_element(expected.begin(), expected.end()) - expected.begin())};
      CHECK(book.decode_ids(Logits{logits, head}) == best);
      CHECK(book.decode_ids(Probabilities{p, head}) == best);
      CHECK(book.top_k(Logits{logits, head}, 3).scores(0) ==
            Approx(std::log(expected[best[0]])).epsilon(1e-4));
      for (const Id id : {Id{'a'}, Id{2000}}) {
        CHECK(log_probabilities(book, Logits{logits, head}, {&id, 1})[0] ==
              Approx(std::log(expected[id])).epsilon(1e-4));
      }
    }
  }
}

TEST_CASE("a segment head ignores the blocks of absent bytes") {
  const Codebook book = make_codebook();
  Matrix<float> logits = Matrix<float>::Zero(1, 452);
  logits(0) = 12;
  logits(4 + 'a') = 3;
  logits(260 + 7) = logits(324 + 8) = logits(388 + 9) = 90;
  CHECK(book.decode(Logits{logits}) == "a");
  CHECK(book.decode(Probabilities{softmax(book, logits)}) == "a");
  CHECK(binarize(book, Logits{logits}) == book.dense<std::uint8_t>("a"));
  CHECK(softmax(book, logits).sum() == Approx(5));
  CHECK(sigmoid(book, logits)(1) == Approx(0.5));
  CHECK_THROWS_WITH(book.decode(Probabilities{logits}), support::says("no probability"));
}

TEST_CASE("probabilities of exactly 0 and 1, and masked logits, decode") {
  const Codebook book = make_codebook("choose-coprime-4");
  const Matrix<float> x = book.dense("a中");
  CHECK(book.decode(Probabilities{x}) == "a中");
  CHECK(book.decode(Probabilities{x, Head::sigmoid}) == "a中");
  CHECK(book.decode(Logits{Matrix<float>((x.array() - 1) * 3e38F)}) == "a中");
}

TEST_CASE("targets and binarisation go block by block") {
  const Codebook book = make_codebook("utf8:2/segment+choose:5,2+binary:2");
  Matrix<std::int64_t> expected(3, 7);
  expected << 0, 97, -100, 2, 3, 1, 0, 1, 0xC3, 0x29, 0, 4, 1, 0, -100, -100, -100, -100, -100,
      -100, -100;
  CHECK(targets(book, std::vector<Id>{'a', 233, marker::pad}) == expected);

  const Codebook other = make_codebook("utf8:1/choose:4,2+coprime:3+binary:8");
  Matrix<float> logits(1, 15);
  logits << 1, 5, -2, 4, -3, -1, -2, 1, -1, 2, -1, -1, -1, -1, -1;
  Matrix<std::uint8_t> bits(1, 15);
  bits << 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0, 0, 0, 0;
  CHECK(binarize(other, Logits{logits}) == bits);
}

TEST_CASE("samples are seeded, allowed, and in proportion to the probabilities") {
  constexpr int draws = 3000;
  for (const char* name : {"segment-2", "choose-coprime-2", "coprime-2", "utf8:2/binary:12"}) {
    const Codebook book = make_codebook(name);
    const IdSet allowed(book.ids(IdRange{30, 700}));
    for (const SampleOptions& options : {SampleOptions{}, SampleOptions{&allowed, 0.7}}) {
      INFO(name << " at " << options.temperature);
      Random random(8);
      const Matrix<float> logits =
          random_logits(book, 1, random) + 2 * book.dense("ñ") + book.dense("a");
      std::vector<double> p = defined_probabilities(book, softmax(book, logits), Head::softmax);
      double total = 0;
      for (Id id = 0; id < book.size(); ++id) {
        const bool possible = options.allowed == nullptr || allowed.contains(id);
        total += p[id] = possible ? std::pow(p[id], 1 / options.temperature) : 0;
      }
      const Matrix<float> rows = logits.replicate(draws, 1);
      Random again = random;
      const std::vector<Id> ids = sample(book, Logits{rows}, random, options);
      CHECK(sample(book, Logits{logits}, again, options)[0] == ids[0]);

      // The largest gap between the two distribution functions: over 1.95 / sqrt(n) once in 1000.
      std::vector<double> seen(book.size());
      for (const Id id : ids) seen[id] += 1.0 / draws;
      double gap = 0;
      double largest_gap = 0;
      for (Id id = 0; id < book.size(); ++id) {
        REQUIRE((p[id] > 0 || seen[id] == 0));
        largest_gap = std::max(largest_gap, std::abs(gap += seen[id] - p[id] / total));
      }
      CHECK(largest_gap < 1.95 / std::sqrt(draws));
    }
  }
}

TEST_CASE("top-k and top-p cut whole ids, also where blocks are redundant") {
  for (const char* name : {"rs-2", "segment-1"}) {
    INFO(name);
    const Codebook book = make_codebook(name);
    Random random(9);
    const Matrix<float> logits = random_logits(book, 1, random);
    std::vector<Id> all(book.size());
    std::iota(all.begin(), all.end(), Id{0});
    const std::vector<double> logs =
        log_probabilities(book, Logits{logits.replicate(book.size(), 1)}, all);
    for (const Sampling s :
         std::vector<Sampling>{{}, {0.4}, {1, 6}, {1, 0, 0.8}, {2, 0, 0.3}, {0.5, 20, 0.9}}) {
      const SampleOptions options{nullptr, s.temperature, s.top_k, s.top_p};
      support::check_draws(sample(book, Logits{logits.replicate(1000, 1)}, random, options), logs,
                           s);
    }
  }
}

}  // namespace heads
