#include "tool/row_reader.hpp"

namespace tool {
namespace row_reader {

constexpr std::size_t step_bytes = std::size_t{8} << 20;

void require_width(const Codebook& book, Form form, std::uint64_t columns) {
  if (columns == columns_of(book, form)) return;
  throw FileError(fmt::format("the array has {} columns, but {} rows of {} have {}", columns,
                              name_of(form), runebook::excerpt(book.line()),
                              columns_of(book, form)));
}

[[noreturn]] void ask_for_codebook() {
  throw FileError(
      fmt::format("the array does not say what codebook it belongs to; pass it as -c, such as -c "
                  "{} for the default",
                  runebook::default_line));
}

class ArrayReader final : public RowReader {
 public:
  ArrayReader(const Codebook& book, const fs::path& path)
      : book_(book), file_(path), type_(file_.reader.header().type) {
    shape_ = file_.reader.header().shape;
    holds_floats_ = is_floating(type_);
  }

  std::vector<std::uint64_t> start(std::optional<Form> form, runebook::Head head) override {
    const bool holds_ids = !holds_floats_ && type_ != ElementType::boolean && shape_.size() <= 1;
    form_ = form.value_or(holds_ids ? Form::ids : Form::dense);
    is_assumed_dense_ = !form && !holds_ids;
    head_ = head;
    if (needs_integers(form_) && holds_floats_) {
      throw FileError("the array holds floating-point numbers, where integers are needed");
    }
    columns_ = columns_of(book_, form_);
    step_ = std::clamp<std::size_t>(step_bytes / row_bytes(), 1, 1 << 18);
    if (form_ == Form::ids) return shape_;
    require_width(book_, form_, shape_.empty() ? 0 : shape_.back());
    return {shape_.begin(), shape_.end() - 1};
  }

  void take(std::size_t rows) override {
    read_after_waiting(rows);
    waiting_ += rows;
  }

  void skip(std::uint64_t rows) override {
    for (std::size_t some = 0; rows != 0; rows -= some) {
      read_after_waiting(some = std::min<std::uint64_t>(rows, step_));
    }
  }

  std::vector<Id> decode(const runebook::DecodeOptions& options) override {
    const runebook::ConstArrayView rows{bytes_.data(), type_, std::exchange(waiting_, 0), columns_};
    if (is_assumed_dense_ && may_hold_ids(rows))
      throw FileError("these integers are not zeros and ones, so pass --from ids or --from dense");
    return decode_array(book_, form_, rows, options, head_);
  }

 private:
  [[nodiscard]] std::size_t row_bytes() const { return columns_ * size_of(type_); }

  void read_after_waiting(std::size_t rows) {
    bytes_.resize(std::max(bytes_.size(), (waiting_ + rows) * row_bytes()));
    file_.reader.read_stored(&bytes_[waiting_ * row_bytes()], rows * columns_);
  }

  Codebook book_;
  NpyInput file_;
  ElementType type_;
  bool is_assumed_dense_ = false;
  runebook::Head head_ = runebook::Head::softmax;
  std::size_t columns_ = 1;
  std::size_t waiting_ = 0;
  std::vector<std::byte> bytes_;
};

class CsrReader final : public RowReader {
 public:
  CsrReader(const Codebook& book, const fs::path& folder)
      : book_(book),
        values_(folder / "data.npy"),
        columns_(folder / "indices.npy"),
        offsets_(folder / "indptr.npy") {
    Items<std::uint64_t> sizes(folder / "shape.npy");
    shape_ = {sizes.next(), sizes.next()};
    step_ = step_bytes / (sizeof(double) * book.dimension()) + 1;
  }

  std::vector<std::uint64_t> start(std::optional<Form> /*form*/, runebook::Head /*head*/) override {
    require_width(book_, Form::csr, shape_[1]);
    if (offsets_.next() != 0 || offsets_.left() != shape_[0] || values_.left() != columns_.left()) {
      throw FileError("the lengths of data, indices and indptr do not fit the shape");
    }
    return {shape_[0]};
  }

  void take(std::size_t rows) override { waiting_ += rows; }
  // An array of two dimensions has no padding to skip.
  void skip(std::uint64_t /*rows*/) override {}

  std::vector<Id> decode(const runebook::DecodeOptions& options) override {
    // Adding into dense rows gives unsorted and repeated indices the meaning that SciPy does.
    const std::size_t width = book_.dimension();
    cells_.assign(waiting_ * width, 0);
    for (std::size_t row = 0; row < waiting_; ++row) {
      const std::uint64_t end = offsets_.next();
      const std::uint64_t entries = end - std::exchange(entry_, end);
      if (entries > values_.left() || (offsets_.left() == 0 && entries != values_.left())) {
        throw runebook::RowError("indptr must rise to the length of data", row);
      }
      for (std::uint64_t i = 0; i < entries; ++i) {
        const std::int64_t column = columns_.next();
        if (column < 0 || column >= book_.dimension()) {
          throw runebook::RowError(fmt::format("the index {} is out of range", column), row);
        }
        cells_[row * width + static_cast<std::size_t>(column)] += values_.next();
      }
    }
    return decode_array(book_, Form::dense,
                        {cells_.data(), ElementType::float64, std::exchange(waiting_, 0), width},
                        options);
  }

 private:
  Codebook book_;
  Items<double> values_;
  Items<std::int64_t> columns_;
  Items<std::uint64_t> offsets_;
  std::uint64_t entry_ = 0;
  std::size_t waiting_ = 0;
  std::vector<double> cells_;
};

}  // namespace row_reader

void RowReader::doubt_codebook() {
  if (form_ != Form::dense && form_ != Form::bits && form_ != Form::csr)
    row_reader::ask_for_codebook();
  doubts_codebook_ = true;
}

std::vector<Id> RowReader::decode_array(const Codebook& book, Form form,
                                        const runebook::ConstArrayView& rows,
                                        const runebook::DecodeOptions& options,
                                        runebook::Head head) const {
  if (doubts_codebook_ && rows.rows != 0) {
    std::vector<std::byte> clean(rows.rows * rows.columns * size_of(rows.type));
    if (form == Form::bits && rows.type != ElementType::uint8) row_reader::ask_for_codebook();
    encode_into(book, decode_ids(book, form, rows), form,
                {clean.data(), rows.type, rows.rows, rows.columns});
    if (std::memcmp(clean.data(), rows.data, clean.size()) != 0) row_reader::ask_for_codebook();
  }
  return decode_ids(book, form, rows, options, head);
}

std::unique_ptr<RowReader> make_row_reader(const Codebook& book, const fs::path& path,
                                           bool is_csr) {
  if (is_csr) return std::make_unique<row_reader::CsrReader>(book, path);
  return std::make_unique<row_reader::ArrayReader>(book, path);
}

}  // namespace tool
