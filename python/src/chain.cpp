// Chains, the tables that let a framework compute their masks, and the file of a chain head.
#include <map>

#include "arrays.hpp"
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

/// Returns `(choices, masks)`. Each step has a table of its distinct masks, with a byte for each
/// column that is 1 if it can follow. An id's choice at a step is its place in that flattened
/// table, or -1 if it has no such step.
nb::tuple tables(const Chain& chain) {
  using Tree = detail::ChainTree;
  const Tree& tree = detail::tree_of(chain);
  const std::size_t steps = tree.blocks().size();
  Matrix<std::int32_t> choices = detail::new_matrix<std::int32_t>(tree.book().size(), steps);
  choices.setConstant(-1);
  std::vector<std::vector<std::uint8_t>> masks(steps);
  const auto is_before = [](std::span<const Column> a, std::span<const Column> b) {
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
  };
  using Places = std::map<std::span<const Column>, std::size_t, decltype(is_before)>;
  std::vector<Places> places(steps);
  Eigen::RowVectorX<std::int32_t> path(steps);
  const auto visit = [&](const auto& self, Tree::Node node, std::size_t step) -> void {
    if (tree.is_leaf(node)) {
      std::copy_n(path.data(), step, &choices(tree.id(node), 0));
      return;
    }
    const auto [place, is_new] = places[step].try_emplace(tree.next(node), masks[step].size());
    const std::size_t end = place->second + tree.blocks()[step].width;
    if (!std::in_range<std::int32_t>(end))
      throw SizeError("the masks of this chain take over 2 GB");
    if (is_new) masks[step].resize(end);
    Tree::Node child = tree.first_child(node);
    for (const Column column : tree.next(node)) {
      masks[step][place->second + column] = 1;
      path.data()[step] = static_cast<std::int32_t>(place->second + column);
      self(self, child++, step + 1);
    }
  };
  unlocked_if(true, [&] { visit(visit, Tree::root, 0); });
  nb::list all;
  for (std::size_t step = 0; step < steps; ++step)
    all.append(to_numpy(std::move(masks[step]), {places[step].size(), tree.blocks()[step].width}));
  return nb::make_tuple(to_numpy(std::move(choices)), all);
}

void save_head(const Chain& chain, const std::vector<InputArray>& arrays, const nb::bytes& path) {
  const auto at = [&](std::size_t i, bool is_vector) {
    const ConstArrayView rows = rows_in(arrays.at(i), is_vector);
    if (rows.type != ElementType::float32) throw nb::type_error("expected float32");
    return detail::map_of<float>(rows);
  };
  ChainHead(chain, {at(0, false), at(1, true), at(2, false), at(3, false), at(4, true)})
      .save(path_in(path));
}

nb::tuple load_head(const nb::bytes& path) {
  const std::filesystem::path name = path_in(path);
  const ChainHead head = unlocked_if(true, [&] { return ChainHead::load(name); });
  ChainWeights weights = head.weights();
  const auto flat = [](const Eigen::VectorXf& values) {
    return to_numpy(std::vector<float>(values.begin(), values.end()));
  };
  return nb::make_tuple(
      head.chain(), nb::make_tuple(to_numpy(std::move(weights.projection)), flat(weights.bias),
                                   to_numpy(std::move(weights.columns)),
                                   to_numpy(std::move(weights.output)), flat(weights.output_bias)));
}

}  // namespace chaining

void add_chain(nb::module_& module) {
  using namespace chaining;
  nb::class_<Chain>(module, "Chain")
      .def(nb::init<const Codebook&, const IdSet*>(), "book"_a, "allowed"_a.none(),
           nb::call_guard<Unlocked>())
      .def("codebook", &Chain::codebook)
      .def("allowed",
           [](const Chain& self) {
             return self.allowed() != nullptr ? to_numpy(self.allowed()->ids()) : nb::none();
           })
      .def("widths",
           [](const Chain& self) {
             std::vector<Column> widths;
             for (const Block& block : self.blocks()) widths.push_back(block.width);
             return widths;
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
      .def("log_probabilities",
           [](const Chain& self, nb::handle model, const Vector<std::int32_t>& ids) {
             return to_numpy(log_probabilities(self, Model(model), ids_in(ids)));
           })
      .def("top_k",
           [](const Chain& self, nb::handle model, std::size_t rows, std::size_t k) {
             Ranked best = top_k(self, Model(model), rows, k);
             return nb::make_tuple(to_numpy(std::move(best.ids)), to_numpy(std::move(best.scores)));
           })
      .def("sample",
           [](const Chain& self, nb::handle model, std::size_t rows, const Sampling& sampling,
              std::uint64_t seed) {
             Random random(seed);
             return to_numpy(sample(self, Model(model), rows, random, sampling));
           })
      .def("save_head", save_head);
  module.def("load_head", load_head);
}

}  // namespace binding
