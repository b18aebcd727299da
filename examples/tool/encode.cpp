// runebook encode: text to rows.

#include "runebook/stream_encoder.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/companions.hpp"
#include "tool/json_lines.hpp"
#include "tool/records.hpp"
#include "tool/row_writer.hpp"

namespace tool {

namespace encode {

struct Arguments {
  std::string file = "-";
  std::string book;
  RowFormat format;
  Policies policies;
  bool lines = false;
  std::string key;
  std::string shard;
  bool stx = false;
  bool etx = false;
  std::size_t truncate = 0;
};

/// Encodes each line, or the text in each line of JSON, as a record.
class RecordEncoder {
 public:
  RecordEncoder(const Description& description, RowWriter& rows, Companions& companions,
                bool starts_input)
      : stream_(description.settings.codebook, description.settings.encode, 0,
                description.settings.batch),
        rows_(rows),
        companions_(companions),
        starts_input_(starts_input) {
    if (description.records == Records::jsonl)
      json_.emplace(description.key, description.settings.encode.invalid);
  }

  void add(const LinePiece& piece) {
    const char* joint = ": ";
    try {
      std::string_view text = piece.text;
      if (json_) {
        if (piece.is_first) line_.clear();
        line_ += text;
        if (!piece.is_last) return;
        text = json_->text_of(line_);
      } else {
        watch_for_returns(piece);
      }
      joint = json_ ? ", in its text at " : ", ";
      if (json_ || piece.is_first) stream_.restart(json_ ? 0 : piece.offset);
      keep(stream_.feed(text));
      if (piece.is_last) keep(stream_.finish());
    } catch (const runebook::AccessError&) {
      throw;
    } catch (const runebook::Error& error) {
      throw FileError(fmt::format("line {}{}{}{}", piece.line, starts_input_ ? "" : " of the shard",
                                  joint, error.what()));
    }
    if (piece.is_last) companions_.add_record(std::exchange(length_, 0));
  }

  void finish() {
    rows_.write(ids_);
    if (json_ && json_->nulls() != 0) {
      fmt::print(stderr, "runebook: {} null text(s) became empty records\n", json_->nulls());
    }
    if (lines_with_returns_ != 0) {
      fmt::print(stderr, "runebook: {} line(s) hold a carriage return, which stays a character\n",
                 lines_with_returns_);
    }
  }

 private:
  /// Records are short, so their ids are gathered into runs that are worth several threads.
  void keep(std::span<const Id> ids) {
    ids_.insert(ids_.end(), ids.begin(), ids.end());
    length_ += ids.size();
    if (ids_.size() < std::size_t{1} << 18 && !rows_.is_live()) return;
    rows_.write(ids_);
    ids_.clear();
  }

  /// In a file with line feeds, a carriage return alone is a character: splitting there would
  /// shift the records against their labels. In a file without any, it was meant to end lines.
  void watch_for_returns(const LinePiece& piece) {
    has_return_ |= piece.text.find('\r') != std::string_view::npos;
    if (!piece.is_last || !std::exchange(has_return_, false)) return;
    ++lines_with_returns_;
    if (starts_input_ && piece.line == 1 && !piece.has_line_feed) {
      throw FileError("the file's lines end in a carriage return alone; end lines with LF or CRLF");
    }
  }

  runebook::StreamEncoder stream_;
  RowWriter& rows_;
  Companions& companions_;
  bool starts_input_;
  std::optional<JsonLines> json_;
  std::string line_;
  std::vector<Id> ids_;
  std::size_t length_ = 0;
  bool has_return_ = false;
  std::uint64_t lines_with_returns_ = 0;
};

Description describe(const Arguments& arguments) {
  Description description{
      load_settings(arguments.book), arguments.format.form,
      !arguments.key.empty() ? Records::jsonl : (arguments.lines ? Records::lines : Records::none),
      arguments.key, arguments.shard};
  description.settings.encode = arguments.policies.applied_to(description.settings.encode);
  runebook::BatchOptions& batch = description.settings.batch;
  batch.stx |= arguments.stx;
  batch.etx |= arguments.etx;
  if (arguments.truncate != 0) {
    batch.max_length = arguments.truncate;
    batch.overflow = runebook::Overflow::truncate;
    batch.overlap = 0;
  }
  batch.check();
  if (batch.overflow == runebook::Overflow::windows) {
    throw ConfigError("the tool keeps one record for each line, so it makes no windows");
  }
  if (description.records == Records::none && (batch.marker_rows() != 0 || batch.max_length != 0)) {
    throw ConfigError("STX, ETX and a longest length apply to --lines or --jsonl");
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

  Input input(arguments.file);
  const ByteRange range = shard_range(input, arguments.shard, by_lines);
  const std::uint64_t bytes = std::min(input.size().value_or(0), range.end) - range.begin;
  Outputs outputs(with_codebook_file({arguments.file}, arguments.book));
  const auto rows =
      make_row_writer(settings.codebook, arguments.format, outputs, by_lines ? 0 : bytes / 4);
  Companions companions(outputs, out, description);
  input.naming_errors([&] {
    if (by_lines) {
      RecordEncoder records(description, *rows, companions, range.begin == 0);
      for_each_line_piece(input, range, [&](const LinePiece& piece) { records.add(piece); });
      return records.finish();
    }
    runebook::StreamEncoder stream(settings.codebook, settings.encode, range.begin);
    for_each_chunk(input, range,
                   [&](std::string_view chunk, std::uint64_t) { rows->write(stream.feed(chunk)); });
    rows->write(stream.finish());
  });
  companions.finish(rows->finish());
  outputs.commit();
}

}  // namespace encode

void add_encode(Command tool) {
  const auto arguments = std::make_shared<encode::Arguments>();
  Command command = tool.subcommand("encode", "Turn text into rows; without -o, show them",
                                    [arguments] { encode::run(*arguments); });
  command.path("file", arguments->file, "UTF-8 text; by default standard input");
  add_codebook_option(command, arguments->book);
  add_format_options(command, arguments->format);
  arguments->policies.add_invalid_option(command);
  arguments->policies.add_unknown_option(command);
  const Option lines = command.flag("--lines", arguments->lines, "Each line is a record");
  add_key_option(command, arguments->key, "Each line is a JSON object, with its text under KEY")
      .excludes(lines);
  command.flag("--stx", arguments->stx, "Start each record with STX");
  command.flag("--etx", arguments->etx, "End each record with ETX");
  command.count("--truncate", arguments->truncate, "Cut each record to this many rows");
  command.text("--shard", "I/N", arguments->shard, "Encode slice I (from 0) of N");
}

}  // namespace tool
