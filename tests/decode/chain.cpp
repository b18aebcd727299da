#include "runebook/chain/head_file.hpp"
#include "runebook/chain_head.hpp"
#include "runebook/heads/nucleus.hpp"
#include "support/scratch_folder.hpp"

#include <filesystem>
#include <set>
#include <sstream>

#include "support/draws.hpp"
#include "support/samples.hpp"
#include "support/thrown.hpp"

namespace chain_tests {

using namespace runebook;
using support::Approx;
using support::says;

constexpr float mask = -std::numeric_limits<float>::infinity();

/// Each row and prefix has random logits of its own. With `rows_differ` off, all rows are alike.
auto random_model(double scale, bool rows_differ = true) {
  return [=](const Prefixes& prefixes) {
    Matrix<float> logits(prefixes.size(), prefixes.width);
    for (std::size_t i = 0; i < prefixes.rows.size(); ++i) {
      std::uint64_t seed = rows_differ ? prefixes.rows[i] : 0;
      for (const Column column : prefixes[i]) seed = Random::mix(seed + column + 1);
      Random random(seed);
      for (float& logit : logits.row(static_cast<Eigen::Index>(i)))
        logit = static_cast<float>(scale * random.uniform());
    }
    return logits;
  };
}

/// Walks the chain by its public members, and returns the log-probability of each id in one row.
template <class Model>
std::vector<double> enumerate(const Chain& chain, const Model& model, std::size_t row = 0) {
  std::vector<double> logs(chain.codebook().size(), mask);
  std::vector<Column> prefix;
  const auto walk = [&](const auto& self, double log) -> void {
    const std::span<const Column> open = chain.next(prefix);
    if (open.empty()) {
      logs.at(chain.find(prefix)) = log;
      return;
    }
    const Matrix<float> logits =
        model(Prefixes{prefix.size(), chain.blocks()[prefix.size()].width, {&row, 1}, prefix});
    double sum = 0;
    for (const Column column : open) sum += std::exp(double{logits(column)});
    for (const Column column : open) {
      prefix.push_back(column);
      self(self, log + logits(column) - std::log(sum));
      prefix.pop_back();
    }
  };
  walk(walk, 0);
  return logs;
}

std::vector<Column> widths_of(std::string_view line) {
  const IdSet one(std::array<Id, 1>{32});
  std::vector<Column> widths;
  for (const Block& block : Chain(make_codebook(line), &one).blocks())
    widths.push_back(block.width);
  return widths;
}

TEST_CASE("the steps are the blocks that identify an id, which saved weights rely on") {
  using Widths = std::vector<Column>;
  CHECK(widths_of("segment-4") == Widths{256, 64, 64, 64});
  CHECK(widths_of("coprime-cycle-4") == Widths{23, 31, 37, 43});
  CHECK(widths_of("wide-4") == Widths{479, 543, 607});
  CHECK(widths_of("rs-4") == Widths(6, 16));
  CHECK(widths_of("chars:21-7E@5000/segment") == Widths{256, 64, 64, 64});
  CHECK(widths_of("utf8:2/cycle:4+coprime:47+choose:9,2+coprime:53+coprime:5") == Widths{47, 53});
  CHECK(widths_of("european") == Widths{3, 5, 11, 13, 4});
  CHECK(widths_of("utf8:1/coprime:3,5+onehot") == Widths{135});
  for (const char* line : {"choose-4", "choose-coprime-2", "utf8:4/binary:21", "utf8:4/utf8bits"}) {
    CHECK_FALSE(Chain::suits(make_codebook(line)));
    CHECK_THROWS_WITH(Chain(make_codebook(line)), says("segment-4 works"));
  }
}

TEST_CASE("steps and what can follow them are those of UTF-8") {
  const Chain chain(make_codebook("segment-4"));
  const Matrix<std::int64_t> steps = chain.steps(std::vector<Id>{'a', 0x4E16, marker::pad});
  CHECK(steps == Matrix<std::int64_t>{
                     {97, -100, -100, -100}, {0xE4, 0x38, 0x16, -100}, {-100, -100, -100, -100}});
  const auto next = [&](std::vector<Column> prefix) { return chain.next(prefix); };
  CHECK(next({}).size() == 128 + 30 + 16 + 5 + 6);
  CHECK(next({0xED}).back() == 0x1F);  // The surrogates follow.
  CHECK(next({0xF0}).front() == 0x10);
  CHECK(next({97}).empty());
  CHECK(next({0xC0}).empty());
  CHECK(chain.find(std::vector<Column>{0xC3, 0x29}) == 0xE9);
  CHECK(chain.find(std::vector<Column>{0xC3}) == no_id);
}

struct Halves {
  Id modulus;
  static std::vector<Block> blocks() { return {Block::one_hot(12), Block::one_hot(12)}; }
  void ones(Id id, Ones& row) const {
    row.add(id % modulus / 12);
    row.add(12 + id % modulus % 12);
  }
};

TEST_CASE("a user's generator makes a chain if its blocks do tell the ids apart") {
  CHECK(Chain(Codebook(Alphabet::utf8(1), Halves{144})).size() == 134);
  CHECK_THROWS_AS(Chain(Codebook(Alphabet::utf8(1), Halves{100})), ConfigError);
}

TEST_CASE("log-probabilities and the best ids equal brute force, and add up to one") {
  const IdSet some(make_codebook().ids("abcdé世界界😀\n"));
  for (const char* line : {"segment-2", "coprime-2", "rs-2", "european", "utf8:1/onehot",
                           "utf8:2;a,b/segment", "rs-4", "segment-4"}) {
    INFO(line);
    const Codebook book = make_codebook(line);
    const Chain chain(book, book.size() > 100000 ? &some : nullptr);
    for (const double scale : {0.0, 1.0, 12.0}) {
      const auto model = random_model(scale);
      const Ranked best = top_k(chain, model, 3, 7);
      for (Eigen::Index row = 0; row < 3; ++row) {
        const std::vector<double> logs = enumerate(chain, model, row);
        std::vector<Id> ids;
        for (Id id = 1; id < logs.size(); ++id) {
          if (logs[id] > mask) ids.push_back(id);
        }
        std::stable_sort(ids.begin(), ids.end(),
                         [&](Id a, Id b) { return logs[a] > logs[b] + 1e-12; });
        REQUIRE(ids.size() == chain.size());
        for (Eigen::Index i = 0; i < 7; ++i) {
          if (scale != 0) CHECK(best.ids(row, i) == ids[i]);
          CHECK(best.scores(row, i) == Approx(logs[ids[i]]).margin(1e-5));
        }
        if (row != 0) continue;
        const std::vector<double> given = log_probabilities(chain, random_model(scale, false), ids);
        double sum = 0;
        double error = 0;
        for (std::size_t i = 0; i < ids.size(); ++i) {
          sum += std::exp(given[i]);
          error = std::max(error, std::abs(given[i] - logs[ids[i]]));
        }
        CHECK(sum == Approx(1).margin(1e-10));
        CHECK(error < 1e-10);
      }
    }
  }
}

TEST_CASE("all of Unicode adds up to one", "[exhaustive]") {
  for (const char* line : {"segment-4", "coprime-4", "rs-4"}) {
    const Chain chain(make_codebook(line));
    const auto model = [](const Prefixes& prefixes) {
      return Eigen::RowVectorXd::LinSpaced(prefixes.width, 0, 3)
          .replicate(prefixes.size(), 1)
          .eval();
    };
    std::vector<Id> ids(chain.size());
    std::iota(ids.begin(), ids.end(), 1U);
    double sum = 0;
    for (const double log : log_probabilities(chain, model, ids)) sum += std::exp(log);
    CHECK(sum == Approx(1).margin(1e-9));
  }
}

TEST_CASE("draws from a chain follow the probabilities of whole ids") {
  Random random(5);
  for (const char* line : {"segment-2", "coprime-1"}) {
    INFO(line);
    const Chain chain(make_codebook(line));
    const auto model = random_model(7, false);
    const std::vector<double> logs = enumerate(chain, model);
    for (const Sampling sampling : std::vector<Sampling>{{},
                                                         {0.5},
                                                         {2.5},
                                                         {1e-200},
                                                         {1e200},
                                                         {1, 5},
                                                         {1, 0, 0.8},
                                                         {0.6, 0, 0.7},
                                                         {1.5, 0, 0.5},
                                                         {2, 9, 0.6}})
      support::check_draws(sample(chain, model, 1500, random, sampling), logs, sampling);
  }
}

TEST_CASE("draws from flat distributions, which list every id, are exact too") {
  Random random(7);
  const Chain chain(make_codebook("chars:20-BFF/coprime:53,59"));
  for (const double scale : {0.0, 2.0}) {
    const auto model = random_model(scale, false);
    std::vector<double> logs = enumerate(chain, model);
    for (double& log : logs) log = std::round(log * 1e9) / 1e9;
    for (const Sampling sampling :
         std::vector<Sampling>{{1, 0, 0.9}, {1.5, 0, 0.3}, {1, 2500}, {2, 2100, 0.5}})
      support::check_draws(sample(chain, model, 300, random, sampling), logs, sampling);
  }
}

TEST_CASE("draws from a large allowed set are exact, whether or not it has the likely ids") {
  Random random(10);
  const Chain chain(make_codebook("chars:20-2FFF/coprime:113,127"));
  const auto model = random_model(9, false);
  const std::vector<double> all = enumerate(chain, model);
  const std::vector<Id> ranked = support::by_probability(all);
  for (const std::size_t skipped : {3, 300}) {
    const IdSet allowed{std::span(ranked).subspan(skipped)};
    std::vector<double> logs(all.size(), mask);
    for (const Id id : allowed.ids()) logs[id] = all[id];
    for (const Sampling sampling : std::vector<Sampling>{{0.5}, {1, 1}, {2, 6, 0.8}})
      support::check_draws(sample(chain, model, 100, random, sampling, &allowed), logs, sampling);
  }
}

TEST_CASE("a long list is cut at exactly the k-th id, whatever its order") {
  Random random(8);
  for (const bool is_periodic : {false, true}) {
    // The scores fall so slowly that the last id of the nucleus is as likely as the first.
    detail::ScoredIds all;
    for (Id id = 0; id < 60'000; ++id) all.add({is_periodic && id % 251 == 0 ? -1.0 : 0.0, id});
    const Id last = is_periodic ? 4 : 3;  // There, the sample holds only the worst ids.
    std::set<Id> drawn;
    for (int i = 0; i < 30; ++i)
      drawn.insert(detail::ScoredIds(all).draw({1, 40'000, 4.0 / 40'000}, random));
    CHECK(drawn == std::set<Id>{last - 3, last - 2, last - 1, last});
  }
}

TEST_CASE("an allowed set in a call works as a mask on one softmax") {
  const Codebook book = make_codebook("segment-2");
  const Chain chain(book);
  const IdSet allowed = book.id_set("abéüяж");
  const auto model = random_model(5, false);
  const std::vector<double> all = enumerate(chain, model);
  double total = 0;
  for (const Id id : allowed.ids()) total += std::exp(all[id]);
  std::vector<double> logs(all.size(), mask);
  for (const Id id : allowed.ids()) logs[id] = all[id] - std::log(total);

  Eigen::Index asked = 0;
  const auto counting = [&](const Prefixes& prefixes) {
    asked += prefixes.size();
    return model(prefixes);
  };
  const Matrix<float> table = log_softmax(chain, counting, 2, allowed);
  CHECK(asked == 2 * 4);  // The root, and three first bytes.
  for (Eigen::Index i = 0; i < 6; ++i) CHECK(table(1, i) == Approx(logs[allowed.ids()[i]]));
  const std::vector<double> given =
      log_probabilities(chain, model, std::vector<Id>{0xE9, 'c', 0}, &allowed);
  CHECK(given[0] == Approx(logs[0xE9]));
  CHECK((given[1] == mask && given[2] == 0));
  const Ranked best = top_k(chain, model, 1, 99, &allowed);
  REQUIRE(best.ids.cols() == 6);
  for (Eigen::Index i = 0; i < 6; ++i) CHECK(best.ids(i) == support::by_probability(logs)[i]);
  Random random(9);
  for (const Sampling sampling : std::vector<Sampling>{{3}, {3, 4}, {5, 0, 0.8}, {5, 5, 0.7}})
    support::check_draws(sample(chain, model, 1000, random, sampling, &allowed), logs, sampling);
  const IdSet other = book.id_set("z");
  CHECK_THROWS_WITH(top_k(Chain(book, &allowed), model, 1, 1, &other), says("none of the allowed"));
}

TEST_CASE("ties are drawn evenly at any temperature") {
  const Chain chain(make_codebook("utf8:1/onehot"));
  Random random(6);
  const auto model = random_model(0);
  support::check_draws(sample(chain, model, 1000, random, {1e-20}), enumerate(chain, model), {});
}

TEST_CASE("masks rule ids out, and a row without a way on is an error") {
  const Chain chain(make_codebook("segment-2"));
  Matrix<float> first = Matrix<float>::Constant(2, 256, mask);
  Matrix<float> second = Matrix<float>::Constant(2, 64, mask);
  first.col('a').setZero();
  first.col(0xC3).setOnes();
  second.col(0x29).setZero();
  const auto model = [&](const Prefixes& prefixes) {
    const std::vector<std::size_t> rows(prefixes.rows.begin(), prefixes.rows.end());
    return Matrix<float>(
        (prefixes.step == 0 ? first : second)(rows, Eigen::seqN(0, prefixes.width)));
  };
  Random random(1);
  CHECK(top_k(chain, model, 1, 3).ids == Matrix<Id>{{0xE9, 'a', marker::pad}});
  CHECK(log_probabilities(chain, model, std::vector<Id>{0x430, marker::pad}) ==
        std::vector<double>{mask, 0});
  for (const Sampling sampling : std::vector<Sampling>{{}, {9}, {1, 4}, {2, 0, 0.99}}) {
    for (const Id id : sample(chain, model, 2, random, sampling)) CHECK((id == 'a' || id == 0xE9));
  }

  const auto row_refused = [&] {
    return support::thrown<RowError>([&] { return top_k(chain, model, 2, 1); }).value().row();
  };
  second(1, 0x29) = mask;
  CHECK(row_refused() == 1);
  first(0, 3) = std::numeric_limits<float>::quiet_NaN();
  CHECK(row_refused() == 0);
  CHECK_THROWS_WITH(sample(chain, model, 2, random), says("row 0: column 3 is NaN at step 0"));
  CHECK_THROWS_AS(sample(
                      chain, [](const Prefixes&) { return Matrix<float>(1, 9); }, 1, random),
                  SizeError);
  CHECK_THROWS_AS(sample(chain, model, 2, random, {.top_p = 0}), ConfigError);
  CHECK_THROWS_AS(log_probabilities(chain, model, std::vector<Id>{5000}), RowError);
}

ChainWeights random_weights(const Chain& chain, int inputs, int hidden) {
  return {Matrix<float>::Random(hidden, inputs), Eigen::VectorXf::Random(hidden),
          Matrix<float>::Random(chain.outputs() - chain.blocks().back().width, hidden),
          Matrix<float>::Random(chain.outputs(), hidden), Eigen::VectorXf::Random(chain.outputs())};
}

TEST_CASE("the head computes its formula") {
  for (const char* line : {"coprime-2", "utf8:1/onehot"}) {
    const Chain chain(make_codebook(line));
    ChainWeights w = random_weights(chain, 5, 19);
    const Eigen::Index width = static_cast<Eigen::Index>(detail::prefix_width(chain));
    w.prefix_bias = Eigen::VectorXf::Random(7 * width);
    const Matrix<float> states = Matrix<float>::Random(11, 5);
    const auto formula = [&](const Prefixes& prefixes) {
      Matrix<float> logits(prefixes.size(), prefixes.width);
      for (Eigen::Index i = 0; i < logits.rows(); ++i) {
        Eigen::VectorXf sum =
            w.projection * states.row(static_cast<Eigen::Index>(prefixes.rows[i])).transpose() +
            w.bias;
        Column first = 0;
        Eigen::Index number = 0;
        for (std::size_t step = 0; step < prefixes.step; first += chain.blocks()[step++].width) {
          sum += w.columns.row(first + prefixes[i][step]).transpose();
          number = number * chain.blocks()[step].width + prefixes[i][step];
        }
        logits.row(i) = (w.output * sum.cwiseMax(0) + w.output_bias).segment(first, prefixes.width);
        for (const Eigen::Index row : {number % 3, 3 + number % 4}) {
          if (prefixes.step != 0)
            logits.row(i) += 4 * w.prefix_bias.segment(row * width, prefixes.width);
        }
      }
      return logits;
    };
    const Ranked expected = top_k(chain, formula, 11, 4);
    const ChainHead head(chain, w);
    support::on_every_isa([&] {
      const Ranked best = head.top_k(states, 4);
      CHECK(best.ids == expected.ids);
      CHECK(best.scores.isApprox(expected.scores, 1e-4F));
      CHECK(head.log_probabilities(states, head.greedy(states))[9] ==
            Approx(expected.scores(9, 0)).margin(1e-4));
    });
    CHECK(head.greedy(Eigen::VectorXf(states.row(2))) == std::vector{expected.ids(2, 0)});
    CHECK(head.greedy(states.topRows(0)).empty());
    CHECK_THROWS_AS(head.greedy(states.leftCols(4)), SizeError);
    CHECK_THROWS_AS(head.greedy(states * mask), RowError);
    CHECK_THROWS_WITH(ChainHead(Chain(make_codebook("rs-2")), w), says("'columns'"));

    const support::ScratchFolder folder;
    head.save(folder / "x.head");
    const ChainWeights again = ChainHead::load(folder / "x.head").weights();
    CHECK((again.output == w.output && again.projection == w.projection &&
           again.prefix_bias == w.prefix_bias));
    w.prefix_bias.setZero(width + 1);
    CHECK_THROWS_WITH(ChainHead(chain, w), says("the prefix bias needs"));
  }
}

TEST_CASE("a stored head of format 1 opens, and a damaged one does not") {
  std::string stored = "RUNEHEAD";
  const auto put = [&](std::initializer_list<std::uint32_t> words) {
    for (const std::uint32_t word : words) detail::put_word(stored, word);
  };
  put({1, 23});
  stored += "chars:21-22/coprime:5,7";

  put({1, 1, 2, 33, 34});  // One input, one hidden unit, and the ids with the steps 3, 5 and 4, 6.
  for (int i = 0; i < 2 + 5 + 12 + 12; ++i)
    put({std::bit_cast<std::uint32_t>(static_cast<float>(i) / 8)});
  put({detail::checksum(stored)});
  const auto read = [](const std::string& bytes) {
    std::istringstream in(bytes);
    return detail::read_chain_file(in);
  };
  for (std::size_t at = 0; at < stored.size(); ++at) {
    std::string damaged = stored;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    CHECK_THROWS_AS(read(damaged), Error);
    CHECK_THROWS_AS(read(stored.substr(0, at)), FileError);
  }

  const support::ScratchFolder folder;
  const std::filesystem::path path = folder / "x.head";
  std::ofstream(path, std::ios::binary) << stored;
  const ChainHead head = ChainHead::load(path);
  const double gap = (0.125 + 1) / 8;
  CHECK(head.log_probabilities(Matrix<float>{{3}}, std::vector<Id>{34})[0] ==
        Approx(-std::log1p(std::exp(-gap))));
  head.save(path);
  std::ifstream saved(path, std::ios::binary);
  CHECK(std::string(std::istreambuf_iterator<char>(saved), {}) == stored);
}

}  // namespace chain_tests
