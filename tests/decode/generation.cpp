// Greedy search, sampling and beam search, against a search through all texts.
#include "runebook/chain_head.hpp"
#include "support/catch.hpp"

namespace generation_tests {

using namespace runebook;
using support::says;
using Ids = std::vector<Id>;
using Texts = std::vector<std::pair<Ids, double>>;

/// A head over four characters, with a state that depends on the whole sequence.
struct Model {
  Codebook book = make_codebook("segment-2");
  IdSet letters = book.id_set("aéя.");
  ChainHead head{Chain(book, &letters),
                 {Matrix<float>::Identity(8, 8), Eigen::VectorXf::Zero(8),
                  state_of({1}).replicate(256, 1), weights(), Eigen::VectorXf::Zero(320)}};

  static Matrix<float> state_of(const Ids& ids) {
    std::uint64_t seed = 0;
    for (const Id id : ids) seed = Random::mix(seed + id);
    Random random(seed);
    Matrix<float> state(1, 8);
    for (float& value : state.reshaped()) value = static_cast<float>(random.normal());
    return state;
  }

  static Matrix<float> weights() {
    Matrix<float> all(320, 8);
    for (Id row = 0; row < 320; ++row) all.row(row) = state_of({row, row}) / 3;
    return all;
  }

  /// It rebuilds each sequence from `parents`, as a model with a cache would.
  [[nodiscard]] std::vector<Ids> generate(const std::vector<Ids>& prompts,
                                          const Generation& options) const {
    std::vector<Ids> cache;
    const auto step = [&](const GenerationStep& given) {
      std::vector<Ids> next = prompts;
      next.resize(given.sequences.size());
      Matrix<float> states(next.size(), 8);
      for (std::size_t i = 0; i < next.size(); ++i) {
        if (!given.parents.empty())
          (next[i] = cache.at(given.parents[i])).push_back(given.sequences[i].back());
        REQUIRE(next[i] == given.sequences[i]);
        states.row(static_cast<Eigen::Index>(i)) = state_of(next[i]);
      }
      cache = next;
      return states;
    };
    return head.generate(prompts, step, options);
  }

  /// Returns every text that can follow, with its log-probability.
  [[nodiscard]] Texts texts(const Ids& prompt, std::size_t longest) const {
    Texts all;
    const Matrix<float> logs = head.log_softmax(state_of(prompt), letters);
    for (Eigen::Index i = 0; i < 4; ++i) {
      const Id id = letters.ids()[i];
      Ids longer = prompt;
      longer.push_back(id);
      if (id == '.' || longest == 1) {
        all.emplace_back(Ids{id}, logs(i));
        continue;
      }
      for (const auto& [rest, log] : texts(longer, longest - 1)) {
        Ids own = rest;
        own.insert(own.begin(), id);
        all.emplace_back(own, logs(i) + log);
      }
    }
    return all;
  }
};

const std::vector<Ids> prompts = {{'a'}, {}, {'x', 'y', 'z'}, {'.'}, {0x44F, 'a'}};

TEST_CASE("greedy generation takes the likeliest id until a stop or the limit") {
  const Model model;
  const std::vector<Ids> found = model.generate(prompts, {.max_new_ids = 6, .stop = {'.'}});
  for (std::size_t i = 0; i < prompts.size(); ++i) {
    Ids all = prompts[i];
    Ids expected;
    do {
      all.push_back(expected.emplace_back(model.head.greedy(Model::state_of(all))[0]));
    } while (expected.back() != '.' && expected.size() < 6);
    CHECK(found[i] == expected);
  }
  const IdSet only = model.book.id_set("é");
  CHECK(model.generate({{'a'}}, {.max_new_ids = 2, .beams = 3, .allowed = &only})[0] ==
        Ids{0xE9, 0xE9});
  CHECK(model.generate(prompts, {.max_new_ids = 0}) == std::vector<Ids>(5));
  CHECK(model.generate({}, {}).empty());
}

TEST_CASE("enough beams find the best text, at any length penalty") {
  const Model model;
  for (const double penalty : {-0.5, 0.0, 1.0, 2.0}) {
    const std::vector<Ids> found = model.generate(
        prompts, {.max_new_ids = 4, .stop = {'.'}, .beams = 108, .length_penalty = penalty});
    for (std::size_t i = 0; i < prompts.size(); ++i) {
      const auto score = [&](const auto& text) {
        return text.second / std::pow(text.first.size(), penalty);
      };
      const Texts all = model.texts(prompts[i], 4);
      const auto is_worse = [&](const auto& a, const auto& b) { return score(a) < score(b); };
      CHECK(found[i] == std::max_element(all.begin(), all.end(), is_worse)->first);
    }
  }
}

TEST_CASE("sampled texts follow their probabilities and the seed") {
  const Model model;
  const Generation options{.max_new_ids = 2, .stop = {'.'}, .sampling = Sampling{}, .seed = 3};
  const std::vector<Ids> same(2000, Ids{'a'});
  const std::vector<Ids> drawn = model.generate(same, options);
  CHECK(drawn == model.generate(same, options));
  for (const auto& [text, log] : model.texts({'a'}, 2))
    CHECK(static_cast<double>(std::count(drawn.begin(), drawn.end(), text)) / 2000 ==
          support::Approx(std::exp(log)).margin(0.035));
}

TEST_CASE("generation refuses what it cannot do") {
  const Model model;
  CHECK_THROWS_WITH(model.generate(prompts, {.beams = 0}), says("from 1 to 4096 beams"));
  CHECK_THROWS_WITH(model.generate(prompts, {.sampling = Sampling{}, .beams = 2}),
                    says("draws nothing"));
  CHECK_THROWS_WITH(model.generate(prompts, {.stop = {99999}}), says("among the stop ids"));
  CHECK_THROWS_WITH(
      model.head.generate(prompts, [](const GenerationStep&) { return Model::state_of({}); }),
      says("1 states for 5 sequences"));
}

}  // namespace generation_tests
