// Saves and loads models. docs/training.md has the file's layout.
//
//     const train::Model copy = train::load_model(train::save_model(model));
#pragma once

#include "runebook/detail/train/model_bytes.hpp"

namespace runebook::train {

inline constexpr std::string_view model_magic = "RUNEGRAM";
inline constexpr std::uint32_t model_format = 1;

/// Returns the bytes of a model file. A model over a user-defined generator cannot be saved.
inline std::string save_model(const Model& model) {
  std::string bytes(model_magic);
  const std::string line = model.book().line();
  detail::put_word(bytes, model_format);
  detail::put_word(bytes, line.size());
  bytes += line;
  detail::put_word(bytes, static_cast<std::uint32_t>(model.symbols().output()));
  detail::put_word(bytes, model.network().shape().hidden);
  detail::put_word(bytes, model.start());
  detail::put_word(bytes, model.characters().size());
  for (const char32_t c : model.characters()) detail::put_word(bytes, c);
  for (const detail::Grid& layer : model.network().layers()) {
    for (std::size_t row = 0; row < layer.rows(); ++row) {
      for (const float weight : std::span(layer[row], layer.columns())) {
        detail::put_word(bytes, std::bit_cast<std::uint32_t>(weight));
      }
    }
  }
  detail::put_word(bytes, detail::checksum(bytes));
  return bytes;
}

/// Anything but a whole, undamaged model is a FileError.
inline Model load_model(std::string_view bytes) {
  if (!bytes.starts_with(model_magic)) {
    detail::fail<FileError>("this is not a runebook model, which starts with {}", model_magic);
  }
  detail::ByteReader in(bytes);
  in.take(model_magic.size(), "header");
  if (const std::uint32_t format = in.word("header"); format != model_format) {
    detail::fail<FileError>("the model has format {}, and this release reads only format {}",
                            format, model_format);
  }
  try {
    return detail::read_model(bytes, in);
  } catch (const ConfigError& error) {
    detail::fail<FileError>("the model's header is wrong before byte {}: {}", in.offset(),
                            error.what());
  }
}

}  // namespace runebook::train
