// runebook compare: the same network on one-hot input, on each code, and on the baselines.
#include <ostream>

#include "hashed_ids.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/compare_report.hpp"
#include "tool/outputs.hpp"
#include "tool/training.hpp"

namespace tool {
namespace compare_command {

using namespace training;

struct Arguments {
  Job job;
  std::vector<std::string> codebooks;
  std::string plot;
};

struct Entrant {
  std::string name;
  Codebook book;
};

/// This generator is one-hot over the characters of a corpus alone.
struct CorpusOneHot {
  std::vector<Id> ids;  ///< They are in ascending order.

  [[nodiscard]] std::vector<runebook::Block> blocks() const {
    return {runebook::Block::optional(static_cast<runebook::Column>(ids.size()))};
  }
  void ones(Id id, runebook::Ones& row) const {
    const auto found = std::lower_bound(ids.begin(), ids.end(), id);
    if (found == ids.end() || *found != id) return;
    row.add(static_cast<runebook::Column>(found - ids.begin()));
  }
};

Codebook one_hot_over(const std::u32string& characters) {
  const auto all = Alphabet::utf8(4);
  CorpusOneHot code;
  for (const char32_t c : characters) code.ids.push_back(all.char2int(c));
  std::sort(code.ids.begin(), code.ids.end());
  return {all, code};
}

std::vector<Entrant> entrants_for(Arguments& args) {
  std::vector<Entrant> entrants;
  for (const std::string& spec : args.codebooks) {
    const Codebook book = args.job.load_codebook(spec);
    const bool is_preset = std::any_of(runebook::presets.begin(), runebook::presets.end(),
                                       [&](const auto& preset) { return preset.name == spec; });
    entrants.push_back({is_preset ? spec : book.line(), book});
  }
  if (!entrants.empty()) return entrants;
  for (const auto& [name, line] : runebook::presets) {
    if (name.ends_with("-4"))
      entrants.push_back({std::string(name), runebook::make_codebook(line)});
  }
  for (const char* line : {"utf8:4/binary:21", "utf8:4/utf8bits"}) {
    entrants.push_back({line, runebook::make_codebook(line)});
  }
  // Hashed ids have too many columns for a code-sized head.
  if (args.job.bigram.output == train::Output::softmax) {
    entrants.push_back({"hashed-ids", {Alphabet::utf8(4), example::HashedIds{}}});
  }
  if (args.job.bigram.output == train::Output::chain)
    std::erase_if(entrants,
                  [](const Entrant& entrant) { return !runebook::Chain::suits(entrant.book); });
  return entrants;
}

/// Times `indices_into` on `text`, and returns the best of three runs.
double encoding_seconds(const Codebook& book, std::string_view text) {
  constexpr std::size_t piece = 4096;
  runebook::Matrix<std::int32_t> buffer(piece, book.max_weight());
  double least = HUGE_VAL;
  for (int round = 0; round < 3; ++round) {
    const Stopwatch watch;
    for (std::string_view rest = text; !rest.empty();) {
      const std::size_t size = runebook::utf8::boundary(rest, piece);
      book.indices_into(rest.substr(0, size), buffer);
      rest.remove_prefix(size);
    }
    least = std::min(least, watch.seconds());
  }
  return least;
}

Json whole_alphabet_one_hot(const Alphabet& alphabet, const Job& job, std::size_t characters) {
  const bool own_head = job.bigram.output == train::Output::softmax;
  const std::uint64_t parameters = train::count_parameters(alphabet.size(), job.bigram.hidden,
                                                           own_head ? characters : alphabet.size());
  return {{"alphabet", alphabet.line()},
          {"columns", alphabet.size()},
          {"parameters", parameters},
          {"memory_bytes", parameters * sizeof(float) * train::training_copies}};
}

void run(Arguments args) {
  std::vector<Entrant> entrants = entrants_for(args);
  std::vector<fs::path> inputs = {args.job.file};
  for (const std::string& spec : args.codebooks) inputs = with_codebook_file(inputs, spec);
  Outputs outputs(inputs);
  std::ostream* const picture = outputs.open_if_named(args.plot);

  Text text = args.job.read_text();
  const Alphabet alphabet = entrants[0].book.alphabet();
  const train::Corpus corpus = text.count(entrants[0].book);
  const std::u32string& characters = corpus.training.characters();
  entrants.insert(entrants.begin(), {"one-hot", one_hot_over(characters)});

  // One-hot has a single step, so its chain is a plain softmax.
  const auto job_for = [&](const Codebook& book) {
    Job job = args.job;
    if (!book.has_line() && job.bigram.output == train::Output::chain)
      job.bigram.output = train::Output::softmax;
    return job;
  };

  // Every codebook is checked first, so that a bad one stops the run before any training.
  Json results = Json::array();
  for (const auto& [name, book] : entrants) {
    const auto lacks = [&, own = book.alphabet()](char32_t c) { return !own.contains(c); };
    if (std::any_of(characters.begin(), characters.end(), lacks)) {
      text.count(book);  // This throws an error with the position.
    }
    train::check_limits(book, corpus.training, job_for(book).bigram);
    results.push_back({{"name", name},
                       {"codebook", book.has_line() ? Json(book.line()) : Json()},
                       {"encoding_seconds", encoding_seconds(book, text.body())}});
  }
  for (std::size_t i = 0; i < entrants.size(); ++i) {
    const std::string label = fmt::format("{}/{} {}", i + 1, entrants.size(), name_of(results[i]));
    fit(job_for(entrants[i].book), entrants[i].book, corpus, label, 1, results[i]);
  }

  Json report = describe(args.job, corpus.training);
  report["results"] = std::move(results);
  report["whole_alphabet_one_hot"] = whole_alphabet_one_hot(alphabet, args.job, characters.size());
  if (picture) *picture << plot(report);
  outputs.commit();
  outputs.report_stream() << (args.job.json ? report.dump(2) + '\n' : table(report));
}

}  // namespace compare_command

void add_compare(Command tool) {
  const auto args = std::make_shared<compare_command::Arguments>();
  Command command =
      tool.subcommand("compare", "Train one network on one-hot input and on each code",
                      [args] { compare_command::run(*args); });
  command
      .value("-c,--codebook", "BOOK",
             "Compare this with one-hot; repeat for more. By default: every utf8:4 preset, "
             "the dense baselines and hashed ids",
             [args](const std::string& spec) { args->codebooks.push_back(spec); })
      .repeats();
  args->job.add_to(command);
  command.path("-o,--plot", args->plot, "Draw the table as SVG");
}

}  // namespace tool
