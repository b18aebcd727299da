// The extension module runebook._core, with its exceptions and the properties of a codebook.
#include "binding.hpp"
#include "runebook/analysis/plan.hpp"
#include "runebook/io/save_file.hpp"
#include "texts.hpp"

namespace binding {
namespace core {

nb::object make_error(nb::handle type, const Error& error) {
  return call(type, nb::cast(printable(error.what())));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  if (PyErr_Occurred() != nullptr) return;  // A signal handler ended the call.
  nb::object raised;
  try {
    std::rethrow_exception(thrown);
  } catch (const TextError& error) {
    raised = make_error(imports->text_error, error);
    raised.attr("offset") = error.offset();
    raised.attr("string") = error.string();
    raised.attr("word") = error.place().word;
    raised.attr("in_second_text") = error.place().in_second_text;
  } catch (const RowError& error) {
    raised = make_error(imports->row_error, error);
    raised.attr("row") = error.row();
  } catch (const AccessError& error) {
    // Given the number of the system's error, Python picks a subclass such as FileNotFoundError.
    raised = nb::handle(PyExc_OSError)(error.number(), printable(error.what()));
  } catch (const Error& error) {
    raised = make_error(imports->error, error);
  }
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

Id char2int(const Codebook& book, nb::handle character) {
  if (!PyUnicode_Check(character.ptr())) refuse_type(character, "the character", "a str");
  const TextView text = text_in(character);
  if (text.size() != 1)
    throw Error(fmt::format("expected one character, but the string has {}", text.size()));
  return book.char2int(text.unit(0));
}

std::string int2char(const Codebook& book, nb::handle id) {
  std::string character;
  utf8::append(character, book.int2char(whole_number("the id", id)));
  return character;
}

void save_bytes(const nb::bytes& path, const nb::bytes& content) {
  const std::filesystem::path name = path_in(path);
  const std::string_view bytes = text_in(content).bytes();
  unlocked_if(true, [&] { save_file(name, bytes); });
}

nb::tuple figures(const Summary& summary) {
  return nb::make_tuple(summary.codebook.line(), summary.codebook.dimension(), summary.min_weight,
                        summary.max_weight, summary.distance.bits, summary.distance.exact,
                        summary.corrects());
}

void add_codebook(nb::module_& module) {
  nb::class_<Codebook> book(module, "Codebook");
  book.def(
          "__init__",
          [](Codebook* self, std::string_view line) { new (self) Codebook(make_codebook(line)); },
          "line"_a = default_line)
      .def(nb::init<const Codebook&>())
      .def_prop_ro("line", &Codebook::line, "The canonical line, which is all that needs saving.")
      .def_prop_ro("size", &Codebook::size, "The number of ids, with markers and special tokens.")
      .def_prop_ro(
          "special_tokens",
          [](const Codebook& self) {
            const nb::dict ids;
            Id id = self.alphabet().first_special();
            for (const std::string& name : self.alphabet().special_tokens())
              ids[nb::cast(name)] = id++;
            return ids;
          },
          "The id of each special token, by its name.")
      .def_prop_ro("dimension", &Codebook::dimension, "The number of columns in a dense row.")
      .def_prop_ro("max_weight", &Codebook::max_weight,
                   "The most ones in a row, which is the width of `indices`.")
      .def("char2int", char2int, "character"_a.none(), "Returns the id of a character.")
      .def("int2char", int2char, "id"_a.none(),
           "Returns the character of an id, or a marker's glyph.")
      .def("_blocks", [](const Codebook& self) {
        nb::list blocks;
        for (const Block& block : self.blocks())
          blocks.append(nb::make_tuple(block.offset, block.width, block.min_ones, block.max_ones));
        return blocks;
      });
  add_encoding(book);
  module.def("summarize", [](const Codebook& self) {
    return figures(unlocked_if(true, [&] { return summarize(self); }));
  });
  module.def(
      "plan",
      [](std::string_view line, std::optional<Column> width, bool for_input) {
        const Alphabet alphabet(line);
        nb::list all;
        for (const Summary& summary : unlocked_if(true, [&] {
               if (!width) return plan(alphabet);
               return for_input ? plan_input(alphabet, *width) : plan(alphabet, *width);
             }))
          all.append(figures(summary));
        return all;
      },
      "alphabet"_a, "width"_a.none(), "for_input"_a);
}

void add_constants(nb::module_& module) {
  const nb::dict lines;
  for (const Preset& preset : presets) lines[nb::cast(preset.name)] = preset.line;
  module.attr("presets") = lines;
  const nb::dict ids;
  for (const Marker& marker : markers) ids[nb::cast(marker.name)] = marker.id;
  module.attr("markers") = ids;
  module.attr("most_ids") = Alphabet::any().size();
  module.attr("version") = fmt::format("{}.{}.{}", RUNEBOOK_VERSION_MAJOR, RUNEBOOK_VERSION_MINOR,
                                       RUNEBOOK_VERSION_PATCH);
}

/// `torch.compile` drops `self` from a call of one of nanobind's methods. It knows Python's own
/// wrapper for methods that are written in C.
void wrap_methods(const nb::module_& module) {
  for (const auto [class_name, type] : nb::borrow<nb::dict>(module.attr("__dict__"))) {
    if (!type.is_type()) continue;
    for (const auto [name, member] : nb::borrow<nb::dict>(type.attr("__dict__").attr("copy")())) {
      const bool is_method =
          std::string_view(Py_TYPE(member.ptr())->tp_name).ends_with("nb_method");
      if (is_method && !nb::cast<std::string_view>(name).starts_with("__"))
        nb::setattr(type, name, nb::steal(PyInstanceMethod_New(member.ptr())));
    }
  }
}

}  // namespace core
}  // namespace binding

NB_MODULE(_core, module) {
  // PyTorch and others keep objects alive past the end of the interpreter, which is no leak of
  // ours.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(binding::core::translate);
  binding::imports = new binding::Imports;
  binding::core::add_constants(module);
  binding::core::add_codebook(module);
  binding::add_dense_buffer(module);
  binding::add_decoding(module);
  binding::add_ngrams(module);
  binding::add_embedding(module);
  binding::add_chain(module);
  binding::add_tokenizer(module);
  binding::add_vectorizer(module);
  binding::add_words(module);
  module.def("save_file", binding::core::save_bytes);
  binding::core::wrap_methods(module);
}
