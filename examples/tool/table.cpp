// runebook table: the row of every id, or the id of every code point.
#include <memory>

#include "runebook/io/npy.hpp"
#include "tool/codebook_option.hpp"
#include "tool/commands.hpp"
#include "tool/row_writer.hpp"

namespace tool {

namespace table {

struct Arguments {
  std::string book;
  RowFormat format;
  std::string unknown;
};

void write_lookup(const runebook::Settings& settings, const RowFormat& format, Outputs& outputs) {
  if (format.out.empty()) throw runebook::ConfigError("the lookup table needs -o");
  Eigen::VectorX<std::int64_t> lookup(runebook::utf8::last_character + 1);
  const bool to_unk = settings.encode.unknown == runebook::Unknown::unk;
  for (char32_t c = 0; c < lookup.size(); ++c) {
    const runebook::Id id = settings.codebook.alphabet().find(c);
    const bool is_unk = to_unk && runebook::utf8::is_character(c);
    lookup[c] = id != runebook::no_id ? id : (is_unk ? std::int64_t{runebook::marker::unk} : -1);
  }
  if (cell_type(format).bytes == 8) return runebook::write_npy(outputs.open(format.out), lookup);
  runebook::write_npy(outputs.open(format.out), lookup.cast<std::int32_t>().eval());
}

void run(Arguments arguments) {
  if (arguments.format.form == "ids") arguments.format.form = "lookup";
  const RowFormat& format = arguments.format;
  Description description{load_settings(arguments.book), format.form};
  apply_policies("", arguments.unknown, description.settings.encode);
  const runebook::Codebook& book = description.settings.codebook;
  Outputs outputs(with_codebook_file({}, arguments.book));
  if (format.form == "lookup") {
    write_lookup(description.settings, format, outputs);
  } else {
    const auto rows = make_row_writer(book, format, outputs, book.size());
    rows->write(book.ids(book.all_ids()));
    rows->finish();
  }
  if (!format.out.empty() && !Outputs::is_stream(format.out)) {
    outputs.open(beside(format.out, ".json")) << to_json(description);
    outputs.drop(beside(format.out, ".lengths.npy"));
  }
  outputs.commit();
}

}  // namespace table

void add_table(CLI::App& app) {
  const auto arguments = std::make_shared<table::Arguments>();
  CLI::App& command = *app.add_subcommand(
      "table", "Write the row of every id; or with --as lookup, the id of every code point");
  add_codebook_option(command, arguments->book);
  add_format_options(command, arguments->format, {"lookup"});
  add_unknown_option(command, arguments->unknown);
  command.callback([arguments] { table::run(*arguments); });
}

}  // namespace tool
