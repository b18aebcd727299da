#include "tool/row_writer.hpp"

#include <algorithm>
#include <array>

#include <map>
#include <thread>

#include "tool/background.hpp"
#include "tool/commands.hpp"
#include "tool/npy_output.hpp"

namespace tool {

namespace row_writer {

using runebook::Codebook;
using runebook::Id;
using runebook::NpyType;

/// Each type under its short name and under NumPy's.
std::map<std::string, NpyType> types() {
  std::map<std::string, NpyType> all = {{"bool", {'b', 1}}};
  for (const std::string kind : {"int", "uint", "float"}) {
    for (std::size_t bytes = kind == "float" ? 2 : 1; bytes <= 8; bytes *= 2) {
      const std::string bits = std::to_string(8 * bytes);
      all[kind + bits] = all[kind[0] + bits] = {kind[0], bytes};
    }
  }
  return all;
}

/// Calls `task` with a 1 of a C++ type that stores 0 and 1 as `type` does.
template <class Task>
void with_one(NpyType type, const Task& task) {
  if (type == NpyType::of<Eigen::half>()) return task(Eigen::half(1));
  if (type == NpyType::of<float>()) return task(1.0F);
  if (type == NpyType::of<double>()) return task(1.0);
  if (type.bytes == 1) return task(std::uint8_t{1});
  if (type.bytes == 2) return task(std::int16_t{1});
  return type.bytes == 4 ? task(std::int32_t{1}) : task(std::int64_t{1});
}

std::size_t columns_of(const Codebook& book, const std::string& form) {
  if (form == "dense") return book.dimension();
  if (form == "bits") return book.packed_bytes();
  return form == "indices" ? book.max_weight() : 1;
}

/// Dense rows, ids, indices or bits. Writing is slower than encoding, so a second thread writes one
/// buffer while the others fill the next.
class ArrayWriter final : public RowWriter {
 public:
  ArrayWriter(const Codebook& book, const RowFormat& format, Outputs& outputs)
      : book_(book),
        form_(format.form),
        type_(cell_type(format)),
        row_bytes_(columns_of(book, form_) * type_.bytes),
        threads_(format.threads == 0 ? std::thread::hardware_concurrency() : format.threads),
        file_(outputs, format.out, type_, form_ == "ids" ? 0 : columns_of(book, form_)),
        buffer_rows_((threads_ > 1 ? 4U << 20 : 1U << 19) / row_bytes_ + 1) {}

  void write(std::span<const Id> ids) override {
    while (!ids.empty()) {
      const std::size_t rows = std::min(ids.size(), buffer_rows_ - rows_);
      filling_.resize(std::max(filling_.size(), (rows_ + rows) * row_bytes_));
      encode(ids.first(rows), &filling_[rows_ * row_bytes_]);
      ids = ids.subspan(rows);
      rows_ += rows;
      if (rows_ == buffer_rows_) send(threads_ > 1);
    }
  }

  void finish() override {
    send(false);
    writing_.stop();  // Or it could take a signal that is held back while files are renamed.
    file_.finish();
  }

 private:
  void encode(std::span<const Id> ids, std::byte* out) const {
    const runebook::EncodeOptions options{.threads = std::max(threads_, 2U) - 1};
    with_one(type_, [&]<class T>(T) {
      const std::span<T> cells(reinterpret_cast<T*>(out), ids.size() * row_bytes_ / sizeof(T));
      if (form_ == "dense") book_.dense_into(ids, cells, options);
      if constexpr (std::is_same_v<T, std::uint8_t>) {
        if (form_ == "bits") book_.bits_into(ids, cells, options);
      } else if constexpr (runebook::IndexNumber<T>) {
        if (form_ == "ids") book_.ids_into(ids, cells, options);
        if (form_ == "indices") book_.indices_into(ids, cells, options);
      }
    });
  }

  void send(bool in_background) {
    writing_.wait();
    const std::span<const std::byte> bytes(filling_.data(), std::exchange(rows_, 0) * row_bytes_);
    if (!in_background) return file_.append(bytes);
    filling_.swap(sent_);
    writing_.start([this, bytes] { file_.append(bytes); });
  }

  Codebook book_;
  std::string form_;
  NpyType type_;
  std::size_t row_bytes_;
  unsigned threads_;
  NpyOutput file_;
  std::size_t buffer_rows_;
  std::size_t rows_ = 0;
  std::vector<std::byte> filling_;
  std::vector<std::byte> sent_;
  Background writing_;  ///< Last, so that it is waited for before the rest goes.
};

class CsrWriter final : public RowWriter {
 public:
  CsrWriter(const Codebook& book, NpyType type, const fs::path& folder, Outputs& outputs)
      : book_(book),
        value_bytes_(type.bytes),
        data_(outputs, folder / "data.npy", type),
        indices_(outputs, folder / "indices.npy", NpyType::of<std::int32_t>()),
        offsets_(outputs, folder / "indptr.npy", NpyType::of<std::int64_t>()),
        shape_(outputs, folder / "shape.npy", NpyType::of<std::int64_t>()) {
    with_one(type, [&](auto one) {
      const auto bytes = std::as_bytes(std::span(&one, 1));
      for (std::size_t i = 0; i < most_entries; ++i)
        ones_.insert(ones_.end(), bytes.begin(), bytes.end());
    });
    offsets_.append(0);
  }

  void write(std::span<const Id> ids) override {
    while (!ids.empty()) {
      const std::size_t rows = std::min(ids.size(), most_entries / book_.max_weight());
      book_.sparse_into(
          ids.first(rows),
          runebook::CsrArrays<std::uint8_t, std::int32_t, std::int64_t>{values_, columns_, ends_});
      const auto entries = static_cast<std::size_t>(ends_[rows]);
      const std::span<std::int64_t> ends(&ends_[1], rows);
      for (std::int64_t& end : ends) end += entries_;
      data_.append({ones_.data(), entries * value_bytes_});
      indices_.append(std::as_bytes(std::span(columns_.data(), entries)));
      offsets_.append(std::as_bytes(ends));
      entries_ = ends.back();
      rows_ += std::ssize(ends);
      ids = ids.subspan(rows);
    }
  }

  void finish() override {
    shape_.append(rows_);
    shape_.append(book_.dimension());
    for (NpyOutput* file : {&data_, &indices_, &offsets_, &shape_}) file->finish();
  }

 private:
  static constexpr std::size_t most_entries = 1 << 17;

  Codebook book_;
  std::size_t value_bytes_;
  NpyOutput data_;
  NpyOutput indices_;
  NpyOutput offsets_;
  NpyOutput shape_;
  std::vector<std::byte> ones_;
  std::vector<std::uint8_t> values_ = std::vector<std::uint8_t>(most_entries);
  std::vector<std::int32_t> columns_ = std::vector<std::int32_t>(most_entries);
  std::vector<std::int64_t> ends_ = std::vector<std::int64_t>(most_entries + 1);
  std::int64_t entries_ = 0;
  std::int64_t rows_ = 0;
};

class TableForPeople final : public RowWriter {
 public:
  TableForPeople(const Codebook& book, Outputs& outputs) : book_(book), out_(outputs.open("-")) {
    out_ << fmt::format("char\t{:9} {:>7}  ones among {} columns\n", "point", "id",
                        book.dimension());
  }

  void write(std::span<const Id> ids) override {
    book_.rows().cache.for_each<runebook::Column>(
        ids, true, [&, next = ids.data()](const auto* cells) mutable {
          const Id id = *next++;
          const char32_t c = book_.int2char(id);
          std::string line =
              fmt::format("{}\t{:9} {:7} ", runebook::printable(c),
                          runebook::is_marker(id)
                              ? std::string(runebook::markers[runebook::marker_index(id)].name)
                              : fmt::format("U+{:04X}", std::uint32_t{c}),
                          id);
          for (const runebook::Column one : runebook::detail::Record(cells))
            line += fmt::format(" {}", one);
          out_ << line << '\n';
        });
  }

 private:
  Codebook book_;
  std::ostream& out_;
};

}  // namespace row_writer

CLI::Option* add_format_options(CLI::App& command, RowFormat& format,
                                const std::vector<std::string>& more_forms) {
  std::vector<std::string> forms = {"dense", "ids", "indices", "bits", "csr"};
  forms.insert(forms.end(), more_forms.begin(), more_forms.end());
  command.add_option("--as", format.form, "The form of the rows")
      ->check(CLI::IsMember(forms))
      ->capture_default_str();
  command.add_option("--dtype", format.dtype,
                     "u8, i8 to i64, f16 to f64, bool, or NumPy's name; by default u8, and i32 for "
                     "ids and indices");
  add_threads_option(command, format.threads);
  return command.add_option("-o,--output", format.out, "A .npy file; for csr a folder")
      ->type_name("OUT")
      ->check(not_empty);
}

runebook::NpyType cell_type(const RowFormat& format) {
  const bool holds_numbers =
      format.form != "dense" && format.form != "csr" && format.form != "bits";
  const auto types = row_writer::types();
  const auto found =
      types.find(format.dtype.empty() ? (holds_numbers ? "i32" : "u8") : format.dtype);
  if (found == types.end()) {
    throw runebook::ConfigError("unknown --dtype " + runebook::excerpt(format.dtype) +
                                "; use bool, u8 to u64, i8 to i64, or f16 to f64");
  }
  const runebook::NpyType type = found->second;
  if (holds_numbers && (type.kind != 'i' || type.bytes < 4)) {
    throw runebook::ConfigError("--as " + format.form + " takes --dtype i32 or i64");
  }
  if (format.form == "bits" && type != runebook::NpyType::of<std::uint8_t>()) {
    throw runebook::ConfigError("--as bits takes only --dtype u8");
  }
  return type;
}

std::unique_ptr<RowWriter> make_row_writer(const runebook::Codebook& book, const RowFormat& format,
                                           Outputs& outputs, std::uint64_t least_rows) {
  const runebook::NpyType type = cell_type(format);
  if (format.out.empty()) return std::make_unique<row_writer::TableForPeople>(book, outputs);
  const bool is_stream = Outputs::is_stream(format.out);
  if (format.form == "csr") {
    if (is_stream) throw runebook::ConfigError("--as csr writes a folder, so -o must name one");
    outputs.make_folder(format.out);
    return std::make_unique<row_writer::CsrWriter>(book, type, format.out, outputs);
  }
  auto writer = std::make_unique<row_writer::ArrayWriter>(book, format, outputs);
  outputs.require_space(
      static_cast<double>(least_rows) *
      static_cast<double>(row_writer::columns_of(book, format.form) * type.bytes));
  return writer;
}

}  // namespace tool
