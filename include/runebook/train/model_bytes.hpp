// Reads the body of a model file.
#pragma once

#include "runebook/codebook/make_codebook.hpp"
#include "runebook/io/weight_file.hpp"
#include "runebook/train/model.hpp"

namespace runebook::detail {

/// Reads all that follows the format and the normalisation.
inline train::Model read_model(ByteReader& in) {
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
  in.check_end();
  train::Model model(std::move(symbols), hidden, start);
  for (Grid& layer : model.network().layers()) weights.read(layer);
  if (!model.network().is_bounded()) fail<FileError>("a weight is NaN or out of range");
  return model;
}

}  // namespace runebook::detail
