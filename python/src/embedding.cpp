// The CPU kernels of the PyTorch layers. runebook/_kernels.py gives them arrays of the right
// shapes.
#include "runebook/embedding/row_sums.hpp"
#include "runebook/embedding/slices.hpp"
#include "runebook/text_embedding/lookups.hpp"
#include "sources.hpp"

namespace binding {
namespace embedding {

using Words = nb::ndarray<const std::int64_t, nb::c_contig, nb::device::cpu>;
using Rows = nb::ndarray<nb::c_contig, nb::device::cpu>;
using Kernel = detail::FunctionRef<void(const detail::Lookups&, const detail::Pooling*)>;

/// Runs the kernel on indices, whose last axis holds the rows of the table that a vector sums.
void run_on_indices(const Input& input, std::size_t rows, Kernel kernel) {
  const std::size_t ones = input.ids().shape(input.ids().ndim() - 1);
  const auto write = [&](std::size_t first, std::size_t count, detail::Plane* planes) {
    const auto index_at = [&](std::size_t i) {
      const std::int64_t index = input.source().other_id(first * ones + i);
      if (static_cast<std::uint64_t>(index) <= rows) return static_cast<Column>(index);
      throw RowError(fmt::format("the index {} is not from 0 to {}", index, rows),
                     first + i / ones);
    };
    detail::transpose_indices(count, ones, index_at, planes);
  };
  kernel({input.source().size() / ones, 1, std::vector(ones, 1.0F), write}, nullptr);
}

template <class Code>
void run_on_ids(const Code& code, OrderWeights orders, const Input& input, const Words& word_ids,
                std::size_t words, Kernel kernel) {
  const detail::Sequences sequences = input.sequences(detail::alphabet_of_code(code), {});
  std::optional<detail::Pooling> pooling;
  if (word_ids.is_valid())
    pooling =
        detail::pool_words(sequences, words, [&](std::size_t t) { return word_ids.data()[t]; });
  detail::with_lookups(code, orders, sequences, [&](const detail::Lookups& lookups) {
    kernel(lookups, pooling ? &*pooling : nullptr);
  });
}

/// Forwards it writes `vectors` from `table`, and backwards `table` from `vectors`.
void look_up(nb::handle code, bool equal_orders, nb::handle ids, const Words& word_ids,
             std::size_t words, const Rows& table, const Rows& vectors, bool backward,
             unsigned threads) {
  const Input input(ids);
  const auto run_as = [&]<class T>(T, const detail::Lookups& lookups,
                                   const detail::Pooling* pooling) {
    const std::size_t count = pooling != nullptr ? pooling->scales.size() : lookups.positions;
    if (vectors.dtype() != nb::dtype<T>() || table.dtype() != nb::dtype<T>() ||
        vectors.size() != count * lookups.slices * table.shape(1)) {
      throw SizeError("the vectors do not suit the weights");
    }
    auto* const cells = static_cast<T*>(table.data());
    auto* const out = static_cast<T*>(vectors.data());
    detail::prefer_huge_pages(backward ? cells : out, backward ? table.nbytes() : vectors.nbytes());
    backward ? detail::scatter_slices<T>(lookups, pooling, out,
                                         {cells, table.shape(0), table.shape(1)}, threads)
             : detail::gather_slices<T>(lookups, pooling, {cells, table.shape(0), table.shape(1)},
                                        out, threads);
  };
  const auto kernel = [&](const detail::Lookups& lookups, const detail::Pooling* pooling) {
    table.itemsize() == 4 ? run_as(float{}, lookups, pooling) : run_as(double{}, lookups, pooling);
  };
  const bool is_large = backward || input.source().size() * table.shape(1) > large_call;
  const auto run = [&](const auto& own) {
    detail::check_weights(own.dimension(), table.shape(0), table.shape(1));
    unlocked_if(is_large, [&] {
      run_on_ids(own, equal_orders ? OrderWeights::equal : OrderWeights::halved, input, word_ids,
                 words, kernel);
    });
  };
  if (code.is_none())
    return unlocked_if(is_large, [&] { run_on_indices(input, table.shape(0), kernel); });
  nb::isinstance<NgramCode>(code) ? run(nb::cast<const NgramCode&>(code))
                                  : run(nb::cast<const Codebook&>(code));
}

}  // namespace embedding

void add_embedding(nb::module_& module) {
  module.def("look_up", embedding::look_up, "code"_a.none(), "equal_orders"_a, "ids"_a,
             "word_ids"_a.none(), "words"_a, "table"_a.noconvert(), "vectors"_a.noconvert(),
             "backward"_a, "threads"_a);
}

}  // namespace binding
