// Chains, the tables that let a framework compute their masks, and the weights of a chain head.
#include <map>

#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>

#include "arrays.hpp"
#include "runebook/batch/options.hpp"
#include "runebook/chain/layers.hpp"
#include "runebook/chain_head.hpp"
#include "texts.hpp"

namespace binding {
namespace chaining {

/// Calls a Python function with NumPy copies of the prefixes. It returns float32 or float64 rows.
class Model {
 public:
  explicit Model(nb::handle function) : function_(function) {}

  Matrix<double> operator()(const Prefixes& prefixes) const {
    const Shape shape = {prefixes.rows.size(), prefixes.step};
    const auto logits = nb::cast<InputArray>(call(
        function_, to_numpy(std::vector<std::int64_t>(prefixes.rows.begin(), prefixes.rows.end())),
        to_numpy(std::vector<std::int64_t>(prefixes.columns.begin(), prefixes.columns.end()),
                 shape)));
    const ConstArrayView rows = rows_in(logits, false);
    if (rows.type == ElementType::float32) return detail::map_of<float>(rows).cast<double>();
    return detail::map_of<double>(rows);
  }

 private:
  nb::handle function_;
};

using Floats = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;
/// These are the members of `ChainWeights`, and then the two gains less 1.
using Weights = std::array<Floats, 7>;

detail::ChainView view_of(const Chain& chain, const Weights& weights) {
  if (weights[0].ndim() != 2 || weights[6].size() != 2)
    throw SizeError("a head needs a matrix as its projection, and two gains");
  detail::ChainView view{weights[0].shape(1),
                         weights[0].shape(0),
                         {},
                         {weights[6].data()[0] + 1, weights[6].data()[1] + 1}};
  for (std::size_t i = 0; i < view.weights.size(); ++i)
    view.weights[i] = {weights[i].data(), weights[i].size()};
  view.check_sizes(chain);
  return view;
}

/// `model` is a number of rows and a function, or the states and the weights of a head. Those are
/// read where they lie, so no copy can go stale.
void with_model(const Chain& chain, const nb::tuple& model, detail::UseModel use) {
  if (PyCallable_Check(model[1].ptr()) != 0) {
    const Model function(model[1]);
    return use(detail::asking(detail::tree_of(chain), function), nb::cast<std::size_t>(model[0]));
  }
  const auto states = nb::cast<Floats>(model[0]);
  const auto weights = nb::cast<Weights>(model[1]);
  const detail::ChainView view = view_of(chain, weights);
  const auto rows = as_rows(states.data(), states.size(), view.inputs);
  unlocked_if(true,
              [&] { detail::with_head(chain, view, detail::DenseInput(rows, view.inputs), use); });
}

template <class Question>
auto answer(const Chain& chain, const nb::tuple& model, const IdSet* allowed,
            const Question& question) {
  std::invoke_result_t<Question, detail::ChainQuery> result;
  with_model(chain, model, [&](detail::AskModel ask, std::size_t rows) {
    result = question({detail::tree_of(chain), ask, rows, allowed});
  });
  return result;
}

/// Returns a row for each sequence, with PAD on one side.
nb::object padded(std::span<const std::vector<Id>> sequences, Side side) {
  std::size_t width = 0;
  for (const std::vector<Id>& ids : sequences) width = std::max(width, ids.size());
  std::vector<std::int64_t> all(sequences.size() * width);
  std::int64_t* row = all.data();
  for (const std::vector<Id>& ids : sequences) {
    std::copy(ids.begin(), ids.end(), row + (side == Side::left ? width - ids.size() : 0));
    row += width;
  }
  return to_numpy(std::move(all), {sequences.size(), width});
}

/// `step(ids, parents)` returns what `with_model` takes.
nb::object generate(const Chain& chain, nb::handle step, std::vector<std::vector<Id>> prompts,
                    std::size_t max_new_ids, const std::vector<Id>& stop, const Sampling* sampling,
                    std::uint64_t seed, std::size_t beams, double length_penalty,
                    const IdSet* allowed) {
  Generation options{max_new_ids, stop, {}, seed, beams, length_penalty, allowed};
  if (sampling != nullptr) options.sampling = *sampling;
  const auto run = [&](const GenerationStep& given, detail::UseModel use) {
    const nb::object parents =
        to_numpy(std::vector<std::int64_t>(given.parents.begin(), given.parents.end()));
    with_model(chain, nb::cast<nb::tuple>(call(step, padded(given.sequences, Side::left), parents)),
               use);
  };
  return padded(detail::generate(detail::tree_of(chain), run, std::move(prompts), options),
                Side::right);
}

/// Returns the chain as a finite automaton, in which prefixes with the same continuations share a
/// state. Each step has a table with a row for each state, which holds the next step's state after
/// each column, or -1 if that cannot follow.
nb::list tables(const Chain& chain) {
  using Tree = detail::ChainTree;
  using Moves = std::vector<std::pair<Column, std::int32_t>>;
  const Tree& tree = detail::tree_of(chain);
  std::vector<std::map<Moves, std::int32_t>> states(tree.blocks().size());
  const auto state_of = [&](const auto& self, Tree::Node node, std::size_t step) -> std::int32_t {
    Moves moves;
    moves.reserve(tree.next(node).size());
    Tree::Node child = tree.first_child(node);
    for (const Column column : tree.next(node)) {
      moves.emplace_back(column, tree.is_leaf(child) ? 0 : self(self, child, step + 1));
      ++child;
    }
    return states[step].try_emplace(std::move(moves), states[step].size()).first->second;
  };
  unlocked_if(true, [&] { state_of(state_of, Tree::root, 0); });
  nb::list all;
  for (std::size_t step = 0; step < states.size(); ++step) {
    // A step that no id reaches gets one row too, in which any column can follow.
    Matrix<std::int32_t> table = detail::new_matrix<std::int32_t>(
        std::max<std::size_t>(states[step].size(), 1), tree.blocks()[step].width);
    table.setConstant(states[step].empty() ? 0 : -1);
    for (const auto& [moves, state] : states[step]) {
      for (const auto& [column, next] : moves) table(state, column) = next;
    }
    all.append(to_numpy(std::move(table)));
  }
  return all;
}

void save_head(const Chain& chain, const Weights& weights, const nb::bytes& path) {
  const detail::ChainView view = view_of(chain, weights);
  const auto at = [&](std::size_t i, std::size_t columns) {
    return as_rows(weights[i].data(), weights[i].size(), columns);
  };
  ChainHead(chain, {at(0, view.inputs) * view.gains[0], at(1, 1) * view.gains[0],
                    at(2, view.hidden) * view.gains[1], at(3, view.hidden), at(4, 1), at(5, 1)})
      .save(path_in(path));
}

/// With a name, the file holds safetensors.
nb::tuple load_head(const nb::bytes& path, const std::optional<std::string>& name) {
  const std::filesystem::path place = path_in(path);
  const ChainHead head = unlocked_if(true, [&] {
    if (!name) return ChainHead::load(place);
    Safetensors file(place);
    return ChainHead::load(file, *name);
  });
  ChainWeights weights = head.weights();
  const auto flat = [](const Eigen::VectorXf& values) {
    return to_numpy(std::vector<float>(values.begin(), values.end()));
  };
  return nb::make_tuple(
      head.chain(),
      nb::make_tuple(to_numpy(std::move(weights.projection)), flat(weights.bias),
                     to_numpy(std::move(weights.columns)), to_numpy(std::move(weights.output)),
                     flat(weights.output_bias), flat(weights.prefix_bias)));
}

}  // namespace chaining

void add_chain(nb::module_& module) {
  using namespace chaining;
  using Query = detail::ChainQuery;
  nb::class_<Chain>(module, "Chain")
      .def(nb::init<const Codebook&, const IdSet*>(), "book"_a, "allowed"_a.none(),
           nb::call_guard<Unlocked>())
      .def("codebook", &Chain::codebook)
      .def("allowed",
           [](const Chain& self) {
             return self.allowed() != nullptr ? to_numpy(self.allowed()->ids()) : nb::none();
           })
      .def("blocks",
           [](const Chain& self) {
             std::vector<std::pair<Column, Column>> blocks;
             for (const Block& block : self.blocks())
               blocks.emplace_back(block.offset, block.width);
             return blocks;
           })
      .def("steps",
           [](const Chain& self, const Vector<std::int32_t>& ids) {
             return to_numpy(self.steps(ids_in(ids)));
           })
      .def("next",
           [](const Chain& self, const std::vector<Column>& prefix) {
             return to_numpy(
                 std::vector<Column>(self.next(prefix).begin(), self.next(prefix).end()));
           })
      .def("find",
           [](const Chain& self, const std::vector<Column>& steps) {
             return self.find(steps) == no_id ? std::nullopt : std::optional(self.find(steps));
           })
      .def("tables", tables)
      .def(
          "log_probabilities",
          [](const Chain& self, const nb::tuple& model, const IdSet* allowed,
             const Vector<std::int32_t>& ids) {
            return to_numpy(answer(self, model, allowed, [&](const Query& query) {
              return query.log_probabilities(ids_in(ids));
            }));
          },
          "model"_a, "allowed"_a.none(), "ids"_a)
      .def("log_softmax",
           [](const Chain& self, const nb::tuple& model, const IdSet& allowed) {
             return to_numpy(answer(self, model, &allowed,
                                    [](const Query& query) { return query.log_softmax(); }));
           })
      .def(
          "top_k",
          [](const Chain& self, const nb::tuple& model, const IdSet* allowed, std::size_t k) {
            Ranked best =
                answer(self, model, allowed, [&](const Query& query) { return query.top_k(k); });
            return nb::make_tuple(to_numpy(std::move(best.ids)), to_numpy(std::move(best.scores)));
          },
          "model"_a, "allowed"_a.none(), "k"_a)
      .def(
          "sample",
          [](const Chain& self, const nb::tuple& model, const IdSet* allowed,
             const Sampling& sampling, std::uint64_t seed) {
            Random random(seed);
            return to_numpy(answer(self, model, allowed, [&](const Query& query) {
              return query.sample(random, sampling);
            }));
          },
          "model"_a, "allowed"_a.none(), "sampling"_a, "seed"_a)
      .def("generate", generate, "step"_a, "prompts"_a, "max_new_ids"_a, "stop"_a,
           "sampling"_a.none(), "seed"_a, "beams"_a, "length_penalty"_a, "allowed"_a.none())
      .def("save_head", save_head);
  module.def("load_head", load_head, "path"_a, "name"_a.none());
}

}  // namespace binding
