// The JSON file that says what a stored array holds. The tool writes one as OUT.json.
//
//     const runebook::Description about = runebook::load_description("x.npy.json");
//     const runebook::Codebook& book = about.settings.codebook;
#pragma once

#include <filesystem>

#include "runebook/codebook/forms.hpp"
#include "runebook/io/settings.hpp"

namespace runebook {

/// How the text was split into records.
enum class Records { none, lines, jsonl };

template <>
inline constexpr Names<3> names_of<Records> = {"none", "lines", "jsonl"};

struct Description {
  Settings settings;
  std::optional<Form> form{};
  Records records = Records::none;
  /// In JSON Lines, the text is under this key, which is a JSON Pointer if it starts with a slash.
  std::string key{};
  std::string shard{};  ///< `I/N`, if the array holds a slice of the text.
  /// The shapes of the array and of its lengths. Release 0.1 left both out, so they may be empty.
  std::vector<std::uint64_t> shape{};
  std::vector<std::uint64_t> lengths_shape{};
  std::string second_key{};  ///< If the records are pairs, their second text is under this key.
};

/// Returns the JSON Pointer (RFC 6901) to a key of the outermost object.
inline std::string pointer_to(std::string_view key) {
  std::string pointer = "/";
  for (const char c : key) pointer += c == '~' ? "~0" : (c == '/' ? "~1" : std::string(1, c));
  return pointer;
}

RUNEBOOK_API std::string to_json(const Description& description);

/// Also reads saved settings, which describe no array, and a codebook line alone, which gets the
/// normalisation `unsaved`.
RUNEBOOK_API Description parse_description(std::string_view text,
                                           Normalization unsaved = Normalization::none);

RUNEBOOK_API Description load_description(const std::filesystem::path& path);

}  // namespace runebook

#ifndef RUNEBOOK_COMPILED
#include "runebook/io/description-inl.hpp"
#endif
