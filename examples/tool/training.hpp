// What the commands that train have in common: options, progress and reports.
#pragma once

#include <unistd.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <iostream>

#include "runebook/train/bigram.hpp"

#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/outputs.hpp"
#include "tool/progress.hpp"
#include "tool/training_text.hpp"

namespace tool::training {

namespace train = runebook::train;
using Json = nlohmann::ordered_json;

/// The arguments that `train` and `compare` share.
struct Job {
  std::string file = "-";
  std::vector<std::string> keys;
  train::CorpusOptions corpus;
  train::BigramOptions bigram;
  bool json = false;
  bool quiet = false;
  runebook::Normalization normalization = runebook::Normalization::nfc;

  /// Loads a codebook. A saved tokenizer also brings its normal form.
  Codebook load_codebook(const std::string& spec) {
    const runebook::Settings settings = load_codebook_option(spec, normalization).settings;
    normalization = settings.encode.normalization;
    return settings.codebook;
  }

  [[nodiscard]] runebook::Normalization form() const {
    return corpus.exact ? runebook::Normalization::none : normalization;
  }
  [[nodiscard]] Text read_text() const { return {file, keys, corpus, form()}; }

  void add_to(Command command) {
    command.path("FILE", file, "UTF-8 text; standard input if left out");
    add_key_option(command, keys, "Each line is a JSON object; learn from its text under KEY");
    command.count("--hidden", bigram.hidden, "Hidden units, or 0 for none (default 64)", 0);
    command.choice("--head", bigram.output, "The output layer (default softmax)");
    command.count("--batch", bigram.batch,
                  "Train on shuffled mini-batches of this size, not on the aggregated counts");
    command.count("--epochs", bigram.epochs,
                  "Passes (default 500, 1000 for a chain, or 1 with --batch)");
    command.real("--lr,--rate", bigram.rate,
                 "The learning rate (default 0.03, or 0.001 with --batch)");
    command.count("--seed", bigram.seed, "For the first weights and the shuffles", 0, UINT64_MAX);
    command.real("--held-out", corpus.held_out,
                 "Keep this share at the end of the text, such as 0.1, out of training");
    command.flag("--exact", corpus.exact,
                 "Do not normalise to NFC, and keep a byte order mark, carriage returns and NULs");
    command.flag("--json", json, "Print the results as JSON");
    command.flag("-q,--quiet", quiet, "Show no progress");
  }
};

/// Shows a progress bar on a terminal. In a log it prints `lines` lines with the mean loss.
class StepLog {
 public:
  StepLog(const std::string& label, bool quiet, std::uint64_t lines)
      : label_(label), bar_(label, whole), quiet_(quiet), lines_(lines) {}

  void step(std::uint64_t done, std::uint64_t planned, double loss) {
    if (quiet_) return;
    sum_ += loss;
    ++steps_;
    const std::uint64_t part = done * whole / planned;
    if (on_terminal_) {
      bar_.update(part, fmt::format("loss {:.4f}", loss));
    } else if (part * lines_ / whole > written_) {
      written_ = part * lines_ / whole;
      fmt::print(stderr, "{}: step {} of {}, training loss {:.4f}\n", label_, done, planned,
                 std::exchange(sum_, 0) / std::exchange(steps_, 0));
    }
  }

  train::OnStep callback() {
    return [this](auto... news) { step(news...); };
  }

 private:
  static constexpr std::uint64_t whole = 100;

  std::string label_;
  Progress bar_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool quiet_;
  std::uint64_t lines_;
  std::uint64_t written_ = 0;
  double sum_ = 0;
  double steps_ = 0;
};

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Trains with progress under `label`, and adds the results to `report`.
inline train::Model fit(const Job& job, const Codebook& book, const train::Corpus& corpus,
                        const std::string& label, std::uint64_t log_lines, Json& report) {
  StepLog log(label, job.quiet, log_lines);
  train::BigramOptions options = job.bigram;
  options.on_step = log.callback();
  const Stopwatch watch;
  train::Model model = train::train_bigram(book, corpus.training, options);
  const double seconds = watch.seconds();
  model.set_normalization(job.form());
  const train::Evaluation result = train::evaluate(model, corpus.training);
  report["columns"] = book.dimension();
  report["parameters"] = model.parameters();
  report["stored_parameters"] = model.stored_parameters();
  report["memory_bytes"] = model.training_bytes();
  report["training_seconds"] = seconds;
  report["loss"] = result.loss;
  report["excess"] = result.loss - corpus.training.optimum();
  report["outside"] = result.outside;
  if (corpus.held_out.pairs() > 0) {
    report["held_out_loss"] = train::evaluate(model, corpus.held_out).loss;
  }
  return model;
}

/// Returns the start of a report, which describes the settings and the corpus.
inline Json describe(const Job& job, const train::Counts& counts) {
  return {{"normalization", runebook::name_of(job.form())},
          {"head", runebook::name_of(job.bigram.output)},
          {"hidden", job.bigram.hidden},
          {"epochs", job.bigram.epochs_or_default()},
          {"batch", job.bigram.batch ? Json(*job.bigram.batch) : Json()},
          {"rate", job.bigram.rate_or_default()},
          {"seed", job.bigram.seed},
          {"characters", counts.characters().size()},
          {"pairs", counts.pairs()},
          {"distinct_pairs", counts.transitions().size()},
          {"optimum", counts.optimum()}};
}

/// Prints a report as JSON, or with a line for each key.
inline void print_report(std::ostream& out, const Json& report, bool json) {
  if (json) {
    out << report.dump(2) << '\n';
    return;
  }
  for (const auto& item : report.items()) {
    const Json& value = item.value();
    if (value.is_null()) continue;
    std::string shown = value.is_string() ? value.get<std::string>() : value.dump();
    if (value.is_number_float()) shown = fmt::format("{:.7g}", value.get<double>());
    out << fmt::format("{:<18} {}\n", item.key(), shown);
  }
}

}  // namespace tool::training
