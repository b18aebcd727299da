// Reads the tensors of a safetensors file, in which PyTorch models travel.
//
//     runebook::Safetensors file("model.safetensors");
//     const runebook::Matrix<float> weight = file.matrix("output.weight");
#pragma once

#include <map>

#include "runebook/base/memory.hpp"
#include "runebook/io/files.hpp"

namespace runebook {

/// An open file. Only the tensors that are asked for are read. Every fault is a `FileError` that
/// names the file.
class Safetensors {
 public:
  /// Checks that the tensors fill the file exactly. The format has no checksum of their values.
  RUNEBOOK_API explicit Safetensors(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool contains(std::string_view name) const { return tensors_.contains(name); }
  /// Returns the names of all tensors, sorted.
  [[nodiscard]] RUNEBOOK_API std::vector<std::string> names() const;

  /// Returns a string that was saved beside the tensors, and throws if there is none for this key.
  [[nodiscard]] RUNEBOOK_API std::string metadata(std::string_view key) const;

  /// Reads a tensor of floats, which must be finite, or of int32, with its last dimension as
  /// columns. A vector is thus one row.
  Matrix<float> matrix(std::string_view name) {
    Matrix<float> values;
    read(name, [&](std::size_t rows, std::size_t columns) {
      return (values = detail::new_matrix<float>(rows, columns)).data();
    });
    return values;
  }

  /// Reads the same into the memory that `allocate(rows, columns)` returns.
  RUNEBOOK_API void read(std::string_view name,
                         detail::FunctionRef<float*(std::size_t, std::size_t)> allocate);

 private:
  struct Tensor {
    std::string type;
    std::vector<std::uint64_t> shape;
    std::vector<std::uint64_t> offsets;  ///< Its bytes start and end here, after the header.
  };

  RUNEBOOK_API void read_header(std::uint64_t file_bytes);
  RUNEBOOK_API void check_offsets(std::uint64_t data_bytes) const;
  [[nodiscard]] RUNEBOOK_API const Tensor& find(std::string_view name) const;
  RUNEBOOK_API std::string read_bytes(std::uint64_t first, std::uint64_t count);

  std::filesystem::path path_;
  std::ifstream file_;
  std::uint64_t data_start_ = 0;
  std::map<std::string, Tensor, std::less<>> tensors_;
  std::map<std::string, std::string, std::less<>> metadata_;
};

namespace detail {

/// PyTorch saves what a module holds besides its weights under this name. Ours hold their line.
inline constexpr std::string_view line_tensor = "_extra_state";

inline std::string tensor_name(std::string_view layer, std::string_view tensor) {
  return std::string(layer) + (layer.empty() ? "" : ".") + std::string(tensor);
}

/// Returns the line of a layer of some `kind`, which is told by its having the tensor `weight`.
RUNEBOOK_API std::string layer_line(Safetensors& file, std::string_view layer,
                                    std::string_view kind, std::string_view weight);

/// A float32 matrix to be saved, or, if `text` is not null, its characters as int32.
struct SavedTensor {
  std::string name;
  std::span<const float> values;
  std::size_t columns;
  const std::string* text = nullptr;
};

/// Returns the content of a file.
RUNEBOOK_API std::string safetensors_file(std::span<const SavedTensor> tensors);

}  // namespace detail
}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/io/safetensors-inl.hpp"
#endif
