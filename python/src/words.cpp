// Word codes and the search for the nearest words.
#include "arrays.hpp"
#include "runebook/compose.hpp"
#include "texts.hpp"

namespace binding {
namespace words {

using Matches = std::vector<std::vector<std::pair<std::string_view, float>>>;

Matches named(const Vocabulary& vocabulary, const std::vector<std::vector<Match>>& found) {
  Matches all(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const Match& match : found[i])
      all[i].emplace_back(vocabulary.int2symbol(match.id), match.score);
  }
  return all;
}

void make(Vocabulary* self, nb::handle words, const std::optional<std::vector<double>>& counts,
          const std::optional<std::string>& config) {
  const Texts tokens(words, "word");
  const Composer composer(config ? WordConfig::parse(*config) : WordConfig());
  const Unlocked unlocked;
  counts ? new (self) Vocabulary(tokens, *counts, composer)
         : new (self) Vocabulary(tokens, composer);
}

}  // namespace words

void add_words(nb::module_& module) {
  using namespace words;
  nb::class_<SearchOptions>(module, "SearchOptions")
      .def(nb::init<std::size_t, float, unsigned, double>());
  // A vocabulary never changes once Python has it, so searches need no lock.
  nb::class_<Vocabulary>(module, "Vocabulary")
      .def("__init__", make, "words"_a, "counts"_a.none(), "config"_a.none())
      .def("size", &Vocabulary::size)
      .def("words", [](const Vocabulary& self) { return self.symbols(); })
      .def("config", [](const Vocabulary& self) { return self.composer().config().line(); })
      .def(
          "has",
          [](const Vocabulary& self, nb::handle word) {
            try {
              return is_text(word) && self.find(text_in(word)) != no_id;
            } catch (const TextError&) {
              return false;
            }
          },
          "word"_a.none())
      .def("counts",
           [](const Vocabulary& self) {
             std::vector<double> counts(self.size());
             for (Id id = 0; id < self.size(); ++id) counts[id] = self.count(id);
             return to_numpy(std::move(counts));
           })
      .def("vectors",
           [](const Vocabulary& self, nb::handle words) {
             const Texts tokens(words, "word");
             return to_numpy(unlocked_if(true, [&] { return self.composer().matrix(tokens); }));
           })
      .def("nearest",
           [](const Vocabulary& self, nb::handle queries, const SearchOptions& options) {
             const Texts tokens(queries, "query");
             return unlocked_if(true,
                                [&] { return named(self, self.nearest_each(tokens, options)); });
           })
      .def("decode",
           [](const Vocabulary& self,
              const nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>& vectors,
              const SearchOptions& options) {
             return unlocked_if(true, [&] {
               return named(
                   self,
                   self.decode(as_rows(vectors.data(), vectors.size(), vectors.shape(1)), options));
             });
           });
}

}  // namespace binding
