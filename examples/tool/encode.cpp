// runebook encode: text to rows.
#include <algorithm>
#include <memory>
#include <optional>

#include "tool/codebook_option.hpp"
#include "tool/commands.hpp"
#include "tool/json_lines.hpp"
#include "tool/npy_output.hpp"
#include "tool/records.hpp"
#include "tool/row_writer.hpp"

namespace tool {

namespace encode {

using runebook::Id;

struct Arguments {
  std::string file = "-";
  std::string book;
  RowFormat format;
  std::string invalid;
  std::string unknown;
  bool lines = false;
  std::optional<std::string> key;
  std::string shard;
  bool stx = false;
  bool etx = false;
  std::size_t truncate = 0;
};

/// Gathers the ids of records, which may come in pieces, and passes them on in large runs.
class Encoder {
 public:
  Encoder(const runebook::Settings& settings, RowWriter& rows) : settings_(settings), rows_(rows) {}

  void begin_record() {
    length_ = 0;
    if (settings_.batch.stx) add_marker(runebook::marker::stx);
  }

  /// The offsets in errors count from `origin`.
  void add(std::string_view text, std::uint64_t origin) {
    std::size_t count = 0;
    try {
      count = settings_.codebook.ids_into(text, std::span(room(text.size()), text.size()),
                                          settings_.encode);
    } catch (const runebook::TextError& error) {
      throw runebook::TextError(error.cause(), origin + error.offset());
    }
    const std::size_t kept = std::min(count, settings_.batch.room() - length_);
    if (kept < count && settings_.batch.overflow == runebook::Overflow::error) {
      throw runebook::TextError("the text is longer than max_length allows; ask for --truncate",
                                origin + runebook::utf8::skip(text, 0, kept));
    }
    count_ += kept;
    length_ += kept;
  }

  /// Returns the record's rows.
  std::size_t end_record() {
    if (settings_.batch.etx) add_marker(runebook::marker::etx);
    return length_ + settings_.batch.marker_rows();
  }

  void flush() { rows_.write({ids_.data(), std::exchange(count_, 0)}); }

 private:
  void add_marker(Id marker) {
    *room(1) = marker;
    ++count_;
  }

  Id* room(std::size_t more) {
    if (count_ + more > 1 << 18) flush();
    if (count_ + more > ids_.size()) ids_.resize(2 * count_ + more);
    return ids_.data() + count_;
  }

  const runebook::Settings& settings_;
  RowWriter& rows_;
  std::vector<Id> ids_;
  std::size_t count_ = 0;
  std::size_t length_ = 0;
};

void encode_records(Input& input, ByteRange range, const Arguments& arguments,
                    runebook::Invalid invalid, Encoder& encoder, NpyOutput* lengths) {
  std::string line;
  for_each_line_piece(input, range, [&](const LinePiece& piece) {
    const auto refuse = [&](const char* joint, const runebook::Error& error) {
      runebook::detail::fail<runebook::FileError>(
          "{}: line {}{}{}{}", input.name().string(), piece.line,
          range.begin == 0 ? "" : " of the shard", joint, error.what());
    };
    if (piece.is_first) encoder.begin_record();
    std::string_view text = piece.text;
    if (arguments.key) {
      line += piece.text;
      if (!piece.is_last) return;
      try {
        text = line = text_of_json(std::move(line), *arguments.key, invalid);
      } catch (const runebook::Error& error) {
        refuse(": ", error);
      }
    }
    try {
      encoder.add(text, arguments.key ? 0 : piece.offset);
    } catch (const runebook::TextError& error) {
      refuse(arguments.key ? ", in its text at " : ", ", error);
    }
    line.clear();
    if (!piece.is_last) return;
    const auto length = static_cast<std::int64_t>(encoder.end_record());
    if (lengths != nullptr) lengths->append(length);
  });
}

Description describe(const Arguments& arguments) {
  Description description{load_settings(arguments.book), arguments.format.form,
                          arguments.key ? "jsonl" : (arguments.lines ? "lines" : "none"),
                          arguments.key.value_or(""), arguments.shard};
  apply_policies(arguments.invalid, arguments.unknown, description.settings.encode);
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
    throw runebook::ConfigError("the tool keeps one record for each line, so it makes no windows");
  }
  if (description.records == "none" && (batch.marker_rows() != 0 || batch.max_length != 0)) {
    throw runebook::ConfigError("STX, ETX and a longest length apply to --lines or --jsonl");
  }
  return description;
}

void run(const Arguments& arguments) {
  const Description description = describe(arguments);
  const runebook::Settings& settings = description.settings;
  const std::string& out = arguments.format.out;
  const bool by_lines = description.records != "none";
  const bool to_file = !out.empty() && !Outputs::is_stream(out);
  if (by_lines && !out.empty() && !to_file && out != "/dev/null") {
    throw runebook::ConfigError("the lengths of records go beside OUT, so -o must name a file");
  }

  Input input(arguments.file);
  const ByteRange range = shard_range(input, arguments.shard, by_lines);
  const std::uint64_t bytes = std::min(input.size().value_or(0), range.end) - range.begin;
  Outputs outputs(with_codebook_file({arguments.file}, arguments.book));
  const auto rows =
      make_row_writer(settings.codebook, arguments.format, outputs, by_lines ? 0 : bytes / 4);
  std::optional<NpyOutput> lengths;
  if (to_file) {
    outputs.open(beside(out, ".json")) << to_json(description);
    if (by_lines) {
      lengths.emplace(outputs, beside(out, ".lengths.npy"), runebook::NpyType::of<std::int64_t>());
    } else {
      outputs.drop(beside(out, ".lengths.npy"));
    }
  }

  Encoder encoder(settings, *rows);
  if (by_lines) {
    encode_records(input, range, arguments, settings.encode.invalid, encoder,
                   lengths ? &*lengths : nullptr);
  } else {
    for_each_chunk(input, range, [&](std::string_view chunk, std::uint64_t offset) {
      try {
        encoder.add(chunk, offset);
      } catch (const runebook::TextError& error) {
        throw runebook::FileError(input.name().string() + ": " + error.what());
      }
    });
  }
  encoder.flush();
  rows->finish();
  if (lengths) lengths->finish();
  outputs.commit();
}

}  // namespace encode

void add_encode(CLI::App& app) {
  const auto arguments = std::make_shared<encode::Arguments>();
  CLI::App& command = *app.add_subcommand("encode", "Turn text into rows; without -o, show them");
  command.add_option("file", arguments->file, "UTF-8 text; by default standard input");
  add_codebook_option(command, arguments->book);
  add_format_options(command, arguments->format);
  add_invalid_option(command, arguments->invalid);
  add_unknown_option(command, arguments->unknown);
  auto* lines = command.add_flag("--lines", arguments->lines, "Each line is a record");
  command
      .add_option_function<std::string>(
          "--jsonl", [arguments](const std::string& key) { arguments->key = key; },
          "Each line is a JSON object, with its text under KEY")
      ->type_name("KEY")
      ->excludes(lines);
  command.add_flag("--stx", arguments->stx, "Start each record with STX");
  command.add_flag("--etx", arguments->etx, "End each record with ETX");
  add_count(command, "--truncate", arguments->truncate, "Cut each record to this many rows");
  command.add_option("--shard", arguments->shard, "Encode slice I (from 0) of N")
      ->type_name("I/N")
      ->check(not_empty);
  command.callback([arguments] { encode::run(*arguments); });
}

}  // namespace tool
