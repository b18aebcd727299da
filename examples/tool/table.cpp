// runebook table: the row of every id, or the id of every code point.

#include "runebook/io/npy.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/companions.hpp"
#include "tool/row_writer.hpp"

namespace tool {

namespace table {

struct Arguments {
  std::string book;
  RowFormat format;
  TextOptions text_options;
};

Shape write_lookup(const runebook::Settings& settings, const RowFormat& format, Outputs& outputs) {
  if (format.out.empty()) throw ConfigError("the lookup table needs -o");
  Eigen::VectorX<std::int64_t> lookup(runebook::utf8::last_character + 1);
  const bool to_unk = settings.encode.unknown == runebook::Unknown::unk;
  for (char32_t c = 0; c < lookup.size(); ++c) {
    const Id id = settings.codebook.alphabet().find(c);
    const bool is_unk = to_unk && runebook::utf8::is_character(c);
    lookup[c] = id != runebook::no_id ? id : (is_unk ? std::int64_t{runebook::marker::unk} : -1);
  }
  if (size_of(cell_type(format)) == 8) {
    runebook::write_npy(outputs.open(format.out), lookup);
  } else {
    runebook::write_npy(outputs.open(format.out), lookup.cast<std::int32_t>());
  }
  return {static_cast<std::uint64_t>(lookup.size())};
}

void run(Arguments arguments) {
  if (arguments.format.form == Form::ids) arguments.format.form = Form::lookup;
  const RowFormat& format = arguments.format;
  runebook::Settings settings = load_codebook_option(arguments.book).settings;
  settings.encode = arguments.text_options.applied_to(settings.encode);
  const Codebook& book = settings.codebook;
  Outputs outputs(with_codebook_file({}, arguments.book));
  if (format.form == Form::lookup) {
    const Shape shape = write_lookup(settings, format, outputs);
    Companions(outputs, format.out, {settings, format.form}).finish(shape);
  } else {
    const auto rows = make_row_writer(book, format, outputs, book.size());
    Companions companions(outputs, format.out, {settings, format.form});
    rows->write(book.ids(book.all_ids()));
    companions.finish(rows->finish());
  }
  outputs.commit();
}

}  // namespace table

void add_table(Command tool) {
  const auto arguments = std::make_shared<table::Arguments>();
  Command command = tool.subcommand(
      "table", "Write the row of every id; or with --as lookup, the id of every code point",
      [arguments] { table::run(*arguments); });
  add_codebook_option(command, arguments->book);
  add_format_options(command, arguments->format, true);
  arguments->text_options.add_unknown_option(command);
}

}  // namespace tool
