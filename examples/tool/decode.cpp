// runebook decode: rows to text.
#include <numeric>

#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"
#include "tool/npy_output.hpp"
#include "tool/outputs.hpp"
#include "tool/records.hpp"
#include "tool/row_decoder.hpp"

namespace tool {
namespace decode {

using runebook::Padding;
using Lengths = Items<std::uint64_t>;

struct Arguments {
  std::string file;
  std::string book;
  std::optional<Form> form;
  runebook::Head head = runebook::Head::softmax;
  std::string out = "-";
  std::string lengths;
  std::vector<std::string> keys;
  std::string allowed;
  std::optional<Padding> padding;
  runebook::DecodeOptions options{.threads = 0};
};

/// A store such as git-annex links each file on its own, so what goes with a link may lie beside
/// the link and not beside its target.
fs::path companion(const std::string& file, const fs::path& usual, const char* suffix) {
  return fs::exists(usual) || !fs::exists(file + suffix) ? usual : fs::path(file + suffix);
}

/// An array with its companions, all opened at one moment so that they come from one run.
struct Stored {
  explicit Stored(const Arguments& arguments)
      : Stored(arguments, load_codebook_option(arguments.book)) {}

  Stored(const Arguments& arguments, const Description& given) : description{given.settings} {
    const std::string& file = arguments.file;
    const bool has_companions = file != "-" && !resolve(file).is_stream;
    const FolderLock lock(has_companions ? std::vector{resolve(file).path.parent_path()}
                                         : std::vector<fs::path>());
    if (has_companions) {
      json = companion(file, description_path(file), ".json");
      own_lengths = companion(file, lengths_path(file), ".lengths.npy");
      if (!fs::exists(file)) runebook::fail_on_file("read", file, ENOENT);
      if (fs::exists(json)) read_description(!arguments.book.empty());
    }
    knows_codebook = !arguments.book.empty() || fs::exists(json);
    const std::optional<Form> form = arguments.form ? arguments.form : description.form;
    if (form == Form::lookup) throw FileError(file + " is a lookup table, not rows");
    reader = make_row_reader(description.settings.codebook, file,
                             form ? form == Form::csr : fs::is_directory(file));
    if (description.form) check_array(file);
    description.form = form;
    if (description.records != Records::none && arguments.lengths.empty()) {
      lengths.emplace(own_lengths);
      check_shape(own_lengths, {lengths->left()}, description.lengths_shape);
    }
    // A model's output has no description, so -c may name that of its input, which can hold pairs.
    if (description.records == Records::none && !arguments.lengths.empty() &&
        !given.second_key.empty())
      use_keys({given.key, given.second_key}, description);
  }

  void read_description(bool book_is_given) {
    const Codebook given = description.settings.codebook;
    description = runebook::load_description(json);
    if (!book_is_given) return;
    const Codebook& stored = description.settings.codebook;
    if (!given.extends(stored)) {
      throw FileError(
          fmt::format("{} says that the codebook is {} (fingerprint {}), but -c gives {} ({})",
                      json.string(), runebook::excerpt(stored.line()), fingerprint_text(stored),
                      runebook::excerpt(given.line()), fingerprint_text(given)));
    }
    description.settings.codebook = given;
  }

  /// The type may differ from what was written, since a noisy copy of dense rows holds floats.
  void check_array(const fs::path& file) const {
    check_shape(file, reader->shape(), description.shape);
    const Form form = *description.form;
    // Release 0.1 recorded no shape, but always wrote this number of dimensions.
    const std::size_t dimensions = reader->shape().size();
    if (dimensions != (form == Form::ids ? 1 : 2)) {
      refuse(file, fmt::format("has {} dimensions", dimensions), std::string(name_of(form)));
    }
    if (needs_integers(form) && reader->holds_floats()) {
      refuse(file, "holds floating-point numbers", std::string(name_of(form)));
    }
  }

  void check_shape(const fs::path& file, const Shape& found, const Shape& recorded) const {
    if (recorded.empty() || found == recorded) return;
    refuse(file, "has the shape " + runebook::shape_text(found),
           "the shape " + runebook::shape_text(recorded));
  }

  [[noreturn]] void refuse(const fs::path& file, const std::string& found,
                           const std::string& recorded) const {
    throw FileError(fmt::format(
        "{} {}, but {} describes {}; if the array was replaced on purpose, rename the description "
        "and pass it as -c @FILE",
        file.string(), found, json.string(), recorded));
  }

  bool knows_codebook = false;  ///< Otherwise the default one stands in.
  fs::path json;
  fs::path own_lengths;
  Description description;
  std::unique_ptr<RowReader> reader;
  std::optional<Lengths> lengths;
};

/// Returns the ids of a file's characters, and of the markers and special tokens that the rows can
/// hold.
runebook::IdSet allowed_ids(const Arguments& arguments, const Description& description) {
  const runebook::Settings& settings = description.settings;
  std::vector<bool> seen(settings.codebook.size());
  Input input(arguments.allowed);
  return input.naming_errors([&] {
    for_each_id_run(input, Tokenizer(runebook::Settings{settings.codebook, settings.encode}),
                    [&](std::span<const Id> ids) {
                      for (const Id id : ids) seen[id] = true;
                    });
    if (description.records == Records::lines) seen['\n'] = seen['\r'] = false;
    std::vector<Id> ids;
    for (Id id = 0; id < seen.size(); ++id) {
      if (seen[id]) ids.push_back(id);
    }
    if (ids.empty()) throw FileError("there is no character to allow");
    for (const auto* names :
         {&settings.batch.prefix, &settings.batch.suffix, &settings.batch.separator}) {
      for (const std::string& name : *names)
        ids.push_back(settings.codebook.alphabet().token_id(name));
    }
    for (Id id = settings.codebook.alphabet().first_special(); id < seen.size(); ++id)
      ids.push_back(id);
    if (settings.batch.packs()) ids.push_back(runebook::marker::eot);
    if (settings.batch.stx) ids.push_back(runebook::marker::stx);
    if (settings.batch.etx || arguments.options.stop_at_etx || !description.second_key.empty())
      ids.push_back(runebook::marker::etx);
    if (settings.encode.unknown == runebook::Unknown::unk) ids.push_back(runebook::marker::unk);
    return runebook::IdSet(ids);
  });
}

std::uint64_t product(std::span<const std::uint64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{1}, std::multiplies());
}

/// The last dimension of the rows runs along a string, and any before it count strings, as those of
/// a batch and its beams do. Returns the number of strings, if there is such a dimension.
std::optional<std::uint64_t> count_strings(std::span<const std::uint64_t> shape, bool holds_ids,
                                           const std::optional<Lengths>& lengths) {
  // An argmax can leave a last dimension of 1 on ids. Lengths tell whether it did; without them,
  // (N, 1) counts as N strings, so that no ETX can cut off another string.
  if (holds_ids && shape.size() > 1 && shape.back() == 1 &&
      (lengths ? lengths->left() != product(shape) : shape.size() > 2)) {
    shape = shape.first(shape.size() - 1);
  }
  if (shape.size() < 2) return std::nullopt;
  return product(shape.first(shape.size() - 1));
}

/// Decodes strings that lie back to back.
void decode_ragged(RowDecoder& decoder, std::uint64_t rows, Lengths& lengths) {
  std::uint64_t left = rows;
  while (lengths.left() != 0) {
    const std::uint64_t length = lengths.next();
    if (length > left)
      throw FileError(fmt::format("the lengths add up to more than the {} rows", rows));
    left -= length;
    decoder.take(length);
    decoder.end_record();
  }
  if (left != 0)
    throw FileError(fmt::format("the lengths leave {} of the {} rows unused", left, rows));
}

/// Decodes strings that are padded to one length. Without lengths, each has all its rows.
void decode_padded(RowDecoder& decoder, std::uint64_t rows, std::uint64_t strings,
                   std::optional<Lengths>& lengths, bool pads_left) {
  if (lengths && lengths->left() != strings) {
    throw FileError(fmt::format("there are {} lengths for {} strings", lengths->left(), strings));
  }
  for (std::uint64_t i = 0; i < strings; ++i) {
    const std::uint64_t width = rows / strings;
    const std::uint64_t length = lengths ? lengths->next() : width;
    if (length > width) {
      throw FileError(
          fmt::format("string {} has the length {}, but only {} rows", i, length, width));
    }
    if (pads_left) decoder.skip(width - length);
    decoder.take(length);
    if (!pads_left) decoder.skip(width - length);
    decoder.end_record();
  }
}

void run(const Arguments& arguments) {
  Stored stored(arguments);
  Description& description = stored.description;
  std::optional<Lengths>& lengths = stored.lengths;
  if (!arguments.lengths.empty()) lengths.emplace(arguments.lengths);
  const fs::path name = arguments.file == "-" ? "standard input" : arguments.file;
  const Shape shape = runebook::naming_file(
      name, [&] { return stored.reader->start(description.form, arguments.head); });
  if (!stored.knows_codebook) runebook::naming_file(name, [&] { stored.reader->doubt_codebook(); });
  const std::uint64_t rows = product(shape);
  std::optional<std::uint64_t> strings =
      count_strings(shape, shape == stored.reader->shape(), lengths);
  if (arguments.keys.size() == 1 && !description.second_key.empty())
    throw ConfigError("the records are pairs, so give --jsonl twice or not at all");
  if (!arguments.keys.empty()) {
    use_keys(arguments.keys, description);
    if (!strings && !lengths) strings = 1;
  } else if (description.records == Records::none &&
             (lengths || (strings && arguments.options.stop_at_etx))) {
    description.records = Records::lines;
  }
  runebook::DecodeOptions options = arguments.options;
  std::optional<runebook::IdSet> allowed;
  if (!arguments.allowed.empty())
    options.allowed = &allowed.emplace(allowed_ids(arguments, description));

  std::vector<fs::path> inputs = {arguments.file, stored.json, stored.own_lengths,
                                  arguments.lengths, arguments.allowed};
  for (const char* part : csr_parts) inputs.push_back(fs::path(arguments.file) / part);
  Outputs outputs(with_codebook_file(inputs, arguments.book));
  TextWriter text(description, options, outputs.open(arguments.out));
  runebook::naming_file(name, [&] {
    RowDecoder decoder(*stored.reader, rows, options, text);
    if (description.records == Records::none) {
      decoder.take(rows);
    } else if (strings) {
      const Padding padding = arguments.padding.value_or(description.settings.batch.padding);
      decode_padded(decoder, rows, *strings, lengths, padding == Padding::left);
    } else {
      decode_ragged(decoder, rows, *lengths);
    }
    decoder.flush();
  });
  outputs.commit();
}

}  // namespace decode

void add_decode(Command tool) {
  const auto arguments = std::make_shared<decode::Arguments>();
  Command command = tool.subcommand("decode", "Turn rows, also noisy ones, back into text",
                                    [arguments] { decode::run(*arguments); });
  command.path("file", arguments->file, "A .npy file, a csr folder, or - for standard input")
      .required();
  add_codebook_option(command, arguments->book);
  command.choice("--from", arguments->form, "The form of the rows; by default, what FILE.json says",
                 {Form::lookup});
  command.choice("--head", arguments->head,
                 "The activation that logits and probs belong to (default softmax)");
  command.path("--allowed", arguments->allowed,
               "Answer only with the characters of this text file");
  command.path("--lengths", arguments->lengths, "A .npy file with the rows of each record");
  command.choice("--padding", arguments->padding,
                 "Where a padded batch has its padding; by default right",
                 {runebook::Padding::none});
  add_key_option(command, arguments->keys, "Write each record as a JSON object with this key");
  command.flag("--stop-at-etx", arguments->options.stop_at_etx, "End each record at its first ETX");
  command.flag("--markers", arguments->options.show_markers,
               "Show markers and special tokens instead of dropping them");
  command.threads(arguments->options.threads);
  command.path("-o,--output", arguments->out, "By default standard output");
}

}  // namespace tool
