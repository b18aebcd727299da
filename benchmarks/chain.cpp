// A chain head with random weights on 128-wide states.
#include "runebook/chain/layers.hpp"
#include "runebook/chain_head.hpp"
#include "timing.hpp"

int main(int argc, char** argv) {
  return bench::run(argc, argv, 1, "CODEBOOK", [](const std::vector<std::string>& given) {
    using namespace runebook;
    constexpr int width = 128;
    const Codebook book = make_codebook(given[0]);
    const Chain chain(book);
    // These logits have a standard deviation of about 3, so some ids are much likelier than others.
    const ChainHead head(
        chain,
        {Matrix<float>::Random(width, width) / 4, Eigen::VectorXf::Zero(width),
         Matrix<float>::Random(chain.outputs() - chain.blocks().back().width, width),
         Matrix<float>::Random(chain.outputs(), width) / 2, Eigen::VectorXf::Zero(chain.outputs()),
         Eigen::VectorXf::Zero(255 * static_cast<Eigen::Index>(detail::prefix_width(chain)))});
    const Matrix<float> states = Matrix<float>::Random(64, width);
    Random random(0);
    const auto one = [&] { return states.row(static_cast<Eigen::Index>(random.below(64))); };
    bench::add("build", [&] { return Chain(book); });
    bench::add("draw", [&] { return head.sample(one(), random); });
    bench::add("draw 64", [&] { return head.sample(states, random); });
    bench::add("draw at temperature 0.8", [&] { return head.sample(one(), random, {0.8}); });
    bench::add("draw from the top 20", [&] { return head.sample(one(), random, {.top_k = 20}); });
    bench::add("greedy", [&] { return head.greedy(one()); });

    // The flatter a distribution is, the less a search can rule out.
    for (const float scale : {1.0F, 0.3F, 0.0F}) {
      ChainWeights weights = head.weights();
      weights.output *= scale;
      const ChainHead flatter(chain, weights);
      const Matrix<float> logits = 5 * scale * Matrix<float>::Random(1, book.dimension());
      for (const Sampling cut : std::vector<Sampling>{{0.5},
                                                      {1.5},
                                                      {4},
                                                      {1, 2000},
                                                      {1, 0, 0.9},
                                                      {1.5, 0, 0.05},
                                                      {1.5, 500'000},
                                                      {1.5, 500'000, 0.9}}) {
        const std::string job = fmt::format("scale {}, temperature {}, top-k {}, top-p {}", scale,
                                            cut.temperature, cut.top_k, cut.top_p);
        bench::add("chain: " + job,
                   [&, flatter, cut] { return flatter.sample(one(), random, cut); });
        bench::add("blocks: " + job, [&, logits, cut] {
          return sample(book, Logits{logits}, random,
                        {.temperature = cut.temperature, .top_k = cut.top_k, .top_p = cut.top_p});
        });
      }
    }
    benchmark::RunSpecifiedBenchmarks();
  });
}
