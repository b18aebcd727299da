// The vectorizer, which runebook.sklearn wraps.
#include "runebook/vectorizer.hpp"

#include "sources.hpp"

namespace binding {
namespace vectorizing {

template <class Scalar>
nb::tuple transform(const NgramVectorizer& vectorizer, const Texts& texts, unsigned threads) {
  const auto with_indices = [&]<class Index>(Index) {
    return csr_arrays(unlocked_if(texts.work() > large_call / 8, [&] {
      return vectorizer.transform<Scalar, Index>(texts, threads);
    }));
  };
  try {
    return with_indices(std::int32_t{});  // Many of scikit-learn's models take no wider ones.
  } catch (const TextError&) {
    (void)vectorizer.transform(texts.counting_characters());  // This has Python's offset.
    throw;
  } catch (const SizeError&) {
    return with_indices(std::ptrdiff_t{});
  }
}

}  // namespace vectorizing

void add_vectorizer(nb::module_& module) {
  nb::class_<NgramVectorizer>(module, "Vectorizer")
      .def("__init__",
           [](NgramVectorizer* self, unsigned min_n, unsigned max_n, std::uint32_t n_features,
              bool lowercase, std::string_view strip_accents, std::string_view invalid, bool binary,
              std::string_view norm) {
             new (self) NgramVectorizer({min_n, max_n, n_features, lowercase,
                                         choice<StripAccents>("strip_accents", strip_accents),
                                         choice<Invalid>("invalid", invalid), binary,
                                         choice<Norm>("norm", norm)});
           })
      .def("save",
           [](const NgramVectorizer& self, const nb::bytes& path) { self.save(path_in(path)); })
      .def("transform",
           [](const NgramVectorizer& self, nb::handle items, bool doubles, unsigned threads) {
             const Texts texts(items, "text");
             return doubles ? vectorizing::transform<double>(self, texts, threads)
                            : vectorizing::transform<float>(self, texts, threads);
           });
}

}  // namespace binding
