// Tells a list of words from a list of words with counts, and splits the second kind.
#include <cstdlib>
#include <unordered_set>

#include "runebook/compose.hpp"
#include "tool/word_list.hpp"

namespace tool {
namespace word_counts {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

std::string_view without(std::string_view text, std::string_view ends) {
  text.remove_prefix(std::min(text.find_first_not_of(ends), text.size()));
  return text.substr(0, text.find_last_not_of(ends) + 1);
}

/// Whether a line has both a word and a number, in columns of any kind.
bool has_number_beside_word(std::string_view line) {
  constexpr std::string_view separators = "\t,;| ";
  if (line.find_first_of(digits) == nowhere) return false;
  bool word = false;
  bool number = false;
  for (std::size_t at = 0, end = 0; at < line.size(); at = end + 1) {
    end = std::min(line.find_first_of(separators, at), line.size());
    if (end != at) (number_in(line.substr(at, end - at)) ? number : word) = true;
  }
  return word && number;
}

/// A line in two columns.
struct Columns {
  std::string_view word;
  std::string_view count;
};

struct Layout {
  std::string_view separator;
  bool count_is_first;

  [[nodiscard]] std::optional<Columns> split(std::string_view line) const {
    const std::size_t at = count_is_first ? line.find(separator) : line.rfind(separator);
    if (at == nowhere) return std::nullopt;
    Columns columns{line.substr(0, at), line.substr(at + separator.size())};
    if (count_is_first) std::swap(columns.word, columns.count);
    columns.word = without(columns.word, " ");
    // An unquoted separator in the word means a third column, unless it is the whole word.
    const bool has_more = separator != " " && columns.word != separator &&
                          columns.word.find(separator) != nowhere && !is_quoted(columns.word);
    return has_more ? std::nullopt : std::optional(columns);
  }

  [[nodiscard]] bool fits(std::string_view line) const {
    const std::optional<Columns> columns = split(line);
    return columns && number_in(columns->count);
  }

  static bool is_quoted(std::string_view word) {
    if (word.size() < 3 || word.front() != '"' || word.back() != '"') return false;
    // Inside the quotes of a CSV field, quotes come in pairs.
    for (std::size_t at = 1; (at = word.find('"', at)) < word.size() - 1; at += 2) {
      if (word[at + 1] != '"') return false;
    }
    return true;
  }

  /// With spaces, only a usual name for the column tells a header from a phrase.
  [[nodiscard]] bool is_header(std::string_view line) const {
    const std::optional<Columns> columns = split(line);
    if (!columns || columns->count.find_first_of(digits) != nowhere) return false;
    return separator != " " || names_counts(column_name(columns->count));
  }
};

/// Returns the layout that the most lines fit. On a tie, the plainer separator wins.
Layout best_layout(const std::vector<Entry>& entries) {
  Layout best{" ", false};
  std::ptrdiff_t most = 0;
  for (const std::string_view separator : {"\t", ",", ";", "|", ": ", " "}) {
    for (const Layout layout : {Layout{separator, false}, Layout{separator, true}}) {
      const auto fitting = std::count_if(entries.begin(), entries.end(),
                                         [&](const Entry& entry) { return layout.fits(entry); });
      if (fitting > most) best = layout;
      most = std::max(most, fitting);
    }
  }
  return best;
}

/// A Hunspell dictionary starts with about its number of lines, and has flags after slashes.
void refuse_hunspell(const std::vector<Entry>& entries) {
  const auto lines = static_cast<double>(entries.size() - 1);
  const double stated = number_in(entries[0].token).value_or(-1);
  const auto has_flags = [](const Entry& entry) { return entry.token.find('/', 1) != nowhere; };
  const auto flagged = std::count_if(entries.begin(), entries.end(), has_flags);
  if (stated < lines / 2 || flagged == 0 || static_cast<double>(flagged) < lines / 20) return;
  std::find_if(entries.begin(), entries.end(), has_flags)
      ->refuse(
          "this is a Hunspell dictionary, whose lines are stems with affix flags; expand it "
          "to words with unmunch, or pass --counts no to take the lines as they are");
}

[[noreturn]] void refuse_as_ambiguous(const Entry& entry, std::string_view cause) {
  entry.refuse(fmt::format(
      "it is unclear whether this list has counts, because {}: {}; pass --counts yes|no", cause,
      runebook::excerpt(entry.token)));
}

/// Refuses lines that fit a layout, but whose numbers may be part of the words or row numbers.
void require_plausible(const std::vector<const Entry*>& rows, const Layout& layout) {
  std::unordered_set<std::string_view> words;
  std::size_t phrases = 0;
  std::size_t steps_of_one = 0;
  std::optional<double> last;
  for (const Entry* row : rows) {
    const Columns columns = *layout.split(*row);
    const double count = *number_in(columns.count);
    steps_of_one += last == count - 1 ? 1 : 0;
    last = count;
    if (layout.separator != " " || (layout.count_is_first && row->is_indented)) continue;
    if (!words.insert(columns.word).second)
      refuse_as_ambiguous(*row, "a word comes again with another number");
    phrases += columns.word.find(' ') != nowhere ? 1 : 0;
  }
  if (2 * phrases > rows.size() || words.size() == 1)
    refuse_as_ambiguous(*rows[0], "its lines could be names");
  if (steps_of_one >= 2 && steps_of_one + 1 == rows.size()) {
    refuse_as_ambiguous(*rows[0], "its numbers rise by one, as row numbers do");
  }
}

void check_counts(const std::vector<const Entry*>& rows, const Layout& layout) {
  const Entry* grouped = nullptr;
  bool has_whole = false;
  bool has_fraction = false;
  for (const Entry* row : rows) {
    const std::string_view text = without(layout.split(*row)->count, " \t\"");
    const double count = *number_in(text);
    if (count < 0 || count > runebook::limits::token_count) {
      row->refuse(fmt::format("the count {} is not from 0 to {}", runebook::excerpt(text),
                              runebook::limits::token_count));
    }
    const std::size_t point = text.find('.');
    if (point <= 3 && text.size() == point + 4 && text[0] != '0') {
      grouped = row;
    } else {
      (point == nowhere ? has_whole : has_fraction) = true;
    }
  }
  if (grouped != nullptr && has_whole && !has_fraction) {
    grouped->refuse(
        "the point in this count may separate thousands; save counts without separators");
  }
}

/// Leaves only the word in an entry, and returns its count.
double take_count(Entry& entry, const Layout& layout) {
  const double count = *number_in(layout.split(entry)->count);
  const std::string_view word = layout.split(entry)->word;
  entry.offset += static_cast<std::uint64_t>(word.data() - entry.token.data());
  entry.token = std::string(word);
  layout.separator != " " ? unquote(entry) : entry.trim();
  return count;
}

}  // namespace word_counts

std::optional<double> number_in(std::string_view cell) {
  using namespace word_counts;
  const std::string text(without(cell, " \t\""));
  if (text.find_first_of(digits) == nowhere ||
      text.find_first_not_of("0123456789.eE+-") != nowhere) {
    return std::nullopt;
  }
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return *end == '\0' ? std::optional(value) : std::nullopt;
}

std::string column_name(std::string_view cell) {
  std::string name(word_counts::without(cell, " \""));
  for (char& letter : name) letter |= 0x20;  // This makes ASCII letters lower case.
  return name;
}

bool names_counts(std::string_view name) {
  return name == "n" || (name.starts_with("count") && !name.starts_with("countr")) ||
         name.starts_with("freq");
}

void unquote(Entry& entry) {
  if (word_counts::Layout::is_quoted(entry.token)) {
    entry.token = entry.token.substr(1, entry.token.size() - 2);
    ++entry.offset;
    for (std::size_t at = 0; (at = entry.token.find("\"\"", at)) != std::string::npos; ++at)
      entry.token.erase(at, 1);
  }
  entry.trim();
}

std::vector<double> take_counts(std::vector<Entry>& entries, std::optional<HasCounts> has_counts) {
  using namespace word_counts;
  if (has_counts == HasCounts::no || entries.empty()) return {};
  refuse_hunspell(entries);
  reduce_table(entries);
  if (entries.empty()) return {};
  const auto numbered = static_cast<std::size_t>(
      std::count_if(entries.begin(), entries.end(),
                    [](const Entry& entry) { return has_number_beside_word(entry); }));
  if (numbered == 0 && !has_counts) return {};

  const Layout layout = best_layout(entries);
  const bool has_header = layout.is_header(entries[0]);
  std::vector<const Entry*> rows;
  std::vector<const Entry*> others;
  for (const Entry& entry : std::span(entries).subspan(has_header ? 1 : 0)) {
    // A number alone is the count of blank lines, as `uniq -c` prints it.
    if (!number_in(entry)) (layout.fits(entry) ? rows : others).push_back(&entry);
  }
  if (has_counts && rows.empty()) others = {entries.data()};
  const bool fits_all = others.empty() && !rows.empty();
  const bool has_columns = !rows.empty() && layout.separator == "\t";
  if (!has_counts && !fits_all && !has_columns && 2 * numbered <= entries.size()) return {};
  for (const Entry* entry : others) {
    if (!has_number_beside_word(*entry) && !(has_counts && rows.empty())) continue;
    entry->refuse(
        fmt::format("expected a word and a plain count, found {}; keep only those two columns, or "
                    "pass --counts no to take "
                    "each line as a word",
                    runebook::excerpt(entry->token)));
  }
  if (!has_counts) {
    if (!fits_all) refuse_as_ambiguous(*others.at(0), "other lines have one, but not this");
    require_plausible(rows, layout);
  }

  check_counts(rows, layout);
  std::vector<Entry> words;
  std::vector<double> counts;
  for (Entry& entry : std::span(entries).subspan(has_header ? 1 : 0)) {
    if (number_in(entry)) continue;
    const double count = layout.fits(entry) ? take_count(entry, layout) : 0;
    if (entry.token.empty()) continue;
    words.push_back(std::move(entry));
    counts.push_back(count);
  }
  entries = std::move(words);
  return counts;
}

}  // namespace tool
