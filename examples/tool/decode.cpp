// runebook decode: rows to text.
#include <algorithm>
#include <memory>
#include <optional>

#include "runebook/io/npy.hpp"
#include "tool/codebook_option.hpp"
#include "tool/commands.hpp"
#include "tool/progress.hpp"
#include "tool/row_reader.hpp"
#include "tool/text_writer.hpp"

namespace tool {

namespace decode {

using runebook::FileError;
using runebook::Id;
using runebook::detail::fail;

struct Arguments {
  std::string file;
  std::string book;
  std::string form;
  std::string head = "softmax";
  std::string out = "-";
  std::string lengths;
  std::string key;
  std::string allowed;
  std::string padding;
  runebook::DecodeOptions options{.threads = 0};
};

/// The lengths of records, one by one.
class Lengths {
 public:
  explicit Lengths(const fs::path& path) : input_(std::in_place, path) {
    runebook::naming_file(path, [&] { left_ = reader_.emplace(input_->stream()).left(); });
  }

  /// All the same.
  Lengths(std::uint64_t count, std::size_t length) : left_(count), length_(length) {}

  [[nodiscard]] std::uint64_t left() const { return left_; }

  std::size_t next() {
    if (reader_)
      runebook::naming_file(input_->name(), [&] { reader_->read(std::span(&length_, 1)); });
    --left_;
    return length_;
  }

 private:
  std::optional<Input> input_;
  std::optional<runebook::NpyReader> reader_;
  std::uint64_t left_ = 0;
  std::size_t length_ = 0;
};

/// Decodes the rows of an array in order, a bounded number at a time.
class Decoder {
 public:
  Decoder(const fs::path& name, RowReader& reader, runebook::DecodeOptions options,
          Outputs& outputs)
      : name_(name),
        reader_(reader),
        options_(options),
        outputs_(outputs),
        progress_("rows read", reader.rows()) {
    options_.stop_at_etx = false;  // The writer stops, since a string may span several reads.
  }

  /// Rows that lie back to back.
  void run(Lengths* lengths, TextWriter& text) {
    std::vector<Id> ids;
    std::span<const Id> unused;
    const auto pass_on = [&](std::uint64_t count) {
      while (count != 0) {
        if (unused.empty())
          unused = ids = read(std::min<std::uint64_t>(reader_.step(), reader_.rows() - row_));
        const std::size_t run = std::min<std::uint64_t>(count, unused.size());
        text.add(unused.first(run));
        unused = unused.subspan(run);
        count -= run;
      }
    };
    if (lengths == nullptr) return pass_on(reader_.rows());
    std::uint64_t left = reader_.rows();
    while (lengths->left() != 0) {
      const std::size_t length = lengths->next();
      if (length > left)
        fail<FileError>("the lengths add up to more than the {} rows", reader_.rows());
      left -= length;
      pass_on(length);
      text.end_record();
    }
    if (left != 0)
      fail<FileError>("the lengths leave {} of the {} rows unused", left, reader_.rows());
  }

  /// An array with a dimension for strings, each padded to the same number of rows.
  void run_padded(Lengths& lengths, TextWriter& text) {
    if (lengths.left() != reader_.strings()) {
      fail<FileError>("there are {} lengths for {} strings", lengths.left(), reader_.strings());
    }
    const std::size_t width = reader_.rows() / reader_.strings();
    while (lengths.left() != 0) {
      std::vector<std::size_t> some(
          std::min<std::uint64_t>(lengths.left(), reader_.step() / (width + 1) + 1));
      for (std::size_t& length : some) {
        length = lengths.next();
        if (length <= width) continue;
        fail<FileError>("string {} has the length {}, but only {} rows",
                        reader_.strings() - lengths.left() - 1, length, width);
      }
      options_.lengths = some;
      const std::vector<Id> ids = read(some.size() * width);
      runebook::detail::for_each_string(ids.size(), options_,
                                        [&](std::size_t first, std::size_t length) {
                                          text.add(std::span(ids).subspan(first, length));
                                          text.end_record();
                                        });
    }
  }

 private:
  std::vector<Id> read(std::size_t count) {
    outputs_.check();
    progress_.update(row_);
    const std::uint64_t first = std::exchange(row_, row_ + count);
    return runebook::naming_file(name_, [&] {
      try {
        return reader_.read(count, options_);
      } catch (const runebook::RowError& error) {
        throw runebook::RowError(error.cause(), first + error.row());
      }
    });
  }

  fs::path name_;
  RowReader& reader_;
  runebook::DecodeOptions options_;
  Outputs& outputs_;
  Progress progress_;
  std::uint64_t row_ = 0;
};

/// What lies beside the input, under what the arguments say.
Description describe(const Arguments& arguments, const fs::path& json) {
  Description description{load_settings(arguments.book), ""};
  if (arguments.file != "-" && fs::exists(json)) {
    const runebook::Codebook given = description.settings.codebook;
    description = load_description(json);
    const runebook::Codebook& stored = description.settings.codebook;
    if (!arguments.book.empty() && !given.extends(stored)) {
      fail<FileError>("{} says that the codebook is {} (fingerprint {}), but -c gives {} ({})",
                      json.string(), runebook::excerpt(stored.line()), fingerprint_text(stored),
                      runebook::excerpt(given.line()), fingerprint_text(given));
    }
    if (!arguments.book.empty()) description.settings.codebook = given;
  }
  if (!arguments.form.empty()) description.form = arguments.form;
  if (description.form == "lookup")
    fail<FileError>("{} is a lookup table, not rows", arguments.file);
  if (!arguments.lengths.empty() && description.records == "none") description.records = "lines";
  if (!arguments.key.empty()) {
    description.records = "jsonl";
    description.key = arguments.key;
  }
  return description;
}

/// A store such as git-annex links each file on its own, so what goes with a link may lie beside
/// it.
fs::path companion(const std::string& file, const std::string& suffix) {
  const fs::path resolved = beside(file, suffix);
  return fs::exists(resolved) || !fs::exists(file + suffix) ? resolved : fs::path(file + suffix);
}

/// The characters of a file, and the markers that the rows can hold.
runebook::IdSet allowed_ids(const Arguments& arguments, const Description& description) {
  const runebook::Settings& settings = description.settings;
  const std::string content = read_file(arguments.allowed);
  return runebook::naming_file(arguments.allowed, [&] {
    const std::string_view text = runebook::utf8::without_byte_order_mark(content);
    std::vector<Id> ids;
    try {
      ids = settings.codebook.ids(text, settings.encode);
    } catch (const runebook::TextError& error) {
      throw runebook::TextError(error.cause(), error.offset() + content.size() - text.size());
    }
    if (description.records == "lines")
      std::erase_if(ids, [](Id id) { return id == '\n' || id == '\r'; });
    if (ids.empty()) fail<FileError>("there is no character to allow");
    if (settings.batch.stx) ids.push_back(runebook::marker::stx);
    if (settings.batch.etx || arguments.options.stop_at_etx) ids.push_back(runebook::marker::etx);
    if (settings.encode.unknown == runebook::Unknown::unk) ids.push_back(runebook::marker::unk);
    return runebook::IdSet(ids);
  });
}

void run(const Arguments& arguments) {
  const fs::path json = companion(arguments.file, ".json");
  const fs::path own_lengths = companion(arguments.file, ".lengths.npy");
  Description description = describe(arguments, json);
  const runebook::Settings& settings = description.settings;
  if (arguments.file != "-" && !fs::exists(arguments.file))
    runebook::fail_on_file("read", arguments.file, ENOENT);
  const fs::path name = arguments.file == "-" ? "standard input" : arguments.file;
  const auto reader = runebook::naming_file(name, [&] {
    return make_row_reader(
        settings.codebook, arguments.file, description.form,
        arguments.head == "softmax" ? runebook::Head::softmax : runebook::Head::sigmoid);
  });
  // Generated batches come without lengths: each string then has all its rows.
  const bool whole_strings = reader->strings() != 0 && arguments.lengths.empty() &&
                             (arguments.options.stop_at_etx || !arguments.key.empty());
  if (whole_strings && description.records == "none") description.records = "lines";
  std::optional<Lengths> lengths;
  if (whole_strings) {
    lengths.emplace(reader->strings(), reader->rows() / reader->strings());
  } else if (description.records != "none") {
    lengths.emplace(arguments.lengths.empty() ? own_lengths : fs::path(arguments.lengths));
  }

  runebook::DecodeOptions options = arguments.options;
  if (arguments.padding.empty() ? settings.batch.padding == runebook::Padding::left
                                : arguments.padding == "left") {
    options.padding = runebook::Padding::left;
  }
  std::optional<runebook::IdSet> allowed;
  if (!arguments.allowed.empty())
    options.allowed = &allowed.emplace(allowed_ids(arguments, description));

  std::vector<fs::path> inputs = {arguments.file, json, own_lengths, arguments.lengths,
                                  arguments.allowed};
  for (const char* part : {"data.npy", "indices.npy", "indptr.npy", "shape.npy"}) {
    inputs.push_back(fs::path(arguments.file) / part);
  }
  Outputs outputs(with_codebook_file(inputs, arguments.book));
  TextWriter text(description, options, outputs.open(arguments.out));
  {
    Decoder decoder(name, *reader, options, outputs);
    if (lengths && reader->strings() != 0) {
      decoder.run_padded(*lengths, text);
    } else {
      decoder.run(lengths ? &*lengths : nullptr, text);
    }
  }
  text.flush();
  outputs.commit();
}

}  // namespace decode

void add_decode(CLI::App& app) {
  const auto arguments = std::make_shared<decode::Arguments>();
  CLI::App& command = *app.add_subcommand("decode", "Turn rows, also noisy ones, back into text");
  command.add_option("file", arguments->file, "A .npy file, a csr folder, or - for standard input")
      ->required();
  add_codebook_option(command, arguments->book);
  command
      .add_option("--from", arguments->form,
                  "The form of the rows; by default, what FILE.json says")
      ->check(CLI::IsMember({"dense", "ids", "indices", "bits", "csr", "logits", "probs"}));
  command.add_option("--head", arguments->head, "The activation that logits and probs belong to")
      ->check(CLI::IsMember({"softmax", "sigmoid"}))
      ->capture_default_str();
  command
      .add_option("--allowed", arguments->allowed,
                  "Answer only with the characters of this text file")
      ->check(not_empty);
  command.add_option("--lengths", arguments->lengths, "A .npy file with the rows of each record")
      ->check(not_empty);
  command
      .add_option("--padding", arguments->padding,
                  "Where a padded batch has its padding; by default right")
      ->check(CLI::IsMember({"right", "left"}));
  command.add_option("--jsonl", arguments->key, "Write each record as a JSON object with this key")
      ->type_name("KEY")
      ->check(not_empty);
  command.add_flag("--stop-at-etx", arguments->options.stop_at_etx,
                   "End each record at its first ETX");
  command.add_flag("--markers", arguments->options.show_markers,
                   "Show markers instead of dropping them");
  add_threads_option(command, arguments->options.threads);
  command.add_option("-o,--output", arguments->out, "By default standard output");
  command.callback([arguments] { decode::run(*arguments); });
}

}  // namespace tool
