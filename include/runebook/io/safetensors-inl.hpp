// A file has the size of its header in 8 bytes, the header as JSON, and then the tensors' bytes
// without gaps. All numbers are little-endian, and tensors are row-major.
#pragma once

#include "runebook/base/element_type.hpp"
#include "runebook/base/numeric.hpp"
#include "runebook/io/safetensors.hpp"
#include "runebook/io/scanner.hpp"
#include "runebook/limits.hpp"

namespace runebook {

namespace detail {

/// Copies one number between the byte order of the machine and that of the file.
inline void copy_little_endian(const void* from, std::size_t size, void* to) {
  std::memcpy(to, from, size);
  if constexpr (std::endian::native == std::endian::big)
    std::reverse(static_cast<char*>(to), static_cast<char*>(to) + size);
}

template <class T>
void append_little_endian(std::string& bytes, T number) {
  std::array<char, sizeof number> spelled;
  copy_little_endian(&number, sizeof number, spelled.data());
  bytes.append(spelled.data(), sizeof number);
}

template <class T>
void read_floats(std::string_view bytes, float* out) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
    T stored;
    copy_little_endian(&bytes[at], sizeof stored, &stored);
    *out++ = static_cast<float>(stored);
  }
}

RUNEBOOK_API std::string layer_line(Safetensors& file, std::string_view layer,
                                    std::string_view kind, std::string_view weight) {
  const auto suits = [&](std::string_view name) {
    return file.contains(tensor_name(name, line_tensor)) &&
           file.contains(tensor_name(name, weight));
  };
  naming_file(file.path(), [&] {
    if (suits(layer)) return;
    std::string layers;
    for (const std::string& tensor : file.names()) {
      const std::string other = tensor.substr(0, tensor == line_tensor ? 0 : tensor.rfind('.'));
      if (tensor.ends_with(line_tensor) && suits(other) && layers.size() < 1000)
        layers += (layers.empty() ? "" : ", ") + excerpt(other, 200);
    }
    fail<FileError>("no {} has the name {}; the file has {}", kind, excerpt(layer, 200),
                    layers.empty() ? "none" : layers);
  });
  // The tensor has a number for each character, as a float if the whole model was cast or averaged.
  std::vector<float> numbers;
  file.read(tensor_name(layer, line_tensor), [&](std::size_t rows, std::size_t columns) {
    numbers.resize(rows * columns);
    return numbers.data();
  });
  std::string line;
  for (const float number : numbers)
    line += static_cast<char>(std::lround(std::clamp(number, 0.0F, 127.0F)));
  return line;
}

RUNEBOOK_API std::string safetensors_file(std::span<const SavedTensor> tensors) {
  std::string header = R"({"__metadata__":{"format":"pt"})";
  std::string data;
  for (const auto& [name, values, columns, text] : tensors) {
    const std::size_t first = data.size();
    for (const char c : text != nullptr ? *text : "") append_little_endian(data, std::int32_t{c});
    for (const float value : values) append_little_endian(data, value);
    header += fmt::format(R"(,"{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                          json_escaped(name), text != nullptr ? "I32" : "F32",
                          text != nullptr ? std::to_string(text->size())
                                          : fmt::format("{},{}", values.size() / columns, columns),
                          first, data.size());
  }
  header += '}';
  header.resize((header.size() + 7) / 8 * 8, ' ');  // This aligns the data.
  std::string bytes;
  append_little_endian(bytes, std::uint64_t{header.size()});
  return bytes + header + data;
}

}  // namespace detail

RUNEBOOK_API Safetensors::Safetensors(const std::filesystem::path& path)
    : path_(path), file_(open_for_reading(path)) {
  const std::streamoff size = file_.seekg(0, std::ios::end).tellg();
  if (size < 0) fail_on_file("seek in", path, ESPIPE);
  naming_file(path, [&] { read_header(static_cast<std::uint64_t>(size)); });
}

RUNEBOOK_API std::string Safetensors::read_bytes(std::uint64_t first, std::uint64_t count) {
  if (!std::in_range<std::ptrdiff_t>(count))
    detail::fail<SizeError>("{} bytes are too many for this machine", count);
  std::string bytes(static_cast<std::size_t>(count), '\0');
  file_.clear();
  if (!file_.seekg(static_cast<std::streamoff>(first)).read(bytes.data(), std::ssize(bytes)))
    detail::fail<FileError>("the file is truncated before byte {}", first + count);
  return bytes;
}

RUNEBOOK_API void Safetensors::read_header(std::uint64_t file_bytes) {
  const std::string start = read_bytes(0, std::min<std::uint64_t>(file_bytes, 9));
  if (start.size() < 9 || start[8] != '{') {
    detail::fail<FileError>("this is not a safetensors file: it {}",
                            start.starts_with("PK") ? "is a zip archive, as torch.save writes"
                            : start.empty()         ? "is empty"
                                                    : "starts with " + excerpt(start));
  }
  std::uint64_t size = 0;
  detail::copy_little_endian(start.data(), sizeof size, &size);
  if (size > limits::safetensors_header_bytes) {
    detail::fail<FileError>("the header has {} bytes, past the limit of {}", size,
                            limits::safetensors_header_bytes);
  }
  data_start_ = sizeof size + size;
  if (data_start_ > file_bytes) detail::fail<FileError>("the file is truncated inside its header");
  const std::string header = read_bytes(sizeof size, size);
  detail::Scanner in(header, "header");
  const auto object = [&](const auto& read_value) {
    in.list("{", "}", [&] {
      const std::string key = in.string();
      in.expect(":");
      read_value(key);
    });
  };
  object([&](const std::string& name) {
    if (name == "__metadata__") {
      if (!in.take("null")) object([&](const std::string& key) { metadata_[key] = in.string(); });
      return;
    }
    Tensor tensor;
    object([&](const std::string& key) {
      if (key == "dtype") {
        tensor.type = in.string();
      } else if (key == "shape") {
        tensor.shape = in.shape("[", "]");
      } else if (key == "data_offsets") {
        in.list("[", "]", [&] { tensor.offsets.push_back(in.size()); });
      } else {
        detail::fail<FileError>("the tensor {} has the unknown key {}", excerpt(name),
                                excerpt(key));
      }
    });
    if (tensor.offsets.size() != 2 || tensor.offsets[0] > tensor.offsets[1])
      detail::fail<FileError>("the tensor {} lacks two ascending data_offsets", excerpt(name));
    if (!tensors_.emplace(name, std::move(tensor)).second)
      detail::fail<FileError>("two tensors have the name {}", excerpt(name));
  });
  in.expect_end();
  check_offsets(file_bytes - data_start_);
}

RUNEBOOK_API void Safetensors::check_offsets(std::uint64_t data_bytes) const {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
  ranges.reserve(tensors_.size());
  for (const auto& [name, tensor] : tensors_)
    ranges.emplace_back(tensor.offsets[0], tensor.offsets[1]);
  std::sort(ranges.begin(), ranges.end());
  std::uint64_t end = 0;
  for (const auto& [first, last] : ranges) {
    if (first != std::exchange(end, last))
      detail::fail<FileError>("the tensors overlap or leave a gap at byte {} of the data", first);
  }
  if (end != data_bytes) {
    detail::fail<FileError>("the file {}: its tensors need {} bytes of data, and it has {}",
                            end > data_bytes ? "is truncated" : "is too long", end, data_bytes);
  }
}

RUNEBOOK_API std::vector<std::string> Safetensors::names() const {
  std::vector<std::string> all;
  all.reserve(tensors_.size());
  for (const auto& [name, tensor] : tensors_) all.push_back(name);
  return all;
}

RUNEBOOK_API std::string Safetensors::metadata(std::string_view key) const {
  const auto found = metadata_.find(key);
  if (found == metadata_.end())
    detail::fail<FileError>("{}: the metadata has no {}", printable_path(path_), excerpt(key));
  return found->second;
}

RUNEBOOK_API const Safetensors::Tensor& Safetensors::find(std::string_view name) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) detail::fail<FileError>("no tensor has the name {}", excerpt(name));
  return found->second;
}

RUNEBOOK_API void Safetensors::read(
    std::string_view name, detail::FunctionRef<float*(std::size_t, std::size_t)> allocate) {
  const auto read_as = [&]<class T>(T, const Tensor& tensor) {
    const std::uint64_t items = std::accumulate(tensor.shape.begin(), tensor.shape.end(),
                                                std::uint64_t{1}, std::multiplies());
    const std::uint64_t size = tensor.offsets[1] - tensor.offsets[0];
    if (items * sizeof(T) != size) {
      detail::fail<FileError>("the tensor {} has {} bytes, and its shape {} needs {}",
                              excerpt(name), size, shape_text(tensor.shape), items * sizeof(T));
    }
    const std::string stored = read_bytes(data_start_ + tensor.offsets[0], size);
    const auto count = static_cast<std::size_t>(items);
    const auto columns =
        count == 0 || tensor.shape.empty() ? count : static_cast<std::size_t>(tensor.shape.back());
    float* const out = allocate(count == 0 ? 0 : count / columns, columns);
    detail::read_floats<T>(stored, out);
    for (std::size_t i = 0; i < count; ++i) {
      if (!detail::is_finite(out[i]))
        detail::fail<FileError>("item {} of the tensor {} is not finite", i, excerpt(name));
    }
  };
  naming_file(path_, [&] {
    const Tensor& tensor = find(name);
    if (tensor.type == "F32") return read_as(float{}, tensor);
    if (tensor.type == "F64") return read_as(double{}, tensor);
    if (tensor.type == "F16") return read_as(Eigen::half{}, tensor);
    if (tensor.type == "BF16") return read_as(Eigen::bfloat16{}, tensor);
    if (tensor.type == "I32") return read_as(std::int32_t{}, tensor);
    detail::fail<FileError>("the tensor {} holds {}, not F64, F32, F16, BF16 or I32", excerpt(name),
                            excerpt(tensor.type));
  });
}

}  // namespace runebook
