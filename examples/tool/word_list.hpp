// Reads files with a token on each line.
#pragma once

#include "runebook/base/names.hpp"
#include "tool/input.hpp"

namespace tool {

/// A line without the blanks around it, and where it stands in its file.
struct Entry {
  std::string token;
  std::uint64_t line = 0;
  std::uint64_t offset = 0;
  bool is_indented = false;

  // NOLINTNEXTLINE(google-explicit-constructor): entries are passed as tokens.
  operator std::string_view() const { return token; }

  /// Drops the spaces around the token.
  void trim();
  [[noreturn]] void refuse(const std::string& cause, std::uint64_t at = 0) const;
};

/// Calls `visit` with each line, blank ones too.
void for_each_entry(Input& input, const std::function<void(Entry)>& visit);

/// Runs `use`, and gives a TextError about one of `entries` its place in the file.
void naming_entries(const std::vector<Entry>& entries, const std::function<void()>& use);

/// Returns the number that a cell of a table holds, if it holds nothing else.
std::optional<double> number_in(std::string_view cell);
/// Returns a cell of a header in lower case, and tests whether such a name means counts.
std::string column_name(std::string_view cell);
bool names_counts(std::string_view name);
/// Removes the quotes of a CSV cell, and the spaces around its text.
void unquote(Entry& entry);

/// If the lines are a table with empty rows, empty columns or further columns, leaves only its
/// words and its counts. A table in which those cannot be told stays as it is.
void reduce_table(std::vector<Entry>& entries);

enum class HasCounts { no, yes };

/// Finds out whether the lines hold counts, unless `has_counts` says. If they do, it reduces the
/// entries to their words and returns the counts. A list that could be read either way is refused.
std::vector<double> take_counts(std::vector<Entry>& entries, std::optional<HasCounts> has_counts);

}  // namespace tool

template <>
inline constexpr std::array<std::string_view, 2> runebook::names_of<tool::HasCounts> = {"no",
                                                                                        "yes"};
