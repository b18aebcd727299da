// runebook words: the nearest words of a list to each query.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runebook/compose.hpp"
#include "runebook/io/files.hpp"
#include "runebook/io/npy.hpp"
#include "tool/codebook_option.hpp"
#include "tool/commands.hpp"
#include "tool/files.hpp"
#include "tool/records.hpp"

namespace tool {

namespace words {

struct Options {
  std::string vocab;
  std::optional<std::string> queries;
  std::string output = "-";
  std::string fields{runebook::default_word_fields};
  std::string book{runebook::default_word_characters};
  std::string unknown = "error";
  std::optional<std::string> config;
  std::optional<std::string> matrix;
  std::optional<std::string> save_vocab;
  std::optional<std::string> save_config;
  runebook::SearchOptions search;
};

/// Spaces of every width, and the byte order marks that joining files leaves at a line's start.
bool is_blank(char32_t c) {
  if (c < 0x80) return c == ' ' || (c >= '\t' && c <= '\r');
  return c == 0x85 || c == 0x200B || c == 0xFEFF || runebook::detail::major_category(c) == 'Z';
}

/// A token of a list, and where it stands.
struct Entry {
  std::string token;
  std::uint64_t line = 0;
  std::uint64_t offset = 0;

  // NOLINTNEXTLINE(google-explicit-constructor): entries are passed as tokens.
  operator std::string_view() const { return token; }

  void trim() {
    std::size_t first = token.size();
    std::size_t last = 0;
    for (std::size_t at = 0; at < token.size();) {
      const auto next = runebook::utf8::decode(std::string_view(token).substr(at));
      if (!is_blank(next.character)) {
        first = std::min(first, at);
        last = at + next.length;
      }
      at += next.length;
    }
    token.erase(last).erase(0, first);
    offset += first;
  }
};

/// A file with a token a line.
class List {
 public:
  using Use = std::function<void(std::vector<Entry>&)>;

  explicit List(const std::string& path) : input_(path) {}

  [[nodiscard]] std::string name() const { return input_.name().string(); }

  /// Calls `use` with the trimmed lines, `batch` at a time. Its errors get their place in the file.
  void read(std::size_t batch, const Use& use) {
    std::vector<Entry> entries;
    const auto hand_over = [&] {
      try {
        use(entries);
      } catch (const runebook::TextError& error) {
        refuse(entries.at(error.string().value()), error.offset(), error.cause());
      }
      entries.clear();
    };
    for_each_line_piece(input_, {}, [&](const LinePiece& piece) {
      if (piece.is_first) entries.push_back({{}, piece.line, piece.offset});
      Entry& entry = entries.back();
      entry.token += piece.text;
      const bool too_long = entry.token.size() > runebook::limits::token_bytes;
      if (!piece.is_last && !too_long) return;
      entry.trim();
      check(entry, too_long);
      if (entries.size() == batch) hand_over();
    });
    hand_over();
  }

 private:
  /// These are well-formed UTF-8, but mean that the file would be misread as a whole.
  void check(const Entry& entry, bool too_long) const {
    constexpr std::size_t nowhere = std::string::npos;
    if (const std::size_t at = entry.token.find('\0'); at != nowhere) {
      refuse(entry, at, "a NUL byte, as in UTF-16; save the file as UTF-8");
    }
    if (const std::size_t at = entry.token.find('\r'); at != nowhere) {
      refuse(entry, at, "a carriage return inside a line; end lines with LF or CRLF");
    }
    if (too_long) {
      refuse(entry, 0,
             fmt::format("the line is longer than the limit of {} bytes for a token",
                         runebook::limits::token_bytes));
    }
  }

  [[noreturn]] void refuse(const Entry& entry, std::uint64_t at, const std::string& cause) const {
    throw runebook::FileError(fmt::format("{}: line {}, byte offset {}: {}", name(), entry.line,
                                          entry.offset + at, cause));
  }

  Input input_;
};

runebook::Composer composer_of(const Options& options) {
  if (!options.config) {
    return runebook::Composer(
        {runebook::parse_fields(options.fields), load_settings(options.book).codebook,
         options.unknown == "unk" ? runebook::Unknown::unk : runebook::Unknown::error});
  }
  const std::string line = runebook::read_settings_file(*options.config);
  return runebook::naming_file(
      *options.config, [&] { return runebook::Composer(runebook::WordConfig::parse(line)); });
}

runebook::Vocabulary read_vocabulary(const Options& options) {
  runebook::Vocabulary vocabulary(composer_of(options));
  List list(options.vocab);
  // In one batch, so that the index is allocated once.
  list.read(SIZE_MAX, [&](std::vector<Entry>& entries) {
    std::erase_if(entries, [](const Entry& entry) { return entry.token.empty(); });
    vocabulary.append(entries);
  });
  if (vocabulary.size() == 0) throw runebook::FileError(list.name() + " holds no words");
  return vocabulary;
}

/// Every line has the same number of columns, so that the output reads as a table.
void answer(List& queries, const runebook::Vocabulary& vocabulary,
            const runebook::SearchOptions& search, std::ostream& out) {
  const std::size_t k = std::min<std::size_t>(search.k, vocabulary.size());
  const std::size_t batch = std::max<std::size_t>(1, std::min<std::size_t>(8192, (1U << 22) / k));
  queries.read(batch, [&](const std::vector<Entry>& entries) {
    const auto answers = vocabulary.nearest_each(entries, search);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      out << runebook::printable(entries[i].token);
      for (const auto [id, score] : answers[i]) {
        out << fmt::format("\t{}\t{:.4f}", runebook::printable(vocabulary.int2symbol(id)), score);
      }
      out << std::string(2 * (k - answers[i].size()), '\t') << '\n';
    }
  });
}

void run(const Options& options) {
  const std::string queries_path = options.queries.value_or("-");
  // Someone who only saves files should not be left waiting at a silent prompt.
  const bool saves = options.matrix || options.save_vocab || options.save_config;
  const bool asks =
      options.queries || !saves || (options.vocab != "-" && isatty(STDIN_FILENO) == 0);
  const auto is_stdin = [](const std::string& path) { return path == "-" || path == "/dev/stdin"; };
  if (asks && is_stdin(options.vocab) && is_stdin(queries_path)) {
    throw runebook::ConfigError("the vocabulary and the queries cannot both be standard input");
  }
  if (!(options.search.min_score >= -1 && options.search.min_score <= 1)) {
    throw runebook::ConfigError("--min-score is a cosine, from -1 to 1");
  }
  Outputs outputs(
      with_codebook_file({options.vocab, queries_path, options.config.value_or("")}, options.book));
  // Every file is opened before the slow part, so that a wrong name fails at once.
  const auto open = [&](const std::optional<std::string>& path) {
    return path ? &outputs.open(*path) : nullptr;
  };
  std::ostream* out = asks ? &outputs.open(options.output) : nullptr;
  std::ostream* matrix = open(options.matrix);
  std::ostream* symbols = open(options.save_vocab);
  std::ostream* config = open(options.save_config);
  List queries(queries_path);

  const runebook::Vocabulary vocabulary = read_vocabulary(options);
  if (asks) answer(queries, vocabulary, options.search, *out);
  if (matrix != nullptr) runebook::write_npy(*matrix, vocabulary.matrix());
  if (symbols != nullptr) {
    for (const std::string& symbol : vocabulary.symbols()) *symbols << symbol << '\n';
  }
  if (config != nullptr) *config << vocabulary.composer().config().line() << '\n';
  outputs.commit();
}

}  // namespace words

void add_words(CLI::App& app) {
  const auto options = std::make_shared<words::Options>();
  CLI::App& command =
      *app.add_subcommand("words", "Print the nearest word of a list to each query, and its score");
  const auto add_file = [&](const char* name, auto& path, const char* help) {
    return command.add_option(name, path, help)->type_name("FILE");
  };
  add_file("QUERIES", options->queries, "A query a line; standard input by default");
  add_file("--vocab", options->vocab, "A word a line")->required();
  add_file("-o,--output", options->output, "Where the answers go; standard output by default");
  add_count(command, "-k,--top", options->search.k, "How many words to print for each query", 1,
            UINT32_MAX);
  command.add_option("--min-score", options->search.min_score,
                     "Leave out words with a lower cosine");
  add_threads_option(command, options->search.threads);
  CLI::Option* fields =
      command
          .add_option("--fields", options->fields,
                      "[bare-]KIND[@SHARE] joined by +, of sum, linear:L, circular, order:S, "
                      "pairs:W, casing, class and length:W")
          ->capture_default_str();
  CLI::Option* book = add_codebook_option(command, options->book)
                          ->description("The characters' codes: a line, a preset or @FILE")
                          ->capture_default_str();
  CLI::Option* unknown =
      command.add_option("--unknown", options->unknown, "For a character that the codebook lacks")
          ->check(CLI::IsMember({"error", "unk"}));
  add_file("--config", options->config, "Use a saved configuration")
      ->excludes(fields, book, unknown);
  add_file("--matrix", options->matrix, "Write the words' vectors as .npy, a float32 row each");
  add_file("--save-vocab", options->save_vocab, "Write the word of each row of the matrix");
  add_file("--save-config", options->save_config, "Write the configuration");
  command.callback([options] { words::run(*options); });
}

}  // namespace tool
