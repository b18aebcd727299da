// The outputs of a codebook.
#include "runebook/dense_buffer.hpp"
#include "runebook/heads.hpp"
#include "sources.hpp"

namespace binding {
namespace encoding {

/// Allocates through `numpy.empty`, which takes a fraction of the time that wrapping memory does.
nb::object new_array(const Input& input, std::size_t rows, std::optional<std::size_t> columns,
                     nb::handle dtype) {
  nb::object shape;
  if (input.ids().is_valid()) {
    Shape sizes = leading_shape(input, rows);
    if (columns) sizes.push_back(*columns);
    shape = nb::cast(sizes);
  } else {
    shape = columns ? nb::object(nb::make_tuple(rows, *columns)) : nb::int_(rows);
  }
  return call(imports->empty, shape, dtype);
}

void* memory_of(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_WRITABLE) != 0) throw nb::python_error();
  void* const memory = buffer.buf;
  PyBuffer_Release(&buffer);  // Nothing else knows the array yet, so its memory cannot move.
  return memory;
}

ArrayView writable_rows(nb::handle out, Form form, const Input& input, OutputArray& kept) {
  if (!nb::try_cast(call(imports->as_output, out), kept, false))
    throw nb::type_error(
        "the result needs a writable CPU array or tensor without a gradient, of booleans, integers "
        "or floats of up to 64 bits in native byte order");
  // Spare rows anywhere but at the end would move ids into the wrong sequences.
  for (std::size_t axis = 1; input.ids().is_valid() && axis < input.ids().ndim(); ++axis) {
    if (axis < kept.ndim() && kept.shape(axis) == input.ids().shape(axis)) continue;
    throw SizeError(
        "out must have the shape of the ids, except that its first dimension may be longer");
  }
  const ArrayView rows = rows_in(kept, form == Form::ids);
  const auto* const first = static_cast<const char*>(rows.data);
  const auto* const ids = static_cast<const char*>(input.ids().data());
  if (input.ids().is_valid() && ids < first + rows.rows * rows.stride * size_of(rows.type) &&
      first < ids + input.ids().nbytes()) {
    throw SizeError("out must not overlap the ids");
  }
  return rows;
}

template <Form F>
nb::object encode(const Codebook& book, nb::handle source, nb::handle dtype, nb::handle out,
                  nb::handle invalid, nb::handle unknown, nb::handle threads) {
  EncodeOptions options = encode_options(invalid, unknown, threads);
  const Input input(source);
  const std::size_t columns = columns_of(book, F);
  const bool is_large =
      input.source().size() * (F == Form::dense ? 1 + columns / 16 : 1) > large_call;
  nb::object result = nb::borrow(out);
  ArrayView rows{nullptr,
                 F == Form::dense ? ElementType::float32
                                  : (F == Form::bits ? ElementType::uint8 : ElementType::int32),
                 input.source().size(), columns};
  if (out.is_none()) {
    // In all but bytes, each element gives one row.
    if (PyBytes_Check(source.ptr()))
      rows.rows = unlocked_if(is_large, [&] { return book.count(input.source(), options); });
    const nb::handle usual =
        F == Form::dense ? imports->float32 : (F == Form::bits ? imports->uint8 : imports->int32);
    result = new_array(input, rows.rows, F == Form::ids ? std::nullopt : std::optional(columns),
                       dtype.is_none() ? usual : dtype);
  }
  OutputArray kept;
  if (out.is_none() && dtype.is_none()) {
    rows.data = memory_of(result);
  } else {
    rows = writable_rows(result, F, input, kept);
    options.pad = true;
  }
  unlocked_if(is_large, [&] { return encode_into(book, input.source(), F, rows, options); });
  return result;
}

template <Form F>
void add_output(nb::class_<Codebook>& book, const char* name, const char* summary) {
  const std::string doc = std::string(summary) + R"(

`source` is a str, UTF-8 bytes, or integer ids of any shape. `out` is any CPU array or tensor to
fill and return; its rows past the text become padding. `invalid="replace"` turns ill-formed text
into U+FFFD, and `unknown="unk"` turns a character outside the alphabet into UNK. `threads=0` uses
every core. Nothing is normalised: a Tokenizer does that.)";
  book.def(name, encode<F>, "source"_a.none(), "dtype"_a = nb::none(), "out"_a = nb::none(),
           nb::kw_only(), "invalid"_a.none() = "error", "unknown"_a.none() = "error",
           "threads"_a.none() = 1, doc.c_str());
}

nb::tuple sparse(const Codebook& book, nb::handle source, nb::handle invalid, nb::handle unknown,
                 nb::handle threads) {
  const Input input(source);
  return sparse_arrays(book, input.source(), input.source().size(),
                       encode_options(invalid, unknown, threads));
}

nb::object head_targets(const Codebook& book, nb::handle source, nb::handle invalid,
                        nb::handle unknown) {
  const Input input(source);
  const EncodeOptions options = encode_options(invalid, unknown);
  const auto [rows, owner] = hand_over(unlocked_if(
      input.source().size() > large_call, [&] { return targets(book, input.source(), options); }));
  Shape shape = leading_shape(input, rows->rows());
  shape.push_back(rows->cols());
  return numpy_view(rows->data(), shape, owner);
}

/// A `DenseBuffer` of any element type. Its calls hold the lock, so threads cannot mix their rows.
struct AnyDenseBuffer {
  AnyDenseBuffer(const Codebook& book, std::size_t rows, std::string_view dtype) {
    const auto type = choice<ElementType>("dtype", dtype);
    detail::with_type(type, [&]<class T>(T) {
      const auto buffer = std::make_shared<DenseBuffer<T>>(book, rows);
      bytes = std::as_bytes(std::span(buffer->matrix().data(), rows * book.dimension()));
      encode = [buffer](const Source& source, const EncodeOptions& options) {
        return buffer->encode(source, options).rows();
      };
    });
  }

  std::span<const std::byte> bytes;
  std::function<Eigen::Index(const Source&, const EncodeOptions&)> encode;
};

}  // namespace encoding

void add_dense_buffer(nb::module_& module) {
  using namespace encoding;
  nb::class_<AnyDenseBuffer>(module, "DenseBuffer")
      .def(nb::init<const Codebook&, std::size_t, std::string_view>())
      .def("memory",
           [](nb::pointer_and_handle<AnyDenseBuffer> self) {
             const std::span<const std::byte> bytes = self.p->bytes;
             return nb::ndarray<nb::numpy, const std::uint8_t>(bytes.data(), {bytes.size()}, self.h)
                 .cast();
           })
      .def(
          "encode",
          [](const AnyDenseBuffer& self, nb::handle source, nb::handle invalid,
             nb::handle unknown) {
            const Input input(source);
            const auto rows = static_cast<std::size_t>(
                self.encode(input.source(), encode_options(invalid, unknown)));
            return std::pair(rows, leading_shape(input, rows));
          },
          "source"_a.none(), "invalid"_a.none(), "unknown"_a.none());
}

void add_encoding(nb::class_<Codebook>& book) {
  using namespace encoding;
  add_output<Form::ids>(book, "ids", "Returns the id of each character, as int32 by default.");
  add_output<Form::indices>(
      book, "indices",
      "Returns the columns of each row's ones, padded with `dimension`, as int32 by default.");
  add_output<Form::bits>(
      book, "bits", "Returns rows of bytes, as numpy.packbits(dense, bitorder=\"little\") would.");
  add_output<Form::dense>(
      book, "dense", "Returns a row of zeros and ones for each character, as float32 by default.");
  book.def("_sparse", sparse, "source"_a.none(), "invalid"_a.none(), "unknown"_a.none(),
           "threads"_a.none());
  book.def("targets", head_targets, "source"_a.none(), nb::kw_only(), "invalid"_a.none() = "error",
           "unknown"_a.none() = "error",
           "Returns the training targets of a head: for each block, the column of its one within "
           "the\nblock. Empty blocks and padding have -100, which PyTorch's cross-entropy skips.");
}

}  // namespace binding
