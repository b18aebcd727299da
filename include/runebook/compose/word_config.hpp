// A word configuration holds everything that decides a token's code, and saves as one line.
//
//     const runebook::WordConfig loaded = runebook::WordConfig::parse(composer.config().line());
#pragma once

#include "runebook/codebook/make_codebook.hpp"
#include "runebook/compose/field.hpp"
#include "runebook/compose/normal_form.hpp"
#include "runebook/text/key_values.hpp"
#include "runebook/tokenizer/unicode.hpp"

namespace runebook {

/// Returns the characters that a token's code is made of: decomposed (NFKD) and case-folded.
inline std::u32string normalize(TextView token, Invisible invisible = Invisible::keep) {
  detail::NormalForm form;
  detail::with_utf8(token, [&](std::string_view bytes) {
    form.read(detail::linked_unicode(), bytes, invisible);
  });
  return std::u32string(form.folded());
}

/// These give 768 columns. Their shares add up to 100, so each row has length 1.
inline constexpr std::string_view default_word_fields =
    "order:4@48+pairs:211@40+length:24@9+casing@2+class@1";

/// Any 31 neighbouring letters share no column, so most scripts get an orthogonal alphabet.
inline constexpr std::string_view default_word_characters = "utf8:4/coprime:31,32,33,35";

struct WordConfig {
  std::vector<Field> fields = parse_fields(default_word_fields);
  Codebook characters = make_codebook(default_word_characters);
  /// What becomes of a normalised character that `characters` lacks.
  Unknown unknown = Unknown::error;

  /// The Unicode version that the codes follow. If the linked utf8proc is older, it may normalise
  /// a character that it does not know wrongly, so tokens with such a character are refused.
  std::string unicode{unicode_version()};
  /// A saved form without this item keeps those characters, as it did when it was saved.
  Invisible invisible = Invisible::ignore;

  [[nodiscard]] bool needs_newer_unicode() const {
    return numbers_of(unicode) > numbers_of(unicode_version());
  }

  /// Returns the saved form.
  [[nodiscard]] std::string line() const {
    return fmt::format("{};unicode={};fields={};characters={}{}{}", format_tag, unicode,
                       detail::line_of(fields), characters.line(),
                       unknown == Unknown::unk ? ";unknown=unk" : "",
                       invisible == Invisible::ignore ? ";invisible=ignore" : "");
  }

  /// Reads a saved form. Unicode keeps the normalisation and folding of assigned characters
  /// stable, so one that was saved under an older version takes the linked version.
  static WordConfig parse(std::string_view line) {
    detail::KeyValues items = items_of(line);
    const auto version = items.take("unicode");
    const auto field_list = items.take("fields");
    const auto codebook = items.take("characters");
    const Unknown unknown = take_choice(items, "unknown", Unknown::error);
    const Invisible invisible = take_choice(items, "invisible", Invisible::keep);
    for (const auto& item : items.items()) {
      detail::fail<ConfigError>("the key {} at offset {} is unknown, or is there twice",
                                excerpt(item.key), item.position);
    }
    // Both are required, because a later release could have other defaults.
    if (!field_list || !codebook) {
      detail::fail<ConfigError>("the configuration lacks '{}='",
                                field_list ? "characters" : "fields");
    }
    WordConfig config{parse_fields(*field_list), make_codebook(*codebook), unknown};
    config.invisible = invisible;
    if (version && numbers_of(*version) > numbers_of(config.unicode)) config.unicode = *version;
    return config;
  }

 private:
  static constexpr std::string_view format_tag = "words:1";

  template <Named Choice>
  static Choice take_choice(detail::KeyValues& items, std::string_view key, Choice if_absent) {
    const std::optional<std::string> name = items.take(key);
    if (const std::optional<Choice> choice = name ? from_name<Choice>(*name) : if_absent)
      return *choice;
    detail::fail<ConfigError>("'{}=' takes {} or {}, not {}", key, names_of<Choice>[0],
                              names_of<Choice>[1], excerpt(*name));
  }

  static std::vector<std::uint64_t> numbers_of(std::string_view version) {
    std::vector<std::uint64_t> numbers;
    for (detail::Splitter parts(version, '.'); parts.more();) {
      numbers.push_back(detail::parse_number(parts.next(), version, 9999));
    }
    return numbers;
  }

  static detail::KeyValues items_of(std::string_view text) {
    detail::KeyValues items;
    bool tagged = false;
    const auto read_line = [&](std::string_view line, std::size_t) {
      for (detail::Splitter parts(line, ';'); parts.more();) {
        const std::string_view part = detail::trim(parts.next());
        const auto offset = static_cast<std::size_t>(part.data() - text.data());
        if (!std::exchange(tagged, true)) {
          require_tag(part);
        } else if (!part.empty() && !items.parse(part, offset)) {
          detail::fail<ConfigError>("expected key=value at offset {}, found {}", offset,
                                    excerpt(part));
        }
      }
    };
    detail::for_each_content_line(utf8::without_byte_order_mark(text), read_line);
    if (!tagged) require_tag("");
    return items;
  }

  static void require_tag(std::string_view tag) {
    if (tag == format_tag) return;
    detail::fail<ConfigError>("a saved word configuration starts with '{};', not {}", format_tag,
                              excerpt(tag));
  }
};

}  // namespace runebook
