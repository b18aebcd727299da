// All that decides a model's input, saved together so that training and serving cannot drift apart.
//
//     std::ofstream("model.runebook") << to_text({book, {.unknown = Unknown::unk}, options});
//     const Settings settings = load_settings("model.runebook");
#pragma once

#include <filesystem>

#include "runebook/batch/batch.hpp"
#include "runebook/codebook/make_codebook.hpp"
#include "runebook/io/files.hpp"

namespace runebook {

struct Settings {
  Codebook codebook;
  EncodeOptions encode{};  ///< Its `pad` and `threads` change no row, and are not saved.
  BatchOptions batch{};
  /// The version of Unicode that the normalisation follows, such as "15.0.0". A `Tokenizer` fills
  /// it in. It is empty in the files of release 0.2 and earlier.
  std::string unicode{};
};

/// Returns the fingerprint as sixteen hexadecimal digits.
RUNEBOOK_API std::string fingerprint_text(const Codebook& book);

/// Writes the codebook line, and then a `name=value` line for each setting.
RUNEBOOK_API std::string to_text(const Settings& settings);

/// Reads `to_text`, a codebook line alone, or the JSON of a `Description`. A byte order mark, any
/// line ends, blank lines and lines that start with `#` do no harm.
RUNEBOOK_API Settings parse_settings(std::string_view text);

/// Returns the content of a settings file, and refuses a file that is too long to be one.
RUNEBOOK_API std::string read_settings_file(const std::filesystem::path& path);

RUNEBOOK_API Settings load_settings(const std::filesystem::path& path);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/io/settings-inl.hpp"
#endif
