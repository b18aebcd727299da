#include "tool/row_writer.hpp"

#include <thread>

#include "tool/arguments.hpp"
#include "tool/background.hpp"
#include "tool/npy_output.hpp"

namespace tool {

namespace row_writer {

/// Dense rows, ids, indices or bits. Writing is slower than encoding, so a second thread writes one
/// buffer while the others fill the next.
class ArrayWriter final : public RowWriter {
 public:
  ArrayWriter(const Codebook& book, const RowFormat& format, Outputs& outputs)
      : book_(book),
        form_(format.form),
        type_(cell_type(format)),
        row_bytes_(columns_of(book, form_) * size_of(type_)),
        threads_(format.threads == 0 ? std::thread::hardware_concurrency() : format.threads),
        file_(outputs.open(format.out), type_, form_ == Form::ids ? 0 : columns_of(book, form_)),
        buffer_rows_((threads_ > 1 ? 4U << 20 : 1U << 19) / row_bytes_ + 1) {}

  void write(std::span<const Id> ids) override {
    while (!ids.empty()) {
      const std::size_t rows = std::min(ids.size(), buffer_rows_ - rows_);
      filling_.resize(std::max(filling_.size(), (rows_ + rows) * row_bytes_));
      encode_into(book_, ids.first(rows), form_,
                  {&filling_[rows_ * row_bytes_], type_, rows, columns_of(book_, form_)},
                  {.threads = std::max(threads_, 2U) - 1});
      ids = ids.subspan(rows);
      rows_ += rows;
      if (rows_ == buffer_rows_) send(threads_ > 1);
    }
  }

  Shape finish() override {
    send(false);
    writing_.stop();  // Otherwise the thread could take a signal while files are renamed.
    return file_.finish();
  }

 private:
  void send(bool in_background) {
    writing_.wait();
    const std::span<const std::byte> bytes(filling_.data(), std::exchange(rows_, 0) * row_bytes_);
    if (!in_background) return file_.append(bytes);
    filling_.swap(sent_);
    writing_.start([this, bytes] { file_.append(bytes); });
  }

  Codebook book_;
  Form form_;
  ElementType type_;
  std::size_t row_bytes_;
  unsigned threads_;
  NpyOutput file_;
  std::size_t buffer_rows_;
  std::size_t rows_ = 0;
  std::vector<std::byte> filling_;
  std::vector<std::byte> sent_;
  Background writing_;  ///< It comes last, so its task ends before the buffers do.
};

/// Both index arrays are int64, because PyTorch wants one type and the offsets can pass 2^31.
class CsrWriter final : public RowWriter {
 public:
  CsrWriter(const Codebook& book, ElementType type, const fs::path& folder, Outputs& outputs)
      : book_(book),
        value_bytes_(size_of(type)),
        data_(outputs.open_companion(folder / "data.npy"), type),
        indices_(outputs.open_companion(folder / "indices.npy"), ElementType::int64),
        offsets_(outputs.open_companion(folder / "indptr.npy"), ElementType::int64),
        shape_(outputs.open_companion(folder / "shape.npy"), ElementType::int64) {
    const auto one = runebook::one_of(type);
    for (std::size_t i = 0; i < most_entries; ++i)
      ones_.insert(ones_.end(), one.begin(), one.begin() + value_bytes_);
    offsets_.append(0);
  }

  void write(std::span<const Id> ids) override {
    while (!ids.empty()) {
      const std::size_t rows = std::min(ids.size(), most_entries / book_.max_weight());
      book_.sparse_into(ids.first(rows),
                        runebook::CsrArrays<std::uint8_t, std::int64_t>{values_, columns_, ends_});
      const auto entries = static_cast<std::size_t>(ends_[rows]);
      const std::span<std::int64_t> ends(&ends_[1], rows);
      for (std::int64_t& end : ends) end += entries_;
      data_.append(std::span(ones_).first(entries * value_bytes_));
      indices_.append(std::span(columns_).first(entries));
      offsets_.append(ends);
      entries_ = ends.back();
      ids = ids.subspan(rows);
    }
  }

  Shape finish() override {
    Shape shape = {offsets_.finish()[0] - 1, book_.dimension()};
    shape_.append(std::span(shape));
    for (NpyOutput* file : {&data_, &indices_, &shape_}) file->finish();
    return shape;
  }

 private:
  static constexpr std::size_t most_entries = 1 << 16;

  Codebook book_;
  std::size_t value_bytes_;
  NpyOutput data_;
  NpyOutput indices_;
  NpyOutput offsets_;
  NpyOutput shape_;
  std::vector<std::byte> ones_;
  std::vector<std::uint8_t> values_ = std::vector<std::uint8_t>(most_entries);
  std::vector<std::int64_t> columns_ = std::vector<std::int64_t>(most_entries);
  std::vector<std::int64_t> ends_ = std::vector<std::int64_t>(most_entries + 1);
  std::int64_t entries_ = 0;
};

class TableForPeople final : public RowWriter {
 public:
  TableForPeople(const Codebook& book, Outputs& outputs)
      : book_(book), out_(outputs.open_direct("-")) {
    out_ << fmt::format("char\t{:9} {:>7}  ones among {} columns\n", "point", "id",
                        book.dimension());
  }

  void write(std::span<const Id> ids) override {
    const Id* next = ids.data();
    book_.for_each_row(ids, [&](std::span<const runebook::Column> ones) {
      const Id id = *next++;
      const char32_t c = book_.int2char(id);
      const std::string point = book_.alphabet().is_token(id)
                                    ? runebook::printable(book_.alphabet().token_name(id))
                                    : fmt::format("U+{:04X}", std::uint32_t{c});
      out_ << fmt::format("{}\t{:9} {:7} ", runebook::printable(c), point, id);
      for (const runebook::Column one : ones) out_ << ' ' << one;
      out_ << '\n';
    });
    if (!ids.empty()) out_.flush();
  }

  Shape finish() override { return {}; }
  [[nodiscard]] bool is_live() const override { return true; }

 private:
  Codebook book_;
  std::ostream& out_;
};

}  // namespace row_writer

Option add_format_options(Command command, RowFormat& format, bool with_lookup) {
  command.choice("--as", format.form, "The form of the rows (default dense)",
                 {Form::logits, Form::probabilities, with_lookup ? Form::logits : Form::lookup});
  command.text("--dtype", "TYPE", format.dtype,
               "bool, int8 to int64, uint8 to uint64, or float16 to float64. The short names "
               "i8, u8, f32 "
               "and so on count bits, not bytes as NumPy's do. By default uint8; int32 for ids "
               "and indices, and float32 for csr");
  command.threads(format.threads);
  return command.path("-o,--output", format.out, "A .npy file; for csr a folder");
}

ElementType cell_type(const RowFormat& format) {
  if (format.dtype.empty()) {
    // CSR defaults to floats, as products of bytes would overflow.
    if (format.form == Form::csr) return ElementType::float32;
    return needs_integers(format.form) && format.form != Form::bits ? ElementType::int32
                                                                    : ElementType::uint8;
  }
  std::optional<ElementType> type = runebook::from_name<ElementType>(format.dtype);
  for (const std::string kind : {"int", "uint", "float"}) {
    if (!type && format.dtype[0] == kind[0])
      type = runebook::from_name<ElementType>(kind + format.dtype.substr(1));
  }
  if (!type || type == ElementType::bfloat16) {
    throw ConfigError("unknown --dtype " + runebook::excerpt(format.dtype) +
                      "; use bool, u8 to u64, i8 to i64, or f16 to f64. These count "
                      "bits, not bytes, so NumPy's f4 is f32");
  }
  if (format.form == Form::csr && type == ElementType::float16) {
    throw ConfigError("SciPy has no sparse float16; use --dtype f32");
  }
  check_output_type(format.form, *type);
  return *type;
}

std::unique_ptr<RowWriter> make_row_writer(const Codebook& book, const RowFormat& format,
                                           Outputs& outputs, std::uint64_t least_rows) {
  const ElementType type = cell_type(format);
  if (format.out.empty()) return std::make_unique<row_writer::TableForPeople>(book, outputs);
  if (format.form == Form::csr) {
    if (resolve(format.out).is_stream)
      throw ConfigError("--as csr writes a folder, so -o must name one");
    outputs.open_folder(format.out);
    return std::make_unique<row_writer::CsrWriter>(book, type, format.out, outputs);
  }
  auto writer = std::make_unique<row_writer::ArrayWriter>(book, format, outputs);
  outputs.require_space(static_cast<double>(least_rows) *
                        static_cast<double>(columns_of(book, format.form) * size_of(type)));
  return writer;
}

}  // namespace tool
