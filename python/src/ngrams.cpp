// The n-gram code.
#include "runebook/ngrams.hpp"

#include "sources.hpp"

namespace binding {
namespace ngrams {

Batch sequences_in(const Input& input, const EncodeOptions& options) {
  detail::Sequences sequences = unlocked_if(input.source().size() > large_call, [&] {
    return input.sequences(Alphabet::any(), options);
  });
  Batch batch;
  batch.ids = std::move(sequences.ids);
  batch.offsets = std::move(sequences.starts);
  return batch;
}

nb::object indices(const NgramCode& code, nb::handle source, nb::handle invalid,
                   nb::handle threads) {
  const EncodeOptions options{.invalid = choice<Invalid>("invalid", invalid),
                              .threads = whole_number("threads", threads)};
  const Input input(source);
  const Batch batch = sequences_in(input, options);
  const auto [rows, owner] =
      hand_over(unlocked_if(batch.ids.size() * code.max_weight() > large_call,
                            [&] { return code.indices(batch, options); }));
  Shape shape = leading_shape(input, batch.ids.size());
  shape.push_back(code.max_weight());
  return numpy_view(rows->data(), shape, owner);
}

nb::tuple sparse(const NgramCode& code, nb::handle source, nb::handle invalid, nb::handle threads) {
  const EncodeOptions options{.invalid = choice<Invalid>("invalid", invalid),
                              .threads = whole_number("threads", threads)};
  const Batch batch = sequences_in(Input(source), options);
  return sparse_arrays(code, batch, batch.ids.size(), options);
}

}  // namespace ngrams

void add_ngrams(nb::module_& module) {
  nb::class_<NgramCode>(module, "NgramCode")
      .def(nb::init<std::string_view>())
      .def("__init__",
           [](NgramCode* self, unsigned n, std::uint32_t rows, unsigned slices) {
             new (self) NgramCode({n, rows, slices});
           })
      .def_prop_ro("line", &NgramCode::line, "The canonical line, which is all that needs saving.")
      .def_prop_ro("n", &NgramCode::n, "The highest order.")
      .def_prop_ro("dimension", &NgramCode::dimension, "The number of columns in a row.")
      .def_prop_ro("max_weight", &NgramCode::max_weight,
                   "The number of ones in a row, which is the width of `indices`.")
      .def_prop_ro("tells_all_apart", &NgramCode::tells_all_apart,
                   "Whether, in each order, no two n-grams have the same ones.")
      .def_prop_ro(
          "moduli",
          [](const NgramCode& self) {
            const nb::dict moduli;
            for (const NgramOrder& order : self.orders()) moduli[nb::int_(order.n)] = order.moduli;
            return moduli;
          },
          "The moduli of each order.")
      .def("_indices", ngrams::indices, "source"_a.none(), "invalid"_a.none(), "threads"_a.none())
      .def("_sparse", ngrams::sparse, "source"_a.none(), "invalid"_a.none(), "threads"_a.none());
}

}  // namespace binding
