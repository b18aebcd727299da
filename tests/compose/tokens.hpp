// Shorthands and seeded tokens for the tests of word codes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runebook/compose.hpp"
#include "support/samples.hpp"

namespace support {

inline runebook::Composer composer_of(std::string_view fields,
                                      std::string_view book = runebook::default_word_characters) {
  return runebook::Composer({runebook::parse_fields(fields), runebook::make_codebook(book)});
}

inline constexpr std::string_view every_field =
    "sum+bare-sum+linear:20+circular+order:3+bare-order:4+pairs:50+bare-pairs:50+casing+class+"
    "length:20";

inline double cosine(const Eigen::RowVectorXf& a, const Eigen::RowVectorXf& b) {
  return a.cast<double>().normalized().dot(b.cast<double>().normalized());
}

/// Tokens over so few letters that many are close, and some fold together.
inline std::vector<std::string> random_tokens(std::size_t count, std::uint64_t seed) {
  constexpr std::array<std::string_view, 12> letters = {"a", "b", "e", "E",  "é", "s",
                                                        "ß", "й", "и", "が", "7", "-"};
  runebook::Random random(seed);
  std::vector<std::string> tokens(count);
  for (std::string& token : tokens) {
    for (auto left = 1 + random.below(8); left > 0; --left) {
      token += letters[random.below(letters.size())];
    }
  }
  return tokens;
}

inline std::string repeated(std::string_view piece, std::size_t times) {
  std::string text;
  while (times-- > 0) text += piece;
  return text;
}

}  // namespace support
