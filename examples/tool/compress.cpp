// runebook compress: a dense table for a codebook, learned by an autoencoder.
#include <ostream>

#include "runebook/io/npy.hpp"
#include "runebook/train/autoencoder.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/outputs.hpp"
#include "tool/training.hpp"

namespace tool {
namespace compress_command {

using namespace training;

struct Arguments {
  std::string codebook;
  std::string table;
  std::string decoder;
  train::CompressOptions options;
  bool json = false;
  bool quiet = false;
};

train::Compressed compress(const Codebook& book, const Arguments& args) {
  StepLog log("compress", args.quiet, 20);
  Progress checking("decoding every id", book.size() - 1);
  train::CompressOptions options = args.options;
  options.on_step = log.callback();
  if (!args.quiet) options.on_check = [&](std::size_t done) { checking.update(done); };
  return train::compress(book, options);
}

void run(const Arguments& args) {
  const Codebook book = load_codebook_option(args.codebook).settings.codebook;
  Outputs outputs(with_codebook_file({}, args.codebook));
  std::ostream* const table = outputs.open_if_named(args.table);
  std::ostream* const decoder = outputs.open_if_named(args.decoder);
  const Stopwatch watch;
  const train::Compressed result = compress(book, args);
  const double seconds = watch.seconds();
  if (table) runebook::write_npy(*table, result.table);
  if (decoder) runebook::write_npy(*decoder, result.decoder);
  outputs.commit();

  const Json report = {
      {"codebook", book.line()},
      {"head", runebook::name_of(result.output)},
      {"dimension", args.options.dimension},
      {"epochs", result.epochs},
      {"symbols", result.symbols},
      {"correct", result.correct},
      {"accuracy", static_cast<double>(result.correct) / static_cast<double>(result.symbols)},
      {"seconds", seconds},
      {"table_bytes", result.table.size() * sizeof(float)},
      {"decoder_bytes", result.decoder.size() * sizeof(float)},
      {"code_columns", book.dimension()},
      {"code_line_bytes", book.line().size()}};
  print_report(outputs.report_stream(), report, args.json);
  if (result.correct < result.symbols) {
    fmt::print(stderr,
               "runebook: warning: {} ids decode wrongly; raise --dim or --epochs, or lower --lr\n",
               result.symbols - result.correct);
  }
}

}  // namespace compress_command

void add_compress(Command tool) {
  using namespace compress_command;
  const auto args = std::make_shared<Arguments>();
  train::CompressOptions& options = args->options;
  Command command =
      tool.subcommand("compress", "Learn a dense table for a codebook with an autoencoder",
                      [args] { compress_command::run(*args); });
  add_codebook_option(command, args->codebook);
  command.count("--dim", options.dimension, "Columns of the table (default 32)");
  command.choice(
      "--head", options.output,
      "The output layer: by default sigmoid for codes with a choose part, else multi-softmax");
  command.count("--epochs", options.epochs, "The most passes (default 20)");
  command.count("--batch", options.batch, "Ids in a mini-batch (default 256)");
  command.real("--lr,--rate", options.rate, "The learning rate (default 0.01)");
  command.count("--seed", options.seed, "For the first weights and the shuffles", 0, UINT64_MAX);
  command.path("-o,--output", args->table, "Write the table as .npy: ids x columns");
  command.path("--decoder", args->decoder,
               "Write the layer from the table to logits as .npy; its last row is the bias");
  command.flag("--json", args->json, "Print the results as JSON");
  command.flag("-q,--quiet", args->quiet, "Show no progress");
}

}  // namespace tool
