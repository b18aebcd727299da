// runebook sample: text from a saved model.
#include <ostream>

#include "runebook/train/model_file.hpp"
#include "runebook/train/sampler.hpp"
#include "tool/arguments.hpp"
#include "tool/outputs.hpp"
#include "tool/training.hpp"

namespace tool {
namespace sample_command {

using namespace training;

struct Arguments {
  std::string model;
  std::string prompt;
  std::string output = "-";
  std::size_t length = 500;
  bool greedy = false;
  train::SamplerOptions options;
};

void run(Arguments args) {
  if (args.greedy) args.options.top_k = 1;
  Input input(args.model);
  // Reading stops past the largest model, so that an endless input is refused.
  const std::string bytes =
      input.read_all(sizeof(float) * train::limits::parameters + 2 * runebook::limits::line_bytes);
  const train::Model model = input.naming_errors([&] { return train::load_model(bytes); });
  train::Sampler sampler(model, args.options);
  char32_t last = runebook::naming_file("--prompt", [&] {
    return sampler.last_of(runebook::normalize(args.prompt, model.normalization()));
  });
  Outputs outputs({args.model});
  // Nothing can be wrong with the input any more, so a pipe need not wait for the end.
  const std::optional<int> descriptor = resolve(args.output).descriptor;
  const bool direct = descriptor && isatty(*descriptor) == 0;
  std::ostream& out = (direct ? outputs.open_direct(args.output) : outputs.open(args.output))
                      << args.prompt;
  for (std::size_t i = 0; i < args.length; ++i) {
    std::string character;
    runebook::utf8::append(character, last = sampler.next(last));
    out << character;
  }
  outputs.commit();
}

}  // namespace sample_command

void add_sample(Command tool) {
  using namespace sample_command;
  const auto args = std::make_shared<Arguments>();
  Command command = tool.subcommand("sample", "Draw text from a model that `train` saved",
                                    [args] { sample_command::run(*args); });
  command.path("MODEL", args->model, "The file from `train -o`").required();
  command.count("-n,--length", args->length, "Characters to draw (default 500)", 0);
  command.text("--prompt", "TEXT", args->prompt, "Text to print first and go on from")
      .may_be_empty();
  command.count("--seed", args->options.seed, "The same seed gives the same text", 0, UINT64_MAX);
  command.real("--temperature", args->options.temperature,
               "Below 1 is more predictable, above 1 less");
  Option top_k = command.count("--top-k", args->options.top_k,
                               "Draw only among this many of the likeliest characters");
  command.real("--top-p", args->options.top_p,
               "Draw only among the likeliest characters that have this share of the probability");
  command.flag("--greedy", args->greedy, "Always take the likeliest character").excludes(top_k);
  command.flag("--any-character", args->options.any_character,
               "Let a code-sized head draw characters that the corpus lacks");
  command.path("-o,--output", args->output, "Write the text to this file");
}

}  // namespace tool
