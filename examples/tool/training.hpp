// What the commands that train have in common: options, progress and reports.
#pragma once

#include <fmt/format.h>
#include <unistd.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runebook/io/files.hpp"
#include "runebook/train/bigram.hpp"
#include "runebook/train/corpus.hpp"
#include "tool/commands.hpp"
#include "tool/files.hpp"
#include "tool/progress.hpp"

namespace tool::training {

namespace train = runebook::train;
using Json = nlohmann::ordered_json;

/// An option that takes one of `names`, which are in the order of the enumeration.
template <class Enum, class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Value& value,
                        std::span<const std::string_view> names, const std::string& help) {
  const auto read = [&value, names](const std::string& text) {
    value = static_cast<Enum>(std::find(names.begin(), names.end(), text) - names.begin());
  };
  return command.add_option_function<std::string>(name, read, help)
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())));
}

/// The arguments that `train` and `compare` share.
struct Job {
  std::string file = "-";
  train::CorpusOptions corpus;
  train::BigramOptions bigram;
  bool json = false;
  bool quiet = false;
  mutable bool warned = false;

  void add_to(CLI::App& command) {
    command.add_option("FILE", file, "UTF-8 text; standard input if left out");
    add_count(command, "--hidden", bigram.hidden, "Hidden units, or 0 for none (default 64)", 0);
    add_choice<train::Output>(command, "--head", bigram.output, train::output_names,
                              "The output layer (default softmax)");
    add_count(command, "--batch", bigram.batch,
              "Train on shuffled mini-batches of this size, not on the aggregated counts");
    add_count(command, "--epochs", bigram.epochs, "Passes (default 500, or 1 with --batch)");
    command.add_option_function<double>(
        "--lr,--rate", [this](double rate) { bigram.rate = rate; },
        "The learning rate (default 0.03, or 0.001 with --batch)");
    add_count(command, "--seed", bigram.seed, "For the first weights and the shuffles", 0,
              UINT64_MAX);
    command
        .add_option("--held-out", corpus.held_out,
                    "Keep this share at the end of the text, such as 0.1, out of training")
        ->check(not_empty);
    command.add_flag("--exact", corpus.exact,
                     "Keep a byte order mark and carriage returns as characters");
    command.add_flag("--json", json, "Print the results as JSON");
    command.add_flag("-q,--quiet", quiet, "Show no progress");
  }

  [[nodiscard]] train::Corpus count(std::string_view text,
                                    const runebook::Alphabet& letters) const {
    try {
      train::Corpus counted = train::count_pairs(text, letters, corpus);
      if (text.find('\0') != std::string_view::npos && !std::exchange(warned, true)) {
        std::cerr
            << "runebook: warning: the text has NUL bytes, as UTF-16 does; it is read as UTF-8\n";
      }
      return counted;
    } catch (const runebook::ConfigError&) {
      throw;
    } catch (const runebook::Error& error) {
      throw runebook::FileError((file == "-" ? "standard input" : file) + ": " + error.what());
    }
  }
};

/// A bar on a terminal. In a log, `lines` lines with the mean loss since the last.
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
inline train::Model fit(const Job& job, const runebook::Codebook& book, const train::Corpus& corpus,
                        const std::string& label, std::uint64_t log_lines, Json& report) {
  StepLog log(label, job.quiet, log_lines);
  train::BigramOptions options = job.bigram;
  options.on_step = log.callback();
  const Stopwatch watch;
  train::Model model = train::train_bigram(book, corpus.training, options);
  const double seconds = watch.seconds();
  const train::Evaluation result = train::evaluate(model, corpus.training);
  report["columns"] = book.dimension();
  report["parameters"] = model.parameters();
  report["stored_parameters"] = model.network().shape().parameters();
  report["memory_bytes"] = model.network().bytes() * train::Trainer::copies;
  report["training_seconds"] = seconds;
  report["loss"] = result.loss;
  report["excess"] = result.loss - corpus.training.optimum();
  report["outside"] = result.outside;
  if (corpus.held_out.pairs() > 0) {
    report["held_out_loss"] = train::evaluate(model, corpus.held_out).loss;
  }
  return model;
}

/// The settings and the corpus, with which a report starts.
inline Json describe(const Job& job, const train::Counts& counts) {
  return {{"head", train::output_names[static_cast<std::size_t>(job.bigram.output)]},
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

/// Standard output, unless one of `outputs` goes there.
inline std::ostream& report_stream(std::initializer_list<std::string_view> outputs) {
  return std::none_of(outputs.begin(), outputs.end(), Outputs::is_stdout) ? std::cout : std::cerr;
}

/// As JSON, or a line for each key.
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

/// An empty name, as from an unset shell variable, must not pass for no output.
inline CLI::Option* add_output(CLI::App& command, const std::string& name, std::string& path,
                               const std::string& help) {
  return command.add_option(name, path, help)
      ->type_name("FILE")
      ->check([](const std::string& value) { return value.empty() ? "it names no file" : ""; });
}

}  // namespace tool::training
