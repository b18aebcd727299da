// runebook sample: text from a saved model.
#include <memory>
#include <ostream>
#include <string>

#include "runebook/train/model_file.hpp"
#include "runebook/train/sampler.hpp"
#include "tool/commands.hpp"
#include "tool/files.hpp"
#include "tool/training.hpp"

namespace tool {
namespace sample_command {

using namespace training;

struct Arguments {
  std::string model;
  std::string prompt;
  std::string output = "-";
  std::size_t length = 500;
  train::SamplerOptions options;
};

void run(const Arguments& args) {
  const std::string bytes = read_file(args.model);
  const train::Model model =
      runebook::naming_file(args.model, [&] { return train::load_model(bytes); });
  train::Sampler sampler(model, args.options);
  char32_t last = runebook::naming_file("--prompt", [&] { return sampler.last_of(args.prompt); });
  Outputs outputs({args.model});
  // Nothing can be wrong with the input any more, so a pipe need not wait for the end.
  const bool direct = Outputs::is_stdout(args.output) && isatty(STDOUT_FILENO) == 0;
  std::ostream& out = (direct ? std::cout : outputs.open(args.output)) << args.prompt;
  for (std::size_t i = 0; i < args.length && out; ++i) {
    std::string character;
    runebook::utf8::append(character, last = sampler.next(last));
    out << character;
  }
  outputs.commit();
}

}  // namespace sample_command

void add_sample(CLI::App& app) {
  using namespace sample_command;
  const auto args = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("sample", "Draw text from a model that `train` saved");
  command.add_option("MODEL", args->model, "The file from `train -o`")->required();
  add_count(command, "-n,--length", args->length, "Characters to draw (default 500)", 0);
  command.add_option("--prompt", args->prompt, "Text to print first and go on from");
  add_count(command, "--seed", args->options.seed, "The same seed gives the same text", 0,
            UINT64_MAX);
  command.add_option("--temperature", args->options.temperature,
                     "Below 1 is more predictable, above 1 less");
  CLI::Option* top_k = add_count(command, "--top-k", args->options.top_k,
                                 "Draw only among this many of the likeliest characters");
  command
      .add_flag_callback(
          "--greedy", [args] { args->options.top_k = 1; }, "Always take the likeliest character")
      ->excludes(top_k);
  command.add_flag("--any-character", args->options.any_character,
                   "Let a code-sized head draw characters that the corpus lacks");
  add_output(command, "-o,--output", args->output, "Write the text to this file");
  command.callback([args] { sample_command::run(*args); });
}

}  // namespace tool
