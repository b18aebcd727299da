// The files of models and chain heads: a magic string, a format number, little-endian 32-bit words,
// and a checksum of all that.
#pragma once

#include "runebook/codebook/make_codebook.hpp"
#include "runebook/simd/grid.hpp"

namespace runebook::detail {

inline constexpr std::size_t word_bytes = 4;

/// The 32-bit FNV-1a hash.
inline std::uint32_t checksum(std::string_view bytes) {
  std::uint32_t hash = 0x811C9DC5;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x01000193;
  return hash;
}

inline void put_word(std::string& bytes, std::uint64_t word) {
  for (std::size_t i = 0; i < word_bytes; ++i) bytes += static_cast<char>(word >> 8 * i);
}

inline void put_codebook(std::string& bytes, const Codebook& book) {
  put_word(bytes, book.line().size());
  bytes += book.line();
}

inline void put_weights(std::string& bytes, const Grid& grid) {
  for (std::size_t row = 0; row < grid.rows(); ++row) {
    for (const float weight : std::span(grid[row], grid.columns()))
      put_word(bytes, std::bit_cast<std::uint32_t>(weight));
  }
}

/// Hands out only bytes that are there, so no count in a file is believed before it is checked.
class WeightReader {
 public:
  explicit WeightReader(std::string_view bytes) : bytes_(bytes) {}

  /// Checks the start of a file that should hold a `kind`, and returns its format.
  std::uint32_t format(std::string_view magic, std::string_view kind, std::uint32_t newest) {
    if (!bytes_.starts_with(magic))
      fail<FileError>("this is not a {}, which starts with {}", kind, magic);
    offset_ = magic.size();
    const std::uint32_t found = word("header");
    if (found >= 1 && found <= newest) return found;
    fail<FileError>("the {} has format {}, and this release reads up to format {}", kind, found,
                    newest);
  }

  Codebook codebook() { return make_codebook(take(word("header"), "codebook line")); }

  [[nodiscard]] std::size_t offset() const { return offset_; }

  std::string_view take(std::uint64_t size, std::string_view what) {
    if (size > bytes_.size() - offset_) {
      fail<FileError>("the model ends at byte {}, within its {}", bytes_.size(), what);
    }
    const auto count = static_cast<std::size_t>(size);
    return bytes_.substr(std::exchange(offset_, offset_ + count), count);
  }

  std::uint32_t word(std::string_view what) {
    std::uint32_t word = 0;
    unsigned shift = 0;
    for (const char byte : take(word_bytes, what)) {
      word |= std::uint32_t{static_cast<std::uint8_t>(byte)} << std::exchange(shift, shift + 8);
    }
    return word;
  }

  void read(Grid& grid) {
    for (std::size_t row = 0; row < grid.rows(); ++row) {
      for (float& weight : std::span(grid[row], grid.columns()))
        weight = std::bit_cast<float>(word("weights"));
    }
  }

  /// Reads the checksum of all that came before, after which the file must end.
  void check_end() {
    const std::uint32_t expected = checksum(bytes_.substr(0, offset_));
    if (word("checksum") != expected)
      fail<FileError>("the model is damaged: its checksum does not match");
    if (offset_ != bytes_.size())
      fail<FileError>("the file goes on after the model's end at byte {}", offset_);
  }

 private:
  std::string_view bytes_;
  std::size_t offset_ = 0;
};

}  // namespace runebook::detail
