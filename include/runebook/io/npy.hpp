// Reads and writes NumPy .npy arrays.
//
//     const runebook::Matrix<float> weights = runebook::read_npy<float>("weights.npy");
#pragma once

#include <filesystem>
#include <istream>
#include <ostream>

#include "runebook/base/memory.hpp"
#include "runebook/base/strided.hpp"
#include "runebook/io/files.hpp"
#include "runebook/io/npy_header.hpp"

namespace runebook {

/// Hands out the items of an array in C order, whatever its type, byte order and layout. Memory
/// follows the bytes that are really there, never the sizes that the header claims.
class NpyReader {
 public:
  explicit NpyReader(std::istream& in) : in_(in), header_(read_npy_header(in)) {
    const std::streamoff start = in.tellg();
    if (start >= 0 && in.seekg(0, std::ios::end)) {  // A pipe shows its length only at its end.
      const auto found = static_cast<std::uint64_t>(in.tellg() - start);
      if (found < data_bytes()) truncated(found);
      if (found > data_bytes()) overlong();
      in.seekg(start);
      measured_ = true;
    }
    in.clear();
    if (data_bytes() == 0) expect_end();
    if (header_.fortran_order && header_.shape.size() > 1) {
      load_data();  // The cells of a row lie scattered over such a file.
      place_.resize(header_.shape.size());
    }
  }

  [[nodiscard]] const NpyHeader& header() const { return header_; }
  /// Returns the number of items that have not been read yet.
  [[nodiscard]] std::uint64_t left() const { return header_.items - next_; }

  /// Fills the start of `out`, and returns how many items that took. Integers must fit `T`.
  template <class T>
  std::size_t read(std::span<T> out) {
    const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(out.size(), left()));
    if (std::is_integral_v<T> && is_floating(header_.type)) {
      detail::fail<FileError>("the array holds floating-point numbers, where integers are needed");
    }
    if (header_.type == element_type_of<T>) {
      fetch(reinterpret_cast<char*>(out.data()), count);
      return count;
    }
    std::array<char, 16384> raw;
    for (std::size_t done = 0; done < count;) {
      const std::size_t run = std::min(count - done, raw.size() / size_of(header_.type));
      fetch(raw.data(), run);
      convert(raw.data(), out.subspan(done, run));
      done += run;
    }
    return count;
  }

  /// Reads the next `count` items in the type that they are stored in, in this machine's byte
  /// order.
  void read_stored(void* out, std::size_t count) {
    if (count > left()) detail::fail<SizeError>("only {} items are left, not {}", left(), count);
    fetch(static_cast<char*>(out), count);
  }

  /// Reads all items, with the last dimension as columns. A one-dimensional array is one column.
  template <class T>
  Matrix<T> read_matrix() {
    if (!measured_) load_data();
    const std::uint64_t columns = header_.shape.size() > 1 ? header_.shape.back() : 1;
    // Rows without columns have no items to be counted by.
    const std::uint64_t rows = columns != 0
                                   ? left() / columns
                                   : std::accumulate(header_.shape.begin(), header_.shape.end() - 1,
                                                     std::uint64_t{1}, std::multiplies());
    if (!std::in_range<Eigen::Index>(std::max(rows, columns)))
      detail::fail<SizeError>("an array of {} x {} is too large for this machine", rows, columns);
    Matrix<T> matrix =
        detail::new_matrix<T>(static_cast<std::size_t>(rows), static_cast<std::size_t>(columns));
    read(std::span(matrix.data(), static_cast<std::size_t>(matrix.size())));
    return matrix;
  }

 private:
  [[nodiscard]] std::uint64_t data_bytes() const { return header_.items * size_of(header_.type); }

  [[noreturn]] void truncated(std::uint64_t found) const {
    detail::fail<FileError>(
        "the file is truncated: its shape needs {} bytes of data, and it has {}", data_bytes(),
        found);
  }

  [[noreturn]] void overlong() const {
    detail::fail<FileError>("the file goes on after the {} bytes of data that its shape needs",
                            data_bytes());
  }

  void read_bytes(char* out, std::size_t size) {
    consumed_ +=
        static_cast<std::uint64_t>(in_.read(out, static_cast<std::streamsize>(size)).gcount());
    if (!in_) truncated(consumed_);
    if (consumed_ == data_bytes()) expect_end();
  }

  void expect_end() {
    if (in_.peek() != std::istream::traits_type::eof()) overlong();
  }

  void load_data() {
    first_loaded_ = next_;
    if (measured_) detail::reserve(loaded_, static_cast<std::size_t>(data_bytes() - consumed_));
    while (consumed_ < data_bytes()) {
      const auto step =
          static_cast<std::size_t>(std::min<std::uint64_t>(data_bytes() - consumed_, 1 << 20));
      loaded_.resize(loaded_.size() + step);
      read_bytes(&loaded_[loaded_.size() - step], step);
    }
    measured_ = true;
  }

  /// Copies the next items in C order out of data that was loaded in Fortran order.
  void gather(char* out, std::size_t count) {
    const std::vector<std::uint64_t>& shape = header_.shape;
    std::vector<std::uint64_t> strides = {size_of(header_.type)};
    for (const std::uint64_t size : shape) strides.push_back(strides.back() * size);
    std::uint64_t from = std::inner_product(place_.begin(), place_.end(), strides.begin(), 0ULL);
    for (; count > 0; --count, out += size_of(header_.type)) {
      std::memcpy(out, loaded_.data() + from, size_of(header_.type));
      for (std::size_t axis = shape.size(); axis-- > 0;) {
        from += strides[axis];
        if (++place_[axis] < shape[axis]) break;
        from -= strides[axis + 1];
        place_[axis] = 0;
      }
    }
  }

  /// Reads the next items, in this machine's byte order.
  void fetch(char* out, std::size_t count) {
    const std::size_t bytes = size_of(header_.type);
    if (count == 0) return;
    if (loaded_.empty()) {
      read_bytes(out, count * bytes);
    } else if (!place_.empty()) {
      gather(out, count);
    } else {
      std::memcpy(out, loaded_.data() + (next_ - first_loaded_) * bytes, count * bytes);
    }
    next_ += count;
    for (std::size_t i = 0; header_.type == ElementType::boolean && i < count; ++i)
      out[i] = out[i] != 0 ? 1 : 0;
    for (std::size_t i = 0; header_.swapped && i < count; ++i) {
      std::reverse(out + i * bytes, out + (i + 1) * bytes);
    }
  }

  template <class T>
  void convert(const char* raw, std::span<T> out) const {
    detail::with_type(header_.type, [&]<class Stored>(Stored stored) {
      if constexpr (std::is_integral_v<Stored> || !std::is_integral_v<T>) {
        for (std::size_t i = 0; i < out.size(); ++i) {
          std::memcpy(static_cast<void*>(&stored), raw + i * sizeof stored, sizeof stored);
          out[i] = cast<T>(stored, next_ - out.size() + i);
        }
      }
    });
  }

  template <class T, class Stored>
  static T cast(Stored value, std::uint64_t item) {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      if (!std::in_range<T>(value)) {
        detail::fail<FileError>("item {} is {}, which is out of range", item, value);
      }
    }
    return static_cast<T>(value);
  }

  std::istream& in_;
  NpyHeader header_;
  bool measured_ = false;  ///< The data is known to be all there.
  std::uint64_t next_ = 0;
  std::uint64_t consumed_ = 0;
  std::uint64_t first_loaded_ = 0;
  std::vector<char> loaded_;
  /// The next item's coordinates, in a file in Fortran order.
  std::vector<std::uint64_t> place_;
};

/// Reads the array in a file and converts it to `T`, as `NpyReader::read_matrix` does.
template <class T>
Matrix<T> read_npy(const std::filesystem::path& path) {
  std::ifstream file = open_for_reading(path);
  return naming_file(path, [&] { return NpyReader(file).read_matrix<T>(); });
}

/// Writes a matrix as two dimensions, and a vector type as one.
template <class Derived>
void write_npy(std::ostream& out, const Eigen::DenseBase<Derived>& matrix) {
  using Scalar = typename Derived::Scalar;
  const detail::StridedRows rows(matrix, matrix.cols() == 1);
  std::vector<std::uint64_t> shape = {static_cast<std::uint64_t>(matrix.rows()),
                                      static_cast<std::uint64_t>(matrix.cols())};
  if (Derived::IsVectorAtCompileTime) shape = {shape[0] * shape[1]};
  out << npy_header(element_type_of<Scalar>, shape);
  const std::unique_ptr<Scalar[]> scratch(new Scalar[rows.contiguous() ? 0 : rows.columns()]);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    out.write(reinterpret_cast<const char*>(rows.row(i, scratch.get())),
              static_cast<std::streamsize>(rows.columns() * sizeof(Scalar)));
  }
  if (!out.flush()) fail_on_file("write", "the array");
}

}  // namespace runebook
