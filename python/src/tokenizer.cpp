// The tokenizer, and the batches that it makes.
#include "runebook/tokenizer.hpp"

#include <variant>

#include "arrays.hpp"
#include "parts.hpp"
#include "runebook/masking.hpp"

namespace binding {
namespace tokenizing {

/// The texts of a batch, and the second texts if they are pairs.
template <class List>
struct Inputs {
  List texts;
  std::optional<List> pairs;

  [[nodiscard]] std::size_t work() const { return texts.work() + (pairs ? pairs->work() : 0); }

  [[nodiscard]] Inputs counting_characters() const {
    return {texts.counting_characters(),
            pairs ? std::optional(pairs->counting_characters()) : std::nullopt};
  }

  Batch encode(BatchEncoder& encoder) const {
    return std::move(pairs ? encoder.encode(texts, *pairs) : encoder.encode(texts));
  }
};

/// A batch keeps its texts, so that the offsets can be computed when they are asked for.
struct Encoded {
  Batch batch;
  std::variant<Inputs<Texts>, Inputs<Sentences>, Inputs<PartLists>> inputs;

  [[nodiscard]] Shape shape() const {
    return batch.options.padding == Padding::none ? Shape{batch.ids.size()}
                                                  : Shape{batch.size(), batch.width};
  }

  [[nodiscard]] nb::object offsets() const {
    const auto find = [&](const auto& given) {
      const auto own = given.counting_characters();
      return unlocked_if(own.work() > large_call, [&] {
        return own.pairs ? offset_mapping(batch, own.texts, *own.pairs)
                         : offset_mapping(batch, own.texts);
      });
    };
    const auto [spans, owner] = hand_over(std::visit(find, inputs));
    // Hugging Face gives (0, 0) to all that is not text.
    for (Span& span : *spans) span = span.begin == span.end ? Span{0, 0} : span;
    Shape sizes = shape();
    sizes.push_back(2);
    return numpy_view(reinterpret_cast<std::int64_t*>(spans->data()), sizes, owner);
  }
};

class PythonTokenizer {
 public:
  explicit PythonTokenizer(const Settings& settings) : tokenizer(settings) {}

  template <class List>
  Encoded encode(nb::handle texts, nb::handle pairs) {
    Inputs<List> inputs{{texts, "text"}, std::nullopt};
    if (!pairs.is_none()) inputs.pairs.emplace(pairs, "second text");
    try {
      return {encode(inputs), std::move(inputs)};
    } catch (const TextError&) {
      encode(inputs.counting_characters());  // This throws the same error, with Python's offset.
      throw;
    }
  }

  Tokenizer tokenizer;

 private:
  /// Small batches share one encoder's memory, which is safe because they hold the lock.
  template <class List>
  Batch encode(const Inputs<List>& inputs) {
    const bool is_large = inputs.work() > large_call;
    if (!inputs.pairs && cuts_only_pairs_)
      return unlocked_if(is_large, [&] { return uncut(inputs); });
    if (!is_large) return inputs.encode(shared_);
    BatchEncoder own = tokenizer.batch_encoder();
    return unlocked_if(true, [&] { return inputs.encode(own); });
  }

  /// In Hugging Face's tokenizers, "only_second" never cuts a text that is not in a pair.
  template <class List>
  [[nodiscard]] Batch uncut(const Inputs<List>& inputs) const try {
    Settings settings = tokenizer.settings();
    settings.batch.overflow = Overflow::error;
    settings.batch.overlap = 0;
    BatchEncoder own = Tokenizer(settings).batch_encoder();
    return inputs.encode(own);
  } catch (const TextError& error) {
    (void)tokenizer.encode(inputs.texts);  // This throws if the text has any other fault.
    throw TextError(
        "the text is longer than max_length, and truncation=\"only_second\" cuts only the second "
        "text of a pair",
        error.place());
  }

  bool cuts_only_pairs_ = tokenizer.settings().batch.truncation == Truncation::only_second &&
                          tokenizer.settings().batch.overflow != Overflow::error &&
                          !tokenizer.settings().batch.packs();
  BatchEncoder shared_ = tokenizer.batch_encoder();
};

void add_encoded(nb::module_& module) {
  nb::class_<Encoded>(module, "Encoded")
      .def("ids",
           [](nb::pointer_and_handle<Encoded> self) {
             return numpy_view(self.p->batch.ids.data(), self.p->shape(), self.h);
           })
      .def("word_ids",
           [](const Encoded& self) {
             return to_numpy(self.batch.word_ids,
                             self.batch.word_ids.empty() ? Shape{0} : self.shape());
           })
      .def("mask", [](const Encoded& self) { return to_numpy(self.batch.mask(), self.shape()); })
      .def("special_mask",
           [](const Encoded& self) { return to_numpy(self.batch.special_mask(), self.shape()); })
      .def("type_ids",
           [](const Encoded& self) { return to_numpy(self.batch.type_ids(), self.shape()); })
      .def("position_ids",
           [](const Encoded& self) { return to_numpy(self.batch.position_ids(), self.shape()); })
      .def("lengths", [](const Encoded& self) { return to_numpy(self.batch.lengths); })
      .def("offsets", &Encoded::offsets)
      .def("strings",
           [](const Encoded& self) {
             std::vector<std::size_t> strings;
             for (const Batch::Origin& origin : self.batch.origins)
               strings.push_back(origin.string);
             return to_numpy(std::move(strings));
           })
      .def("masked",
           [](const Encoded& self,
              const nb::ndarray<const std::int32_t, nb::c_contig, nb::device::cpu>& ids,
              double probability, std::uint64_t seed) {
             Batch copy = self.batch;
             if (ids.size() != copy.ids.size())
               throw SizeError("input_ids no longer has the shape that the tokenizer gave it");
             std::copy_n(ids.data(), ids.size(), copy.ids.data());
             std::vector<std::int64_t> labels = unlocked_if(copy.ids.size() > large_call, [&] {
               return mask_characters(copy, probability, seed);
             });
             return nb::make_tuple(to_numpy(std::move(copy.ids), self.shape()),
                                   to_numpy(std::move(labels), self.shape()));
           })
      .def("arguments", [](const Encoded& self) {
        const auto arguments = [&](const auto& own) {
          return nb::make_tuple(own.texts.source(), own.pairs ? own.pairs->source() : nb::none(),
                                self.inputs.index() == 1);
        };
        return std::visit(arguments, self.inputs);
      });
}

}  // namespace tokenizing

void add_tokenizer(nb::module_& module) {
  using namespace tokenizing;
  add_encoded(module);
  using Strings = std::vector<std::string>;
  const auto make = [](PythonTokenizer* self, const Codebook& book, std::string_view normalization,
                       nb::handle invalid, nb::handle unknown, std::string_view padding,
                       std::size_t max_length, bool fixed_length, std::size_t multiple,
                       std::string_view overflow, std::size_t overlap, bool stx, bool etx,
                       bool only_second, bool space_between_words, const Strings& special_tokens,
                       const Strings& prefix, const Strings& suffix, const Strings& separator,
                       std::string_view truncation_side, bool whole_graphemes, bool split_words,
                       std::size_t max_word_length) {
    EncodeOptions options = encode_options(invalid, unknown);
    options.normalization = choice<Normalization>("normalization", normalization);
    new (self) PythonTokenizer(
        {with_special_tokens(book, special_tokens),
         options,
         {choice<Padding>("padding_side", padding), max_length, fixed_length, multiple,
          choice<Overflow>("overflow", overflow), overlap, stx, etx,
          only_second ? Truncation::only_second : Truncation::longest_first, space_between_words,
          prefix, suffix, separator, choice<Side>("truncation_side", truncation_side),
          whole_graphemes, split_words, max_word_length}});
  };
  nb::class_<PythonTokenizer>(module, "Tokenizer")
      .def("__init__", make, "book"_a, nb::kw_only(), "normalization"_a, "invalid"_a.none(),
           "unknown"_a.none(), "padding"_a, "max_length"_a, "fixed_length"_a, "multiple"_a,
           "overflow"_a, "overlap"_a, "stx"_a, "etx"_a, "only_second"_a, "space_between_words"_a,
           "special_tokens"_a, "prefix"_a, "suffix"_a, "separator"_a, "truncation_side"_a,
           "whole_graphemes"_a, "split_words"_a, "max_word_length"_a)
      .def_static("parse",
                  [](std::string_view saved) { return PythonTokenizer(parse_settings(saved)); })
      .def_static(
          "load",
          [](const nb::bytes& path) { return PythonTokenizer(load_settings(path_in(path))); })
      .def("save", [](const PythonTokenizer& self,
                      const nb::bytes& path) { self.tokenizer.save(path_in(path)); })
      .def_prop_ro(
          "codebook",
          [](const PythonTokenizer& self) -> const Codebook& { return self.tokenizer.codebook(); })
      .def_prop_ro("pads",
                   [](const PythonTokenizer& self) {
                     return self.tokenizer.settings().batch.padding != Padding::none;
                   })
      .def_prop_ro("overflow",
                   [](const PythonTokenizer& self) {
                     return name_of(self.tokenizer.settings().batch.overflow);
                   })
      .def_prop_ro(
          "splits_words",
          [](const PythonTokenizer& self) { return self.tokenizer.settings().batch.split_words; })
      .def("saved", [](const PythonTokenizer& self) { return to_text(self.tokenizer.settings()); })
      .def("unicode_mismatch",
           [](const PythonTokenizer& self) { return self.tokenizer.unicode_mismatch(); })
      .def(
          "encode",
          [](PythonTokenizer& self, nb::handle texts, nb::handle pairs, bool has_words) {
            if (has_words) return self.encode<Sentences>(texts, pairs);
            return PartLists::suit(texts) || PartLists::suit(pairs)
                       ? self.encode<PartLists>(texts, pairs)
                       : self.encode<Texts>(texts, pairs);
          },
          "texts"_a.none(), "pairs"_a.none(), "has_words"_a)
      .def(
          "ids",
          [](const PythonTokenizer& self, nb::handle object, unsigned threads) {
            const TextView text = required_text(object, "the text");
            return to_numpy(unlocked_if(text.size() > large_call,
                                        [&] { return self.tokenizer.ids(text, threads); }));
          },
          "text"_a.none(), "threads"_a);
  module.def(
      "normalize",
      [](nb::handle object, nb::handle form) {
        const TextView text = required_text(object, "the text");
        const auto normalization = choice<Normalization>("form", form);
        return unlocked_if(text.size() > large_call,
                           [&] { return normalize(text, normalization); });
      },
      "text"_a.none(), "form"_a.none() = "nfc",
      "Returns a text in the normal form \"nfc\", \"nfkc\" or \"nfkc-casefold\", as a Tokenizer "
      "sees it.");
}

}  // namespace binding
