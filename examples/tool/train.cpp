// runebook train: a bigram model of one text.
#include <ostream>

#include "runebook/train/csv.hpp"
#include "runebook/train/heat_map.hpp"
#include "runebook/train/model_file.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/outputs.hpp"
#include "tool/training.hpp"

namespace tool {
namespace train_command {

using namespace training;

struct Arguments {
  Job job;
  std::string codebook;
  std::optional<double> constant;
  std::string model;
  std::string weights;
  std::string probabilities;
  std::string counted;
  std::string heat_map;
};

void run(Arguments args) {
  train::Weights& start = args.job.bigram.weights;
  if (args.constant && start.init != train::Init::constant)
    throw ConfigError("--constant needs --init constant");
  start.constant = args.constant.value_or(start.constant);
  const Codebook book = args.job.load_codebook(args.codebook);
  // Outputs are opened first, so that a bad path is reported before the training.
  Outputs outputs(with_codebook_file({args.job.file}, args.codebook));

  std::ostream* const saved = outputs.open_if_named(args.model);
  std::ostream* const weights = outputs.open_if_named(args.weights);
  std::ostream* const probabilities = outputs.open_if_named(args.probabilities);
  std::ostream* const counted = outputs.open_if_named(args.counted);
  std::ostream* const heat_map = outputs.open_if_named(args.heat_map);

  const train::Corpus corpus = args.job.read_text().count(book);
  Json report = {{"codebook", book.line()}};
  report.update(describe(args.job, corpus.training));
  const train::Model model = fit(args.job, book, corpus, "train", 10, report);

  if (saved) *saved << train::save_model(model);
  if (weights) train::write_weights_csv(*weights, model);
  if (probabilities) train::write_probabilities_csv(*probabilities, model);
  if (counted) train::write_probabilities_csv(*counted, corpus.training);
  if (heat_map) *heat_map << train::heat_map(model, corpus.training);
  outputs.commit();
  print_report(outputs.report_stream(), report, args.job.json);
}

}  // namespace train_command

void add_train(Command tool) {
  using namespace train_command;
  const auto args = std::make_shared<Arguments>();
  Command command =
      tool.subcommand("train", "Train a bigram model, and set its loss beside the optimum",
                      [args] { train_command::run(*args); });
  add_codebook_option(command, args->codebook);
  args->job.add_to(command);
  train::Weights& start = args->job.bigram.weights;
  command.choice("--init", start.init,
                 "The first weights; all but uniform, the default, need --hidden 0");
  command.real("--constant", args->constant, "The value for --init constant (default 0.5)");
  command.flag("--non-negative", start.non_negative, "Keep every weight at or above zero");
  command.path("-o,--output", args->model, "Save the model, for `sample`");
  command.path("--weights", args->weights, "Write the weights as CSV");
  command.path("--probabilities", args->probabilities, "Write the learned probabilities as CSV");
  command.path("--counted", args->counted, "Write the counted probabilities as CSV");
  command.path("--heat-map", args->heat_map, "Draw both side by side as SVG");
}

}  // namespace tool
