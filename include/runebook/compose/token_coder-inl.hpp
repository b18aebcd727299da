// Writes the code of a token, field by field.
#pragma once

#include "runebook/base/interrupt.hpp"
#include "runebook/compose/convolution.hpp"
#include "runebook/compose/dot.hpp"
#include "runebook/compose/field-inl.hpp"
#include "runebook/compose/summed_fields.hpp"
#include "runebook/compose/token_coder.hpp"
#include "runebook/compose/token_traits.hpp"

namespace runebook::detail {

/// It reuses its memory from token to token, so each thread needs its own.
class TokenWriter {
 public:
  explicit TokenWriter(const TokenCoder& coder) : coder_(coder) {}

  void write(std::string_view token, std::span<float> row) {
    form_.read(coder_.unicode, token, coder_.invisible);
    if (!coder_.newer_unicode.empty()) require_assigned(token);
    if (coder_.any_marked) gather(token, form_.folded(), false, marked_);
    if (coder_.any_bare) gather(token, form_.folded(), true, bare_);
    std::fill(row.begin(), row.end(), 0.0F);
    for (std::size_t i = 0; i < coder_.places.size(); ++i) {
      write_field(coder_.fields[i], row.subspan(coder_.places[i].offset, coder_.places[i].width));
    }
  }

  /// Returns the last token in normal form.
  [[nodiscard]] const NormalForm& form() const { return form_; }

 private:
  struct Letters {
    std::u32string text;
    std::vector<Id> ids;
  };

  void gather(std::string_view token, std::u32string_view folded, bool bare,
              Letters& letters) const {
    const Alphabet& alphabet = coder_.characters.alphabet();
    letters.text = folded;
    if (bare)
      std::erase_if(letters.text,
                    [&](char32_t c) { return c >= 0x300 && is_in(coder_.unicode, c, "M"); });
    letters.ids.clear();
    for (const char32_t c : letters.text) {
      const Id id = alphabet.find(c);
      if (id == no_id && coder_.unknown == Unknown::error) refuse(token, c);
      letters.ids.push_back(id == no_id ? marker::unk : id);
    }
  }

  void require_assigned(std::string_view token) const {
    std::size_t offset = 0;
    for_each_character(token, [&](char32_t c) {
      if (is_unassigned(coder_.unicode, c)) {
        throw TextError(
            fmt::format("the configuration follows Unicode {}, but utf8proc here "
                        "follows {}, which lacks U+{:04X}",
                        coder_.newer_unicode, coder_.unicode.version(), std::uint32_t{c}),
            offset);
      }
      offset += utf8::length(c);
    });
  }

  /// Points at the character of `token` that normalises to `missing`.
  [[noreturn]] RUNEBOOK_COLD void refuse(std::string_view token, char32_t missing) const {
    std::size_t offset = 0;
    while (offset < token.size()) {
      const std::size_t length = utf8::decode(token.substr(offset)).length;
      NormalForm form;
      form.read(coder_.unicode, token.substr(offset, length), coder_.invisible);
      if (form.folded().find(missing) != std::u32string::npos) break;
      offset += length;
    }
    throw TextError("after normalisation, " + coder_.characters.alphabet().why_missing(missing),
                    offset);
  }

  void write_field(const Field& field, std::span<float> out) {
    const Codebook& book = coder_.characters;
    const auto& [text, ids] = field.bare ? bare_ : marked_;
    switch (field.kind) {
      case Field::Kind::sum:
        add_sum(book, ids, out);
        break;
      case Field::Kind::linear:
        if (ids.size() > field.size) {
          throw TextError(fmt::format("the token has {} characters after normalisation, more than "
                                      "the field linear:{} holds",
                                      ids.size(), field.size),
                          0);
        }
        convolver_.linear(book, ids, out);
        break;
      case Field::Kind::circular:
        convolver_.circular(book, ids, out);
        break;
      case Field::Kind::order:
        add_order(book, ids, field.size, out);
        break;
      case Field::Kind::pairs:
        add_pairs(text, out);
        break;
      case Field::Kind::casing:
        out[static_cast<std::size_t>(casing_of(coder_.unicode, form_.written()))] = 1;
        break;
      case Field::Kind::token_class:
        out[static_cast<std::size_t>(class_of(coder_.unicode, form_.written()))] = 1;
        break;
      case Field::Kind::length:
        add_length(ids.size(), out);
        break;
    }
    if (field.share != 0) {
      scale(out, field.share);
    } else if (field.kind == Field::Kind::linear || field.kind == Field::Kind::circular) {
      scale(out, 100);  // Their true counts grow exponentially, and soon pass any float.
    }
  }

  static void scale(std::span<float> values, std::uint32_t share) {
    const double squares = exact_dot(values, values);
    if (squares == 0) return;
    Eigen::Map<Eigen::ArrayXf>(values.data(), std::ssize(values)) *=
        static_cast<float>(std::sqrt(share / (100 * squares)));
  }

  const TokenCoder& coder_;
  NormalForm form_;
  Letters marked_;  ///< The folded token with its diacritics.
  Letters bare_;    ///< The same without them.
  Convolver convolver_;
};

RUNEBOOK_API void write_tokens(const TokenCoder& coder, std::size_t count, TokenAt token_at,
                               const RowBuffer<float>& rows) {
  rows.require(count);
  TokenWriter writer(coder);
  for (std::size_t i = 0; i < count; ++i) {
    if (i % 64 == 63) check_interrupt();
    token_at(i, [&](std::string_view token) { writer.write(token, {rows.row(i), rows.columns}); });
  }
}

RUNEBOOK_API void lay_out(TokenCoder& coder) {
  check_field_count(coder.fields.size());
  for (const Field& field : coder.fields) {
    check(field);
    const std::uint64_t width = width_of(field, coder.characters.dimension());
    if (width > limits::word_columns - coder.dimension) {
      fail<ConfigError>("with {}, a token's code is wider than the limit of {} columns",
                        line_of({&field, 1}), limits::word_columns);
    }
    coder.places.push_back({coder.dimension, static_cast<Column>(width)});
    coder.dimension += coder.places.back().width;
    if (kind_of(field).may_be_bare) (field.bare ? coder.any_bare : coder.any_marked) = true;
  }
}

}  // namespace runebook::detail
