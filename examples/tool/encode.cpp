// runebook encode: text to rows.
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/companions.hpp"
#include "tool/json_encoder.hpp"
#include "tool/row_writer.hpp"
#include "tool/shards.hpp"

namespace tool {
namespace encode {

struct Arguments {
  std::vector<std::string> files;
  std::string book;
  RowFormat format;
  TextOptions text_options;
  SequenceOptions sequence;
  bool lines = false;
  std::vector<std::string> keys;
  std::string shard;
};

/// Records are short, so their ids are gathered into runs that are worth several threads.
class RecordWriter {
 public:
  RecordWriter(RowWriter& rows, Companions& companions) : rows_(rows), companions_(companions) {}

  void add(std::span<const Id> ids) {
    ids_.insert(ids_.end(), ids.begin(), ids.end());
    length_ += std::ssize(ids);
    if (ids_.size() >= std::size_t{1} << 18 || rows_.is_live()) flush();
  }

  void end_record() {
    companions_.add_records({&length_, 1});
    length_ = 0;
  }

  void flush() {
    rows_.write(ids_);
    ids_.clear();
  }

 private:
  RowWriter& rows_;
  Companions& companions_;
  std::vector<Id> ids_;
  std::int64_t length_ = 0;
};

/// In a file with line feeds, a carriage return alone is a character: splitting there would shift
/// the records against their labels. In a file without any, it was meant to end lines.
void encode_lines(const std::vector<FilePart>& parts, const Tokenizer& tokenizer,
                  RecordWriter& out) {
  runebook::StreamEncoder stream = tokenizer.stream();
  std::uint64_t lines_with_returns = 0;
  bool has_return = false;
  for (const FilePart& part : parts) {
    const auto add = [&](const LinePiece& piece) {
      has_return |= piece.text.find('\r') != std::string_view::npos;
      if (piece.is_last && std::exchange(has_return, false)) {
        ++lines_with_returns;
        if (part.range.begin == 0 && piece.line == 1 && !piece.has_line_feed) {
          throw FileError(
              "line 1: the file's lines end in a carriage return alone; end lines with LF or CRLF");
        }
      }
      try {
        if (piece.is_first) stream.restart(piece.offset);
        out.add(stream.feed(piece.text));
        if (piece.is_last) out.add(stream.finish());
      } catch (const runebook::TextError& error) {
        throw FileError(line_name(piece.line, part.range) + ", " + error.what());
      }
      if (piece.is_last) out.end_record();
    };
    Input input(part.path);
    input.naming_errors([&] { for_each_line_piece(input, part.range, add); });
  }
  if (lines_with_returns != 0) {
    fmt::print(stderr, "runebook: {} line(s) hold a carriage return, which stays a character\n",
               lines_with_returns);
  }
}

void encode_json(const std::vector<FilePart>& parts, const Arguments& arguments,
                 const runebook::Settings& settings, RowWriter& rows, Companions& companions) {
  JsonEncoder json(arguments.keys, settings, arguments.format.threads, rows.is_live(),
                   [&](std::span<const Id> ids, std::span<const std::int64_t> lengths) {
                     rows.write(ids);
                     companions.add_records(lengths);
                   });
  for (const FilePart& part : parts) {
    Input input(part.path);
    input.naming_errors([&] { json.encode(input, part.range); });
  }
  json.report_nulls();
}

Description describe(const Arguments& arguments) {
  Description description{load_codebook_option(arguments.book).settings, arguments.format.form,
                          arguments.lines ? Records::lines : Records::none};
  description.shard = arguments.shard;
  use_keys(arguments.keys, description);
  description.settings.encode = arguments.text_options.applied_to(description.settings.encode);
  description.settings.unicode = runebook::unicode_version();  // It is what makes these rows.
  arguments.sequence.apply_to(description.settings);
  const runebook::BatchOptions& batch = description.settings.batch;
  if (batch.overflow == runebook::Overflow::windows) {
    throw ConfigError("the tool keeps one record for each line, so it makes no windows");
  }
  if (description.records == Records::none && (batch.marker_rows() != 0 || batch.max_length != 0)) {
    throw ConfigError(
        "STX, ETX, other tokens and a longest length, from options or from a saved tokenizer, "
        "apply to records; "
        "pass --lines or --jsonl");
  }
  return description;
}

void run(const Arguments& arguments) {
  const Description description = describe(arguments);
  const runebook::Settings& settings = description.settings;
  const std::string& out = arguments.format.out;
  const bool by_lines = description.records != Records::none;
  if (by_lines && !out.empty() && resolve(out).is_stream && out != "/dev/null") {
    throw ConfigError("the lengths of records go beside OUT, so -o must name a file");
  }

  const Tokenizer tokenizer(settings);
  const std::vector<std::string> files =
      arguments.files.empty() ? std::vector<std::string>{"-"} : arguments.files;
  const std::vector<FilePart> parts = select_parts(files, arguments.shard, by_lines, tokenizer);
  // Records can be truncated, and normalisation can join a character from several.
  const std::uint64_t most_bytes_a_row =
      tokenizer.normalization() == runebook::Normalization::none ? 4 : 16;
  std::uint64_t least_rows = 0;
  for (const FilePart& part : parts)
    least_rows += by_lines ? 0 : part.least_bytes / most_bytes_a_row;
  Outputs outputs(with_codebook_file({files.begin(), files.end()}, arguments.book));
  const auto rows = make_row_writer(settings.codebook, arguments.format, outputs, least_rows);
  Companions companions(outputs, out, description);
  if (description.records == Records::jsonl) {
    encode_json(parts, arguments, settings, *rows, companions);
  } else if (by_lines) {
    RecordWriter records(*rows, companions);
    encode_lines(parts, tokenizer, records);
    records.flush();
  } else {
    for_each_id_run(parts, tokenizer, [&](std::span<const Id> ids) { rows->write(ids); });
  }
  if (settings.batch.packs()) {
    const std::uint64_t block = settings.batch.max_length;
    const std::vector<Id> padding((block - companions.rows() % block) % block);
    rows->write(padding);
    companions.lengthen_last_record(std::ssize(padding));
  }
  companions.finish(rows->finish());
  outputs.commit();
}

}  // namespace encode

void add_encode(Command tool) {
  const auto arguments = std::make_shared<encode::Arguments>();
  Command command = tool.subcommand("encode", "Turn text into rows; without -o, show them",
                                    [arguments] { encode::run(*arguments); });
  command.paths("files", arguments->files,
                "UTF-8 texts, which are read as one; by default standard input");
  add_codebook_option(command, arguments->book);
  add_format_options(command, arguments->format);
  arguments->text_options.add_normalize_option(command, "none");
  arguments->text_options.add_invalid_option(command);
  arguments->text_options.add_unknown_option(command);
  const Option lines = command.flag("--lines", arguments->lines, "Each line is a record");
  add_key_option(command, arguments->keys, "Each line is a JSON object, with its text under KEY")
      .excludes(lines);
  arguments->sequence.add_to(command);
  command.text("--shard", "I/N", arguments->shard, "Encode slice I (from 0) of N");
}

}  // namespace tool
