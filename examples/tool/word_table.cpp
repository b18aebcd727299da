// Reduces a table, as a spreadsheet exports it, to its column of words and its column of counts.
#include "tool/word_list.hpp"

namespace tool {
namespace word_table {

using Row = std::vector<std::string_view>;

/// Splits a line at each separator that is not inside a quoted cell.
Row cells_of(std::string_view line, char separator) {
  Row cells;
  bool is_quoted = false;
  for (std::size_t at = 0, start = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"' && line[start] == '"') is_quoted = !is_quoted;
    if (at < line.size() && (is_quoted || line[at] != separator)) continue;
    cells.push_back(line.substr(start, at - start));
    start = at + 1;
  }
  return cells;
}

bool names_words(std::string_view name) {
  return name == "word" || name == "words" || name == "token" || name == "term";
}

/// What the rows below the header have in one column.
struct Column {
  std::string name;  ///< The header's cell in lower case, if there is a header.
  std::size_t texts = 0;
  std::size_t numbers = 0;
  std::size_t steps_of_one = 0;
  double last = 0;

  void add(std::string_view cell) {
    if (cell.empty()) return;
    const std::optional<double> number = number_in(cell);
    if (!number) return void(++texts);
    steps_of_one += numbers++ != 0 && *number == last + 1 ? 1 : 0;
    last = *number;
  }

  [[nodiscard]] bool has_text() const { return texts != 0; }
  [[nodiscard]] bool is_filled() const { return texts + numbers != 0; }
  /// Row numbers and ranks rise by one from each row to the next.
  [[nodiscard]] bool may_be_counts() const {
    return numbers != 0 && texts == 0 && (numbers == 1 || steps_of_one + 1 < numbers);
  }
};

std::vector<Column> columns_of(std::span<const Row> rows, Row header) {
  std::vector<Column> columns;
  for (const Row& row : rows) {
    columns.resize(std::max(columns.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) columns[i].add(row[i]);
  }
  // The row numbers of pandas and R have no name, and a tab at a line's start is gone by now.
  if (header.size() + 1 == columns.size() && columns[0].steps_of_one + 1 == rows.size())
    header.insert(header.begin(), "");
  for (std::size_t i = 0; i < std::min(header.size(), columns.size()); ++i)
    columns[i].name = column_name(header[i]);
  return columns;
}

/// Returns the index of the only column that passes `test`, if there is just one.
template <class Test>
std::optional<std::size_t> only(std::span<const Column> columns, const Test& test) {
  if (std::count_if(columns.begin(), columns.end(), test) != 1) return std::nullopt;
  return std::find_if(columns.begin(), columns.end(), test) - columns.begin();
}

/// Returns whether the entries were a table with this separator, and have been reduced.
bool reduce(std::vector<Entry>& entries, char separator) {
  std::vector<Entry*> lines;
  std::vector<Row> rows;
  std::size_t narrow = 0;
  std::size_t ending_in_separator = 0;
  for (Entry& entry : entries) {
    Row row = cells_of(entry.token, separator);
    narrow += row.size() == 1 ? 1 : 0;
    if (2 * narrow > entries.size()) return false;
    if (std::all_of(row.begin(), row.end(),
                    [](std::string_view cell) { return cell.empty() || cell == "\"\""; }))
      continue;
    ending_in_separator += row.back().empty() ? 1 : 0;
    lines.push_back(&entry);
    rows.push_back(std::move(row));
  }
  if (rows.empty()) return false;
  const auto is_named = [](std::string_view cell) { return names_words(column_name(cell)); };
  const bool has_header = rows.size() > 1 && rows[0].size() > 1 &&
                          std::none_of(rows[0].begin(), rows[0].end(), number_in) &&
                          (std::any_of(rows[0].begin(), rows[0].end(), is_named) ||
                           std::any_of(rows[1].begin(), rows[1].end(), number_in));
  const std::vector<Column> columns =
      columns_of(std::span(rows).subspan(has_header ? 1 : 0), has_header ? rows[0] : Row());
  // A cell past the header's last may be the rest of a number such as 1,500.
  if (has_header && columns.size() > rows[0].size() && columns.back().name.empty() &&
      columns.back().is_filled())
    return false;

  std::optional<std::size_t> count =
      only(columns, [](const Column& c) { return names_counts(c.name); });
  if (!count) count = only(columns, std::mem_fn(&Column::may_be_counts));
  // Without a name to go by, the words are the only text, or the only text before the counts.
  const std::optional<std::size_t> named =
      only(columns, [](const Column& c) { return names_words(c.name); });
  std::optional<std::size_t> word = named ? named : only(columns, std::mem_fn(&Column::has_text));
  if (!word && count) word = only(std::span(columns).first(*count), std::mem_fn(&Column::has_text));
  if (!word || word == count) return false;
  const bool has_counts = count && (has_header || 2 * columns[*count].numbers >= rows.size());
  const bool has_other_numbers = !has_counts && std::any_of(columns.begin(), columns.end(),
                                                            std::mem_fn(&Column::may_be_counts));
  const bool is_one_column = rows.size() > 1 && ending_in_separator == rows.size() &&
                             only(columns, std::mem_fn(&Column::is_filled));
  const bool has_spare_cells = has_counts && (columns.size() > 2 || rows.size() < entries.size());
  if (has_other_numbers || !(named || is_one_column || has_spare_cells)) return false;

  std::vector<Entry> reduced;
  for (std::size_t i = has_header ? 1 : 0; i < rows.size(); ++i) {
    Row& row = rows[i];
    row.resize(columns.size());
    if (row[*word].empty()) continue;
    Entry& entry = reduced.emplace_back(*lines[i]);
    entry.offset += static_cast<std::uint64_t>(row[*word].data() - lines[i]->token.data());
    entry.token = row[*word];
    if (!has_counts) unquote(entry);
    if (has_counts) (entry.token += separator) += row[*count].empty() ? "0" : row[*count];
  }
  entries = std::move(reduced);
  return true;
}

}  // namespace word_table

void reduce_table(std::vector<Entry>& entries) {
  for (const char separator : {'\t', ',', ';', '|'}) {
    if (word_table::reduce(entries, separator)) return;
  }
}

}  // namespace tool
