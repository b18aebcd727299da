// The decoders and heads. The Python side flattens its arrays to rows before it calls these.
#include "arrays.hpp"
#include "runebook/heads.hpp"

namespace binding {
namespace decoding {

/// Returns `task(matrix)` for an array of float32 or float64, without holding the lock.
template <class Task>
auto with_floats(const InputArray& array, const Task& task) {
  const ConstArrayView rows = rows_in(array, false);
  const auto as = [&]<class T>(T) {
    const auto matrix = detail::map_of<T>(rows);
    return unlocked_if(true, [&] { return task(matrix); });
  };
  if (rows.type != ElementType::float32 && rows.type != ElementType::float64)
    throw nb::type_error("expected float32 or float64");
  return rows.type == ElementType::float32 ? as(float{}) : as(double{});
}

/// Does the same with the matrix wrapped as the output of a head.
template <class Task>
auto with_output(const InputArray& array, std::string_view form, std::string_view head,
                 const Task& task) {
  const auto activation = choice<Head>("head", head);
  if (form != "logits" && form != "probs")
    throw ConfigError("form must be 'logits' or 'probs', not " + excerpt(form));
  return with_floats(array, [&](const auto& matrix) {
    return form == "logits" ? task(Logits{matrix, activation})
                            : task(Probabilities{matrix, activation});
  });
}

nb::object decode_array(const Codebook& book, const InputArray& array, std::string_view form_name,
                        std::string_view head, const DecodeOptions& options) {
  const auto form = choice<Form>("form", form_name);
  const auto activation = choice<Head>("head", head);
  const ConstArrayView rows = rows_in(array, form == Form::ids);
  // One noisy vector can need a scan of the whole alphabet.
  const bool is_large = form != Form::ids || rows.rows > large_call;
  return to_numpy(
      unlocked_if(is_large, [&] { return decode_ids(book, form, rows, options, activation); }));
}

nb::object decode_sparse(const Codebook& book, const Vector<double>& values,
                         const Vector<std::int64_t>& columns, const Vector<std::int64_t>& offsets,
                         Eigen::Index width, const DecodeOptions& options) {
  const Eigen::Map<const SparseMatrix<double, std::int64_t>> rows(
      static_cast<Eigen::Index>(offsets.size()) - 1, width,
      static_cast<Eigen::Index>(values.size()), offsets.data(), columns.data(), values.data());
  return to_numpy(unlocked_if(true, [&] { return book.decode_ids(rows, options); }));
}

nb::tuple top_k(const Codebook& book, const InputArray& array, std::size_t k, std::string_view form,
                std::string_view head, const DecodeOptions& options) {
  const auto rank = [&](const auto& rows) { return book.top_k(rows, k, options); };
  Ranked best = form == "dense" ? with_floats(array, rank) : with_output(array, form, head, rank);
  return nb::make_tuple(to_numpy(std::move(best.ids)), to_numpy(std::move(best.scores)));
}

void add_heads(nb::module_& module) {
  nb::class_<Sampling>(module, "Sampling").def(nb::init<double, std::size_t, double>());
  module.def(
      "sample",
      [](const Codebook& book, const InputArray& array, std::string_view form,
         std::string_view head, const IdSet* allowed, const Sampling& sampling,
         std::uint64_t seed) {
        Random random(seed);
        return to_numpy(with_output(array, form, head, [&](const auto& output) {
          return sample(book, output, random,
                        {allowed, sampling.temperature, sampling.top_k, sampling.top_p});
        }));
      },
      "book"_a, "array"_a, "form"_a, "head"_a, "allowed"_a.none(), "sampling"_a, "seed"_a);
  module.def("log_probabilities",
             [](const Codebook& book, const InputArray& array, std::string_view form,
                std::string_view head, const Vector<std::int32_t>& ids) {
               return to_numpy(with_output(array, form, head, [&](const auto& output) {
                 return log_probabilities(book, output, ids_in(ids));
               }));
             });
  module.def("probabilities",
             [](const Codebook& book, const InputArray& array, std::string_view head) {
               const auto activation = choice<Head>("head", head);
               return to_numpy(with_floats(array, [&](const auto& logits) {
                 return probabilities(book, Logits{logits, activation});
               }));
             });
}

}  // namespace decoding

void add_decoding(nb::module_& module) {
  using namespace decoding;
  const auto make_set = [](IdSet* self, const Vector<std::int32_t>& ids,
                           const std::optional<std::string>& alphabet) {
    new (self) IdSet(ids_in(ids), alphabet ? std::optional(Alphabet(*alphabet)) : std::nullopt);
  };
  nb::class_<IdSet>(module, "IdSet")
      .def("__init__", make_set, "ids"_a, "alphabet"_a = nb::none())
      .def("__init__", [](IdSet* self, const Vector<std::int32_t>& ids,
                          const Codebook& book) { new (self) IdSet(ids_in(ids), book.alphabet()); })
      .def_prop_ro(
          "ids", [](const IdSet& set) { return to_numpy(set.ids()); }, nb::rv_policy::move,
          "The ids, in ascending order.")
      .def_prop_ro(
          "alphabet",
          [](const IdSet& set) {
            return set.alphabet() ? std::optional(set.alphabet()->line()) : std::nullopt;
          },
          "The line of the alphabet that the ids belong to.");
  const auto make_options = [](DecodeOptions* self, const IdSet* allowed,
                               std::vector<std::size_t> lengths, std::string_view padding,
                               bool stop_at_etx, bool show_markers, unsigned threads) {
    new (self)
        DecodeOptions{allowed,     std::move(lengths), choice<Padding>("padding_side", padding),
                      stop_at_etx, show_markers,       threads};
  };
  nb::class_<DecodeOptions>(module, "DecodeOptions")
      .def("__init__", make_options, "allowed"_a.none(), "lengths"_a, "padding"_a, "stop_at_etx"_a,
           "show_markers"_a, "threads"_a, nb::keep_alive<1, 2>());
  module.def("may_hold_ids",
             [](const InputArray& array) { return may_hold_ids(rows_in(array, false)); });
  module.def("decode_array", decode_array);
  module.def("decode_sparse", decode_sparse);
  module.def("texts", [](const Codebook& book, const Vector<std::int32_t>& ids,
                         const DecodeOptions& options) {
    return unlocked_if(ids.size() > large_call,
                       [&] { return book.decode_each(ids_in(ids), options); });
  });
  module.def("top_k", top_k);
  add_heads(module);
}

}  // namespace binding
