// runebook tokenizer: saves the settings that turn text into a model's input.
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/outputs.hpp"

namespace tool {
namespace tokenizer_command {

struct Arguments {
  std::string book{runebook::default_tokenizer_line};
  TextOptions text_options;
  SequenceOptions sequence;
  std::size_t max_word_length = 0;
  std::string out = "-";
};

void run(const Arguments& arguments) {
  runebook::Settings settings =
      load_codebook_option(arguments.book, runebook::TokenizerOptions().normalization).settings;
  settings.encode = arguments.text_options.applied_to(settings.encode);
  arguments.sequence.apply_to(settings);
  if (arguments.max_word_length != 0) {
    settings.batch.split_words = true;
    settings.batch.max_word_length = arguments.max_word_length;
  }
  Outputs outputs(with_codebook_file({}, arguments.book));
  outputs.open(arguments.out) << to_text(Tokenizer(settings).settings());
  outputs.commit();
}

}  // namespace tokenizer_command

void add_tokenizer(Command tool) {
  const auto arguments = std::make_shared<tokenizer_command::Arguments>();
  Command command =
      tool.subcommand("tokenizer", "Save a tokenizer, for -c @FILE and for the library",
                      [arguments] { tokenizer_command::run(*arguments); });
  add_codebook_option(command, arguments->book,
                      "A codebook line, a preset (wide-4 by default), or @FILE");
  arguments->text_options.add_normalize_option(command, "nfc");
  arguments->text_options.add_invalid_option(command);
  arguments->text_options.add_unknown_option(command);
  arguments->sequence.add_to(command);
  command.count("--split-words", arguments->max_word_length,
                "Give batches word ids, split at white space and after this many characters");
  command.path("-o,--output", arguments->out, "By default standard output");
}

}  // namespace tool
