// runebook words: the nearest words of a list to each query.
#include <unistd.h>

#include <unordered_set>

#include "runebook/compose.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/npy_output.hpp"
#include "tool/outputs.hpp"
#include "tool/word_list.hpp"

namespace tool {

namespace words {

struct Options {
  std::string vocab;
  std::string queries;
  std::string output = "-";
  std::string fields{runebook::default_word_fields};
  std::string book{runebook::default_word_characters};
  TextOptions text_options;
  std::optional<HasCounts> has_counts;
  std::string config;
  std::string matrix;
  std::string save_vocab;
  std::string save_config;
  std::optional<runebook::Invisible> invisible;
  runebook::SearchOptions search;
};

runebook::Composer composer_of(const Options& options) {
  if (options.config.empty()) {
    runebook::WordConfig config{runebook::parse_fields(options.fields),
                                load_codebook_option(options.book).settings.codebook,
                                options.text_options.applied_to({}).unknown};
    config.invisible = options.invisible.value_or(config.invisible);
    return runebook::Composer(config);
  }
  const std::string line = runebook::read_settings_file(options.config);
  return runebook::naming_file(
      options.config, [&] { return runebook::Composer(runebook::WordConfig::parse(line)); });
}

runebook::Vocabulary read_vocabulary(const Options& options) {
  runebook::Vocabulary vocabulary(composer_of(options));
  Input input(options.vocab);
  input.naming_errors([&] {
    // Repeated lines are dropped as they come, so that memory follows the distinct ones.
    std::vector<Entry> entries;
    {
      std::unordered_set<std::string> seen = {""};
      for_each_entry(input, [&](Entry entry) {
        if (seen.insert(entry.token).second) entries.push_back(std::move(entry));
      });
    }
    std::vector<double> counts = take_counts(entries, options.has_counts);
    if (entries.empty()) throw FileError("the list holds no words");
    counts.resize(entries.size());
    naming_entries(entries, [&] { vocabulary.append(entries, counts); });
  });
  return vocabulary;
}

/// Every line has the same number of columns, so that the output reads as a table.
void answer(Input& queries, const runebook::Vocabulary& vocabulary,
            const runebook::SearchOptions& search, std::ostream& out) {
  const std::size_t k = std::min<std::size_t>(search.k, vocabulary.size());
  const std::size_t batch = std::clamp<std::size_t>((1U << 22) / k, 1, 8192);
  std::vector<Entry> entries;
  const auto answer_batch = [&] {
    const auto answers = vocabulary.nearest_each(entries, search);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      out << runebook::printable(entries[i].token);
      for (const auto [id, score] : answers[i]) {
        out << fmt::format("\t{}\t{:.4f}", runebook::printable(vocabulary.int2symbol(id)), score);
      }
      out << std::string(2 * (k - answers[i].size()), '\t') << '\n';
    }
    entries.clear();
  };
  for_each_entry(queries, [&](Entry entry) {
    entries.push_back(std::move(entry));
    if (entries.size() == batch) naming_entries(entries, answer_batch);
  });
  naming_entries(entries, answer_batch);
}

/// The whole matrix would take four times the memory of the vocabulary, so it is written in pieces.
void write_matrix(const runebook::Vocabulary& vocabulary, std::ostream& out) {
  const std::size_t width = vocabulary.dimension();
  NpyOutput file(out, ElementType::float32, width);
  std::vector<float> cells(((1U << 18) / width + 1) * width);
  for (std::span<const std::string> rest = vocabulary.symbols(); !rest.empty();) {
    const std::size_t rows = vocabulary.composer().matrix_into(
        rest.first(std::min(rest.size(), cells.size() / width)), cells);
    file.append(std::span(cells).first(rows * width));
    rest = rest.subspan(rows);
  }
  file.finish();
}

void run(const Options& options) {
  const std::string queries_path = options.queries.empty() ? "-" : options.queries;
  // Someone who only saves files should not be left waiting at a silent prompt.
  const bool saves = !(options.matrix + options.save_vocab + options.save_config).empty();
  const bool asks =
      !options.queries.empty() || !saves || (options.vocab != "-" && isatty(STDIN_FILENO) == 0);
  const auto is_stdin = [](const std::string& path) {
    return path == "-" || resolve(path).descriptor == STDIN_FILENO;
  };
  if (asks && is_stdin(options.vocab) && is_stdin(queries_path)) {
    throw ConfigError("the vocabulary and the queries cannot both be standard input");
  }
  if (!(options.search.min_score >= -1 && options.search.min_score <= 1)) {
    throw ConfigError("--min-score is a cosine, from -1 to 1");
  }
  Outputs outputs(with_codebook_file({options.vocab, queries_path, options.config}, options.book));
  // Every file is opened before the slow part, so that a wrong name fails at once.

  std::ostream* out = asks ? &outputs.open(options.output) : nullptr;
  std::ostream* matrix = outputs.open_if_named(options.matrix);
  std::ostream* symbols = outputs.open_if_named(options.save_vocab);
  std::ostream* config = outputs.open_if_named(options.save_config);
  Input queries(queries_path);

  const runebook::Vocabulary vocabulary = read_vocabulary(options);
  if (asks) queries.naming_errors([&] { answer(queries, vocabulary, options.search, *out); });
  if (matrix != nullptr) write_matrix(vocabulary, *matrix);
  if (symbols != nullptr) {
    for (const std::string& symbol : vocabulary.symbols()) *symbols << symbol << '\n';
  }
  if (config != nullptr) *config << vocabulary.composer().config().line() << '\n';
  outputs.commit();
}

}  // namespace words

void add_words(Command tool) {
  const auto options = std::make_shared<words::Options>();
  Command command =
      tool.subcommand("words", "Print the nearest word of a list to each query, and its score",
                      [options] { words::run(*options); });

  command.path("QUERIES", options->queries, "A query a line; standard input by default");
  command.path("--vocab", options->vocab, "A word a line, with or without its count").required();
  command.choice("--counts", options->has_counts,
                 "Whether the vocabulary has counts; by default, the list must make it plain");
  command.real(
      "--count-weight", options->search.count_weight,
      "Rank by the cosine plus this times ln(count) over the query's length (default 0.1)");
  command.path("-o,--output", options->output, "Where the answers go; standard output by default");
  command.count("-k,--top", options->search.k, "How many words to print for each query", 1,
                UINT32_MAX);
  command.real("--min-score", options->search.min_score, "Leave out words with a lower cosine");
  command.threads(options->search.threads);
  Option fields =
      command.text("--fields", "LIST", options->fields,
                   "[bare-]KIND[@SHARE] joined by +, of sum, linear:L, circular, order:S, "
                   "pairs:W, casing, class and length:W; by default " +
                       options->fields);
  Option book = add_codebook_option(command, options->book,
                                    "The characters' codes: a line, a preset or @FILE");
  Option unknown = options->text_options.add_unknown_option(command);
  Option invisible =
      command.choice("--invisible", options->invisible,
                     "Whether soft hyphens, zero-width spaces and the like count (default ignore)");
  command.path("--config", options->config, "Use a saved configuration")
      .excludes(invisible)
      .excludes(fields)
      .excludes(book)
      .excludes(unknown);
  command.path("--matrix", options->matrix, "Write the words' vectors as .npy, a float32 row each");
  command.path("--save-vocab", options->save_vocab, "Write the word of each row of the matrix");
  command.path("--save-config", options->save_config, "Write the configuration");
}

}  // namespace tool
