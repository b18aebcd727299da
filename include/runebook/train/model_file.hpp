// Saves and loads models. docs/training.md has the file's layout.
//
//     const train::Model copy = train::load_model(train::save_model(model));
#pragma once

#include "runebook/train/model_bytes.hpp"

namespace runebook::train {

inline constexpr std::string_view model_magic = "RUNEGRAM";

/// Returns the bytes of a model file. A model over a user-defined generator cannot be saved.
inline std::string save_model(const Model& model) {
  std::string bytes(model_magic);
  const std::string line = model.book().line();
  // Format 2 adds only the normalisation, so a model without one still opens in older releases.
  const bool is_normalized = model.normalization() != Normalization::none;
  detail::put_word(bytes, is_normalized ? 2 : 1);
  if (is_normalized) detail::put_word(bytes, static_cast<std::uint32_t>(model.normalization()));
  detail::put_word(bytes, line.size());
  bytes += line;
  detail::put_word(bytes, static_cast<std::uint32_t>(model.symbols().output()));
  detail::put_word(bytes, model.network().shape().hidden);
  detail::put_word(bytes, model.start());
  detail::put_word(bytes, model.characters().size());
  for (const char32_t c : model.characters()) detail::put_word(bytes, c);
  for (const detail::Grid& layer : model.network().layers()) detail::put_weights(bytes, layer);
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
  const std::uint32_t format = in.word("header");
  if (format != 1 && format != 2) {
    detail::fail<FileError>("the model has format {}, and this release reads only formats 1 and 2",
                            format);
  }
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
