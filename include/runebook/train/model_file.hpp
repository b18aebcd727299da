// Saves and loads models. docs/training.md has the file's layout.
//
//     const train::Model copy = train::load_model(train::save_model(model));
#pragma once

#include "runebook/io/weight_file.hpp"
#include "runebook/train/model.hpp"

namespace runebook::detail {

/// Reads all that follows the format and the normalisation.
inline train::Model read_model(WeightReader& in) {
  const Codebook book = in.codebook();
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
  WeightReader weights(in.take(shape_for(symbols, hidden).parameters() * word_bytes, "weights"));
  in.check_end();
  train::Model model = detail::make_model(std::move(symbols), hidden, start);
  for (Grid& layer : detail::network_of(model).layers()) weights.read(layer);
  if (!detail::network_of(model).is_bounded()) fail<FileError>("a weight is NaN or out of range");
  return model;
}

}  // namespace runebook::detail

namespace runebook::train {

inline constexpr std::string_view model_magic = "RUNEGRAM";

/// Returns the bytes of a model file. A model over a user-defined generator cannot be saved.
inline std::string save_model(const Model& model) {
  std::string bytes(model_magic);
  // Format 2 adds only the normalisation, so a model without one still opens in older releases.
  const bool is_normalized = model.normalization() != Normalization::none;
  detail::put_word(bytes, is_normalized ? 2 : 1);
  if (is_normalized) detail::put_word(bytes, static_cast<std::uint32_t>(model.normalization()));
  detail::put_codebook(bytes, model.book());
  detail::put_word(bytes, static_cast<std::uint32_t>(detail::symbols_of(model).output()));
  detail::put_word(bytes, detail::network_of(model).shape().hidden);
  detail::put_word(bytes, model.start());
  detail::put_word(bytes, model.characters().size());
  for (const char32_t c : model.characters()) detail::put_word(bytes, c);
  for (const detail::Grid& layer : detail::network_of(model).layers())
    detail::put_weights(bytes, layer);
  detail::put_word(bytes, detail::checksum(bytes));
  return bytes;
}

/// Anything but a whole, undamaged model is a FileError.
inline Model load_model(std::string_view bytes) {
  detail::WeightReader in(bytes);
  const std::uint32_t format = in.format(model_magic, "runebook model", 2);
  const std::uint32_t form = format == 1 ? 0 : in.word("header");
  if (format == 2 && (form == 0 || form >= names_of<Normalization>.size()))
    detail::fail<FileError>("there is no normalisation {}", form);
  try {
    Model model = detail::read_model(in);
    model.set_normalization(static_cast<Normalization>(form));
    return model;
  } catch (const ConfigError& error) {
    detail::fail<FileError>("the model's header is wrong before byte {}: {}", in.offset(),
                            error.what());
  }
}

}  // namespace runebook::train
