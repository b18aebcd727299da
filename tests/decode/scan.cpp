// The scan that uses a code's structure, against scoring every id.
#include "runebook/decode/vector_scan.hpp"
#include "runebook/heads.hpp"
#include "runebook/runebook.hpp"
#include "support/draws.hpp"
#include "support/samples.hpp"

namespace scan_tests {

using namespace runebook;

std::vector<double> all_sums(const Matrix<Column>& rows, const Matrix<double>& x,
                             Eigen::Index row) {
  std::vector<double> sums(rows.rows());
  const double* const scores = &x(row, 0);
  const Column* ones = rows.data() + rows.cols();
  for (std::size_t id = 1; id < sums.size(); ++id, ones += rows.cols())
    sums[id] = detail::dot(std::span(ones, rows.cols()), scores);
  return sums;
}

void check_scan(const char* line) {
  INFO(line);
  const Codebook book = make_codebook(line);
  const detail::Candidates everything(detail::code_of(book), nullptr);
  REQUIRE(detail::VectorScan(detail::code_of(book), everything).uses_plan());
  const Matrix<Column> rows = book.indices<Column>(book.all_ids());
  Random random(2);
  // Pure noise, ties, the last id, a large offset, a tiny scale, outliers, and two rows in which
  // all or most ids tie.
  Matrix<double> x =
      Matrix<double>::NullaryExpr(8, book.dimension(), [&] { return random.normal(); });
  x.row(1) = x.row(1).array().round().min(1);
  x.row(2) = 0.3 * x.row(2) + book.dense<double>(IdRange{book.size() - 1, 1});
  x.row(3).array() += 1e13;
  x.row(4) *= 1e-280;
  for (Eigen::Index c = 0; c < x.cols(); c += 3) x(5, c) = -1e200;
  x.row(6).setConstant(0.1);
  x.row(7) = (x.row(7).array() > -1.3).cast<double>();
  std::vector<Id> odd;
  for (Id id = 1; id < book.size(); id += 2) odd.push_back(id);
  const IdSet allowed(odd);
  Matrix<Id> best(x.rows(), 5);
  std::vector<Id> best_odd;
  for (Eigen::Index row = 0; row < x.rows(); ++row) {
    const std::vector<double> sums = all_sums(rows, x, row);
    detail::TopK top(5);
    for (Id id = 1; id < book.size(); ++id) top.offer({sums[id], id});
    Id* out = &best(row, 0);
    for (const auto& entry : top.sorted()) *out++ = entry.id;
    best_odd.push_back(
        *std::max_element(odd.begin(), odd.end(), [&](Id a, Id b) { return sums[a] < sums[b]; }));
  }
  support::on_every_isa([&] {
    CHECK(book.top_k(x, 5).ids == best);
    CHECK(book.decode_ids(x, {.allowed = &allowed}) == best_odd);
  });
}

TEST_CASE("the quick scan is exact for every family") {
  for (const char* line :
       {"rs-3", "redundant-heavy-3", "utf8:3/rs:4,4,3+rs:64,5,3+length+cycle:700",
        "utf8:3/choose:400,2+choose:30,3+coprime:3,700,1", "utf8:3/rs:16,8,4+cycle:100",
        "utf8:3;a,b,c/length+coprime:255,256+cycle:9"})
    check_scan(line);
}

TEST_CASE("the quick scan is exact over all of Unicode", "[exhaustive]") {
  for (const char* line : {"rs-4", "utf8:4/rs:32,9,5", "wide-4", "choose-coprime-4",
                           "coprime-choose-4", "coprime-cycle-4"})
    check_scan(line);
}

TEST_CASE("draws through the quick scan follow the probabilities") {
  const Codebook book = make_codebook("rs-3");
  const Matrix<Column> rows = book.indices<Column>(book.all_ids());
  Random random(3);
  for (const double scale : {0.7, 3.0}) {
    const Matrix<double> x =
        Matrix<double>::NullaryExpr(1, book.dimension(), [&] { return scale * random.normal(); });
    const std::vector<double> sums = all_sums(rows, x, 0);
    support::check_draws(sample(book, Logits{x.replicate(600, 1)}, random), sums, {});
    support::check_draws(sample(book, Logits{x.replicate(100, 1)}, random, {nullptr, 0.1, 0, 0.9}),
                         sums, {0.1, 0, 0.9});
  }
}

}  // namespace scan_tests
