#include "tool/row_reader.hpp"

#include <algorithm>

#include "runebook/io/npy.hpp"

namespace tool {

namespace row_reader {

using runebook::Codebook;
using runebook::DecodeOptions;
using runebook::FileError;
using runebook::Id;
using runebook::NpyType;
using runebook::detail::fail;

constexpr std::size_t step_bytes = std::size_t{8} << 20;

struct NpyInput {
  explicit NpyInput(const fs::path& path) : input(path), reader(input.stream()) {}

  /// The next `count` items. Memory grows only as they arrive, since a pipe may end early.
  template <class T>
  void read(std::vector<T>& items, std::size_t count) {
    if (count > reader.left()) fail<FileError>("{} is too short", input.name().string());
    for (std::size_t done = 0; done < count;) {
      const std::size_t end = std::min(count, done + step_bytes);
      if (items.size() < end) items.resize(end);
      done += reader.read(std::span(items).subspan(done, end - done));
    }
    items.resize(count);
  }

  Input input;
  runebook::NpyReader reader;
};

class ArrayReader final : public RowReader {
 public:
  ArrayReader(const Codebook& book, const fs::path& path, std::string form, runebook::Head head)
      : book_(book), file_(path), form_(std::move(form)), head_(head) {
    const runebook::NpyHeader& header = file_.reader.header();
    const std::vector<std::uint64_t>& shape = header.shape;
    const bool has_integers = header.type.kind == 'i' || header.type.kind == 'u';
    if (form_.empty()) form_ = has_integers && shape.size() <= 1 ? "ids" : "dense";
    if (form_ != "ids") {
      width_ = form_ == "bits" ? book.packed_bytes()
                               : (form_ == "indices" ? book.max_weight() : book.dimension());
      if (shape.empty() || shape.back() != width_) {
        fail<FileError>("the array has {} columns, but {} rows of {} have {}",
                        shape.empty() ? 1 : shape.back(), form_, runebook::excerpt(book.line()),
                        width_);
      }
    }
    rows_ = header.items / width_;
    const bool is_column = form_ == "ids" && shape.size() == 2 && shape[1] == 1;
    if (shape.size() == (form_ == "ids" ? 2U : 3U) && !is_column && rows_ != 0) strings_ = shape[0];
    step_ = std::clamp<std::size_t>(
        step_bytes / (width_ * std::max<std::size_t>(header.type.bytes, 2)), 1, 1 << 18);
  }

  std::vector<Id> read(std::size_t count, const DecodeOptions& options) override {
    const NpyType type = file_.reader.header().type;
    if (form_ == "ids") {
      if (type == NpyType::of<std::int32_t>())
        return book_.decode_ids(next(narrow_, count), options);
      return book_.decode_ids(next(wide_, count), options);
    }
    if (form_ == "indices")
      return book_.decode_ids(runebook::Indices{matrix(wide_, count)}, options);
    if (form_ == "bits") return book_.decode_ids(runebook::Packed{matrix(bytes_, count)}, options);
    if (form_ == "logits") {
      return book_.decode_ids(runebook::Logits{matrix(doubles_, count), head_}, options);
    }
    if (form_ == "probs") {
      return book_.decode_ids(runebook::Probabilities{matrix(doubles_, count), head_}, options);
    }
    if (type.bytes == 1 && type.kind != 'i')
      return book_.decode_ids(matrix(bytes_, count), options);
    if (type == NpyType::of<double>()) return book_.decode_ids(matrix(doubles_, count), options);
    return book_.decode_ids(matrix(floats_, count), options);
  }

 private:
  template <class T>
  const std::vector<T>& next(std::vector<T>& items, std::size_t rows) {
    file_.read(items, rows * width_);
    return items;
  }

  template <class T>
  Eigen::Map<const runebook::Matrix<T>> matrix(std::vector<T>& items, std::size_t rows) {
    return {next(items, rows).data(), static_cast<Eigen::Index>(rows),
            static_cast<Eigen::Index>(width_)};
  }

  Codebook book_;
  NpyInput file_;
  std::string form_;
  runebook::Head head_;
  std::size_t width_ = 1;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::int32_t> narrow_;
  std::vector<std::int64_t> wide_;
  std::vector<float> floats_;
  std::vector<double> doubles_;
};

class CsrReader final : public RowReader {
 public:
  CsrReader(const Codebook& book, const fs::path& folder)
      : book_(book),
        data_(folder / "data.npy"),
        indices_(folder / "indices.npy"),
        offsets_(folder / "indptr.npy") {
    std::vector<std::uint64_t> shape;
    NpyInput(folder / "shape.npy").read(shape, 2);
    if (shape[1] != book.dimension()) {
      fail<FileError>("the matrix has {} columns, but {} has {}", shape[1],
                      runebook::excerpt(book.line()), book.dimension());
    }
    rows_ = shape[0];
    step_ = step_bytes / (sizeof(double) * shape[1]) + 1;
    offsets_.read(ends_, 1);
    if (ends_[0] != 0 || offsets_.reader.left() != rows_ ||
        data_.reader.left() != indices_.reader.left()) {
      fail<FileError>("the lengths of data, indices and indptr do not fit the shape");
    }
    entries_ = data_.reader.left();
  }

  std::vector<Id> read(std::size_t count, const DecodeOptions& options) override {
    // Adding into dense rows gives unsorted and repeated indices the meaning that SciPy does.
    rows_read_.setZero(static_cast<Eigen::Index>(count), book_.dimension());
    offsets_.read(ends_, count);
    const std::uint64_t first = entries_ - data_.reader.left();
    for (std::size_t row = 0; row < count; ++row) {
      const bool is_last = row + 1 == count && offsets_.reader.left() == 0;
      if (ends_[row] < (row == 0 ? first : ends_[row - 1]) || ends_[row] > entries_ ||
          (is_last && ends_[row] != entries_)) {
        throw runebook::RowError("indptr must rise to the length of data", row);
      }
    }
    data_.read(values_, ends_.back() - first);
    indices_.read(columns_, ends_.back() - first);
    for (std::size_t row = 0, i = 0; row < count; ++row) {
      for (; i < ends_[row] - first; ++i) {
        if (columns_[i] < 0 || columns_[i] >= book_.dimension()) {
          throw runebook::RowError(fmt::format("the index {} is out of range", columns_[i]), row);
        }
        rows_read_(static_cast<Eigen::Index>(row), columns_[i]) += values_[i];
      }
    }
    return book_.decode_ids(Eigen::Map<const runebook::Matrix<double>>(
                                rows_read_.data(), rows_read_.rows(), rows_read_.cols()),
                            options);
  }

 private:
  Codebook book_;
  NpyInput data_;
  NpyInput indices_;
  NpyInput offsets_;
  std::uint64_t entries_ = 0;
  std::vector<std::uint64_t> ends_;
  std::vector<std::int64_t> columns_;
  std::vector<double> values_;
  runebook::Matrix<double> rows_read_;
};

}  // namespace row_reader

std::unique_ptr<RowReader> make_row_reader(const runebook::Codebook& book, const fs::path& path,
                                           const std::string& form, runebook::Head head) {
  if (form == "csr" || (form.empty() && fs::is_directory(path))) {
    return std::make_unique<row_reader::CsrReader>(book, path);
  }
  return std::make_unique<row_reader::ArrayReader>(book, path, form, head);
}

}  // namespace tool
