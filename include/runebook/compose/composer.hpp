// A composer turns a token into a vector of a fixed width.
#pragma once

#include <Eigen/Core>

#include "runebook/base/interrupt.hpp"
#include "runebook/base/memory.hpp"
#include "runebook/compose/convolution.hpp"
#include "runebook/compose/dot.hpp"
#include "runebook/compose/summed_fields.hpp"
#include "runebook/compose/token_traits.hpp"
#include "runebook/compose/word_config.hpp"

namespace runebook {

/// A vector, array or span of strings.
template <class T>
concept Tokens = std::ranges::random_access_range<const T> && std::ranges::sized_range<const T> &&
    TextLike<std::ranges::range_value_t<T>>;

namespace detail {

/// Composing reuses this memory from token to token. Each thread needs its own.
struct Workspace {
  struct Letters {
    std::u32string text;
    std::vector<Id> ids;
  };

  NormalForm form;
  Letters marked;
  Letters bare;
  Convolver convolver;
};

/// Calls `use` on one of `tokens`, and names that token in a TextError.
template <Tokens T, class Use>
void with_token(const T& tokens, std::size_t index, const Use& use) {
  try {
    with_utf8(std::ranges::begin(tokens)[static_cast<std::ptrdiff_t>(index)], use);
  } catch (const TextError& error) {
    throw error.in_string(index);
  }
}

}  // namespace detail

/// Builds the code of any token from the codes of its characters. Immutable, and safe to share
/// between threads.
///
///     const runebook::Composer composer({.fields = runebook::parse_fields("bare-sum+order:4")});
///     const Eigen::RowVectorXf x = composer.vector("Élan");
class Composer {
 public:
  /// The columns of one field.
  struct Place {
    Column offset;
    Column width;
  };

  Composer() : Composer(WordConfig{}) {}

  explicit Composer(WordConfig config)
      : config_(std::move(config)), refuses_unassigned_(config_.needs_newer_unicode()) {
    detail::check_field_count(config_.fields.size());
    for (const Field& field : config_.fields) {
      detail::check(field);
      const std::uint64_t width = detail::width_of(field, config_.characters.dimension());
      if (width > limits::word_columns - dimension_) {
        detail::fail<ConfigError>("with {}, a token's code is wider than the limit of {} columns",
                                  detail::line_of({&field, 1}), limits::word_columns);
      }
      places_.push_back({dimension_, static_cast<Column>(width)});
      dimension_ += places_.back().width;
      if (detail::kind_of(field).may_be_bare) (field.bare ? any_bare_ : any_marked_) = true;
    }
  }

  [[nodiscard]] const WordConfig& config() const& { return config_; }
  [[nodiscard]] WordConfig config() const&& { return config_; }
  [[nodiscard]] Column dimension() const { return dimension_; }
  /// Returns where each of `config().fields` lies.
  [[nodiscard]] const std::vector<Place>& places() const& { return places_; }
  [[nodiscard]] std::vector<Place> places() const&& { return places_; }

  [[nodiscard]] Eigen::RowVectorXf vector(TextView token) const {
    Eigen::RowVectorXf row(dimension_);
    detail::Workspace workspace;
    detail::with_utf8(token, [&](std::string_view bytes) {
      write(bytes, workspace, {row.data(), dimension_});
    });
    return row;
  }

  /// Returns a row for each token.
  template <Tokens T>
  [[nodiscard]] Matrix<float> matrix(const T& tokens) const {
    Matrix<float> rows = detail::new_matrix<float>(std::ranges::size(tokens), dimension_);
    matrix_into(tokens, rows);
    return rows;
  }

  /// Fills the top rows of the caller's matrix, and returns how many. A bad token throws when its
  /// turn comes, after the rows before it are written.
  template <Tokens T, Buffer B>
  std::size_t matrix_into(const T& tokens, B&& buffer) const {
    const std::size_t count = std::ranges::size(tokens);
    const detail::RowBuffer<float> rows = detail::rows_of(buffer, dimension_);
    rows.require(count);
    detail::Workspace workspace;
    for (std::size_t i = 0; i < count; ++i) {
      if (i % 64 == 63) detail::check_interrupt();
      detail::with_token(tokens, i, [&](std::string_view token) {
        write(token, workspace, {rows.row(i), dimension_});
      });
    }
    return count;
  }

  /// For the layers that are built on a composer. Not a stable interface.
  void write(std::string_view token, detail::Workspace& workspace, std::span<float> row) const {
    workspace.form.read(token, config_.invisible);
    if (refuses_unassigned_) require_assigned(token);
    if (any_marked_) gather(token, workspace.form.folded(), false, workspace.marked);
    if (any_bare_) gather(token, workspace.form.folded(), true, workspace.bare);
    std::fill(row.begin(), row.end(), 0.0F);
    for (std::size_t i = 0; i < places_.size(); ++i) {
      write_field(config_.fields[i], workspace, row.subspan(places_[i].offset, places_[i].width));
    }
  }

 private:
  void gather(std::string_view token, std::u32string_view folded, bool bare,
              detail::Workspace::Letters& letters) const {
    const Alphabet& alphabet = config_.characters.alphabet();
    letters.text = folded;
    if (bare) std::erase_if(letters.text, detail::is_diacritic);
    letters.ids.clear();
    for (const char32_t c : letters.text) {
      const Id id = alphabet.find(c);
      if (id == no_id && config_.unknown == Unknown::error) refuse(token, c);
      letters.ids.push_back(id == no_id ? marker::unk : id);
    }
  }

  void require_assigned(std::string_view token) const {
    std::size_t offset = 0;
    detail::for_each_character(token, [&](char32_t c) {
      if (detail::is_unassigned(c)) {
        throw TextError(fmt::format("the configuration follows Unicode {}, but utf8proc here "
                                    "follows {}, which lacks U+{:04X}",
                                    config_.unicode, unicode_version(), std::uint32_t{c}),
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
      if (normalize(token.substr(offset, length), config_.invisible).find(missing) !=
          std::u32string::npos)
        break;
      offset += length;
    }
    throw TextError("after normalisation, " + config_.characters.alphabet().why_missing(missing),
                    offset);
  }

  void write_field(const Field& field, detail::Workspace& workspace, std::span<float> out) const {
    const Codebook& book = config_.characters;
    const auto& [text, ids] = field.bare ? workspace.bare : workspace.marked;
    switch (field.kind) {
      case Field::Kind::sum:
        detail::add_sum(book, ids, out);
        break;
      case Field::Kind::linear:
        if (ids.size() > field.size) {
          throw TextError(fmt::format("the token has {} characters after normalisation, more than "
                                      "the field linear:{} holds",
                                      ids.size(), field.size),
                          0);
        }
        workspace.convolver.linear(book, ids, out);
        break;
      case Field::Kind::circular:
        workspace.convolver.circular(book, ids, out);
        break;
      case Field::Kind::order:
        detail::add_order(book, ids, field.size, out);
        break;
      case Field::Kind::pairs:
        detail::add_pairs(text, out);
        break;
      case Field::Kind::casing:
        out[static_cast<std::size_t>(detail::casing_of(workspace.form.written()))] = 1;
        break;
      case Field::Kind::token_class:
        out[static_cast<std::size_t>(detail::class_of(workspace.form.written()))] = 1;
        break;
      case Field::Kind::length:
        detail::add_length(ids.size(), out);
        break;
    }
    if (field.share != 0) {
      scale(out, field.share);
    } else if (field.kind == Field::Kind::linear || field.kind == Field::Kind::circular) {
      scale(out, 100);  // Their true counts grow exponentially, and soon pass any float.
    }
  }

  static void scale(std::span<float> values, std::uint32_t share) {
    const double squares = detail::exact_dot(values, values);
    if (squares == 0) return;
    Eigen::Map<Eigen::ArrayXf>(values.data(), static_cast<Eigen::Index>(values.size())) *=
        static_cast<float>(std::sqrt(share / (100 * squares)));
  }

  WordConfig config_;
  bool refuses_unassigned_;
  std::vector<Place> places_;
  Column dimension_ = 0;
  bool any_marked_ = false;
  bool any_bare_ = false;
};

}  // namespace runebook
