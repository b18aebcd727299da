// Every decoder against a brute force in double precision, on inputs that are not rounded. These
// tests are also built with -O3 -ffast-math.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "runebook/heads.hpp"
#include "runebook/runebook.hpp"
#include "support/generators.hpp"
#include "support/samples.hpp"

namespace precision {

using namespace runebook;
using support::Approx;
using support::says;

/// Ranks every id by `score(ones)`, the lower id first on a tie.
template <class Score>
std::vector<Id> best_ids(const Codebook& book, std::size_t k, const Score& score) {
  std::vector<double> scores;
  book.for_each_row(book.all_ids(), [&](std::span<const Column> ones) {
    scores.push_back(ones.empty() ? 0 : score(ones));
  });
  std::vector<Id> ids(book.size() - 1);
  std::iota(ids.begin(), ids.end(), 1);
  std::partial_sort(
      ids.begin(), ids.begin() + static_cast<std::ptrdiff_t>(k), ids.end(),
      [&](Id a, Id b) { return scores[a] != scores[b] ? scores[a] > scores[b] : a < b; });
  ids.resize(k);
  return ids;
}

/// `volatile` keeps the order of the additions under -ffast-math.
template <class Row>
double sum_at(std::span<const Column> ones, const Row& row) {
  volatile double sum = 0;
  for (const Column one : ones) sum = sum + static_cast<double>(row[one]);
  return sum;
}

/// Rows with little noise, which the key search settles, and with much, which need the full scan.
template <class T>
Matrix<T> noisy_rows(const Codebook& book, double scale, double offset, Random& random) {
  Matrix<T> x(6, book.dimension());
  for (Eigen::Index i = 0; i < x.rows(); ++i) {
    const auto clean = book.dense(IdRange{1 + static_cast<Id>(random.below(book.size() - 1)), 1});
    for (Eigen::Index c = 0; c < x.cols(); ++c) {
      const volatile double value = offset + clean(c) + (i < 2 ? 0.2 : 3) * random.normal();
      x(i, c) = static_cast<T>(value * scale);
    }
  }
  return x;
}

template <class Wrap, class Rows, class Score>
void check_decoders(const Codebook& book, const Rows& x, const Wrap& wrap, const Score& score) {
  constexpr std::size_t k = 3;
  std::vector<Id> best;
  std::vector<Id> top;
  for (Eigen::Index i = 0; i < x.rows(); ++i) {
    const auto ids = best_ids(book, k, [&](auto ones) { return score(ones, x.row(i).data()); });
    best.push_back(ids[0]);
    top.insert(top.end(), ids.begin(), ids.end());
    CHECK(book.decode_ids(wrap(Rows(x.row(i))))[0] == ids[0]);
  }
  support::on_every_isa([&] {
    CHECK(book.decode_ids(wrap(x)) == best);
    const Ranked ranked = book.top_k(wrap(x), k);
    CHECK(std::vector<Id>(ranked.ids.data(), ranked.ids.data() + top.size()) == top);
  });
}

template <class T>
void check_cosines(const Codebook& book, const Matrix<T>& x) {
  check_decoders(
      book, x, [](const Matrix<T>& rows) { return rows; },
      [](auto ones, const T* row) { return sum_at(ones, row) / std::sqrt(ones.size()); });
}

std::vector<Codebook> books() {
  return {make_codebook("rs-2"),
          make_codebook("segment-2"),
          make_codebook("choose-coprime-2"),
          make_codebook("coprime-2"),
          make_codebook("utf8:2/binary:12+cycle:5"),
          Codebook(Alphabet::utf8(2), support::Digits{})};
}

TEST_CASE("vectors of any scale and offset decode as in double precision") {
  Random random(1);
  for (const Codebook& book : books()) {
    for (const double offset : {0.0, 1e5, -1e5, 1e9, -1e9}) {
      CAPTURE(book.dimension(), offset);
      for (const double scale : {1.0, 1e-295, 1e295}) {
        check_cosines(book, noisy_rows<double>(book, scale, offset, random));
      }
      for (const double scale : {1.0, 1e-30, 1e28}) {
        if (std::abs(offset) < 1e6)
          check_cosines(book, noisy_rows<float>(book, scale, offset, random));
      }
    }
  }
  const Codebook large = make_codebook("rs-3");
  check_cosines(large, noisy_rows<float>(large, 1, 1e5, random));
}

TEST_CASE("a huge negative mask leaves the other columns their precision") {
  Random random(2);
  for (const Codebook& book : books()) {
    for (const double mask : {-1e9, -1e307}) {
      Matrix<double> x = noisy_rows<double>(book, 1e-3, 0, random);
      for (double& value : x.reshaped()) value = random.below(8) == 0 ? mask : value;
      check_cosines(book, x);
    }
  }
}

TEST_CASE("logits of any scale and offset decode as in double precision") {
  Random random(3);
  const auto as_logits = [](const Matrix<double>& rows) { return Logits{rows}; };
  const auto as_sigmoids = [](const Matrix<double>& rows) { return Logits{rows, Head::sigmoid}; };
  // Where every id has every block, the normalisers are the same for all, and the sum decides.
  const auto sum = [](auto ones, const double* row) { return sum_at(ones, row); };
  for (const char* name : {"rs-2", "choose-coprime-2"}) {
    const Codebook book = make_codebook(name);
    for (const auto& [scale, offset] :
         {std::pair(1.0, 1e9), {1.0, -1e9}, {1e-12, 0.0}, {1e40, 0.0}, {1e305, 0.0}}) {
      CAPTURE(name, scale, offset);
      const Matrix<double> x = noisy_rows<double>(book, scale, offset, random);
      check_decoders(book, x, as_logits, sum);
      check_decoders(book, x, as_sigmoids, sum);
    }
    Matrix<double> logs = noisy_rows<double>(book, 20, -20, random);
    check_decoders(
        book, logs, [](const Matrix<double>& rows) { return Probabilities{rows.array().exp()}; },
        sum);
  }
}

TEST_CASE("exact probabilities decode, and give a certain id the log-probability 0") {
  const Codebook book = make_codebook("rs-4");
  const Matrix<float> x = book.dense("héllo");
  for (const Head head : {Head::softmax, Head::sigmoid}) {
    CHECK(book.decode(Probabilities{x, head}) == "héllo");
    CHECK(book.top_k(Probabilities{x, head}, 1).scores(1) == Approx(0).margin(1e-6));
  }
}

TEST_CASE("a logit of minus infinity has probability zero in every decoder and sampler") {
  const auto mask = detail::minus_infinity<float>();
  const auto is_mask = [&](float value) {
    return std::bit_cast<std::uint32_t>(value) == std::bit_cast<std::uint32_t>(mask);
  };
  const auto open_only = [&](const Codebook& book, std::string_view text) {
    Matrix<float> logits = Matrix<float>::Constant(1, book.dimension(), mask);
    book.for_each_row(text, [&](auto ones) {
      for (const Column one : ones) logits(one) = 0;
    });
    return logits;
  };
  Random random(4);
  for (const char* name : {"segment-4", "rs-4", "choose-coprime-2", "utf8:2/binary:12+rs:8,8,4"}) {
    for (const Head head : {Head::softmax, Head::sigmoid}) {
      CAPTURE(name);
      const Codebook book = make_codebook(name);
      const Matrix<float> x = open_only(book, "é");
      const Logits logits{x, head};
      CHECK(book.decode(logits) == "é");
      CHECK(book.decode(sample(book, logits, random, {.temperature = 1e300})) == "é");
      const Ranked ranked = book.top_k(logits, 2);
      CHECK((ranked.ids(1) == marker::pad && is_mask(ranked.scores(1))));
      CHECK(is_mask(static_cast<float>(log_probabilities(book, logits, book.ids("a"))[0])));
      CHECK((probabilities(book, logits).array() > 0).count() == book.dense<int>("é").sum());
      const IdSet other(book.ids("ab"));
      CHECK_THROWS_WITH(book.decode(logits, {.allowed = &other}), says("row 0: no id is possible"));
      CHECK_THROWS_WITH(sample(book, logits, random, {&other}), says("row 0: no id is possible"));
    }
  }
  // Each block has an open column here, but no id has all of them.
  const Codebook book = make_codebook("rs-3");
  Matrix<float> x = open_only(book, "a").replicate(2, 1);
  x.row(1).head(16) = open_only(book, "b").leftCols(16);
  CHECK_THROWS_WITH(book.decode(Logits{x}), says("row 1: no id is possible"));
  CHECK_THROWS_WITH(sample(book, Logits{x}, random), says("row 1: no id is possible"));
  x.row(1).head(16).setConstant(mask);
  CHECK_THROWS_WITH(softmax(book, x), says("row 1: no id is possible"));
  CHECK(binarize(book, Logits{x.topRows(1)}) == book.dense<std::uint8_t>("a"));
}

TEST_CASE("NaN is refused wherever a number is taken") {
  const volatile std::uint32_t bits = 0x7FC00000;
  const auto nan = std::bit_cast<float>(+bits);
  const Codebook book = make_codebook("rs-1");
  Matrix<float> x = book.dense("ab");
  Random random(5);
  CHECK_THROWS_AS(sample(book, Logits{x}, random, {.temperature = nan}), ConfigError);
  x(1, 5) = nan;
  CHECK_THROWS_WITH(book.decode(x), "row 1: column 5 is NaN");
  CHECK_THROWS_WITH(book.decode(Logits{x}), "row 1: column 5 is NaN");
  CHECK_THROWS_WITH(book.decode(Probabilities{x}), "row 1: column 5 is NaN");
}

}  // namespace precision
