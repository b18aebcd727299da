// Everything that decides a token's code, and its saved form.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runebook/compose/field.hpp"
#include "runebook/compose/normalize.hpp"
#include "runebook/make_codebook.hpp"

namespace runebook {

/// 768 columns over `default_word_characters`. The shares add up to 100, so rows have length 1.
inline constexpr std::string_view default_word_fields =
    "order:4@48+pairs:211@40+length:24@9+casing@2+class@1";

/// Any 31 neighbouring letters share no column, so most scripts get an orthogonal alphabet.
inline constexpr std::string_view default_word_characters = "utf8:4/coprime:31,32,33,35";

struct WordConfig {
  std::vector<Field> fields = parse_fields(default_word_fields);
  Codebook characters = make_codebook(default_word_characters);
  /// What becomes of a normalised character that `characters` lacks.
  Unknown unknown = Unknown::error;

  /// The saved form, one line. It records the Unicode version in use.
  [[nodiscard]] std::string line() const {
    return fmt::format("{};unicode={};fields={};characters={}{}", format_tag, unicode_version(),
                       detail::line_of(fields), characters.line(),
                       unknown == Unknown::unk ? ";unknown=unk" : "");
  }

  /// Reads a saved form. One that records another Unicode version is refused.
  static WordConfig parse(std::string_view line) {
    const auto [unicode, field_list, codebook, policy] = values_of(line);
    if (unicode && *unicode != unicode_version()) {
      detail::fail<ConfigError>(
          "the configuration was saved under Unicode {}, but utf8proc here follows {}, so the "
          "codes "
          "of characters that changed in between differ; remove 'unicode=' and its value to "
          "accept that",
          excerpt(*unicode), unicode_version());
    }
    // No defaults here: what is saved must not follow a later release's choices.
    if (!field_list || !codebook) {
      detail::fail<ConfigError>("the configuration lacks '{}='", keys[field_list ? 2 : 1]);
    }
    if (policy && *policy != "unk" && *policy != "error") {
      detail::fail<ConfigError>("'unknown=' takes error or unk, not {}", excerpt(*policy));
    }
    return {parse_fields(*field_list), make_codebook(*codebook),
            policy == "unk" ? Unknown::unk : Unknown::error};
  }

 private:
  static constexpr std::string_view format_tag = "words:1";
  static constexpr std::array<std::string_view, 4> keys = {"unicode", "fields", "characters",
                                                           "unknown"};
  using Values = std::array<std::optional<std::string_view>, keys.size()>;

  static Values values_of(std::string_view line) {
    detail::Fields items(utf8::without_byte_order_mark(line), ';');
    if (const std::string_view tag = detail::trim(items.next()); tag != format_tag) {
      detail::fail<ConfigError>("a saved word configuration starts with '{};', not {}", format_tag,
                                excerpt(tag));
    }
    Values values;
    while (items.more()) {
      const std::string_view item = detail::trim(items.next());
      if (item.empty()) continue;
      detail::Fields sides(item, '=');
      const std::string_view key = detail::trim(sides.next());
      std::size_t i = 0;
      while (i < keys.size() && keys[i] != key) ++i;
      if (i == keys.size() || !sides.more()) {
        detail::fail<ConfigError>(
            "expected unicode=, fields=, characters= or unknown= at offset {}, found {}",
            item.data() - line.data(), excerpt(item));
      }
      if (values[i]) detail::fail<ConfigError>("the configuration has '{}=' twice", key);
      values[i] = detail::trim(sides.rest());
    }
    return values;
  }
};

}  // namespace runebook
