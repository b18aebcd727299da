// Writes and reads the words of a model file.
#pragma once

#include "runebook/make_codebook.hpp"
#include "runebook/train/model.hpp"

namespace runebook::detail {

inline constexpr std::size_t word_bytes = 4;

inline void put_word(std::string& bytes, std::uint64_t word) {
  for (std::size_t i = 0; i < word_bytes; ++i) bytes += static_cast<char>(word >> 8 * i);
}

/// The 32-bit FNV-1a hash.
inline std::uint32_t checksum(std::string_view bytes) {
  std::uint32_t hash = 0x811C9DC5;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x01000193;
  return hash;
}

/// Hands out only bytes that are there, so no count in a file is believed before it is checked.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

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

 private:
  std::string_view bytes_;
  std::size_t offset_ = 0;
};

/// Reads all that follows the format and the normalisation.
inline train::Model read_model(std::string_view bytes, ByteReader& in) {
  const Codebook book = make_codebook(in.take(in.word("header"), "codebook line"));
  const std::uint32_t output = in.word("header");
  const std::uint32_t hidden = in.word("header");
  const char32_t start = in.word("header");
  const std::uint32_t count = in.word("header");
  if (output >= names_of<Output>.size()) fail<FileError>("there is no head {}", output);
  if (count == 0 || count > train::limits::characters) {
    fail<FileError>("a model has 1 to {} characters, not {}", train::limits::characters, count);
  }
  std::u32string characters;
  while (characters.size() < count) {
    const char32_t c = in.word("characters");
    if (!book.alphabet().contains(c) || (!characters.empty() && c <= characters.back())) {
      fail<FileError>("the character at byte {} is out of order or not in the alphabet",
                      in.offset() - word_bytes);
    }
    characters += c;
  }
  if (characters.find(start) == std::u32string::npos) {
    fail<FileError>("the starting character is not one of the model's");
  }
  Symbols symbols = symbols_for(book, characters, static_cast<Output>(output));
  ByteReader weights(in.take(shape_for(symbols, hidden).parameters() * word_bytes, "weights"));
  const std::uint32_t expected = checksum(bytes.substr(0, in.offset()));
  if (in.word("checksum") != expected) {
    fail<FileError>("the model is damaged: its checksum does not match");
  }
  if (in.offset() != bytes.size()) {
    fail<FileError>("the file goes on after the model's end at byte {}", in.offset());
  }
  train::Model model(std::move(symbols), hidden, start);
  for (Grid& layer : model.network().layers()) {
    for (std::size_t row = 0; row < layer.rows(); ++row) {
      for (float& weight : std::span(layer[row], layer.columns())) {
        weight = std::bit_cast<float>(weights.word("weights"));
      }
    }
  }
  if (!model.network().is_bounded()) fail<FileError>("a weight is NaN or out of range");
  return model;
}

}  // namespace runebook::detail
