// runebook info and runebook plan: the figures of one codebook, or of several side by side.
#include <nlohmann/json.hpp>

#include <iostream>

#include "runebook/analysis/plan.hpp"
#include "tool/arguments.hpp"
#include "tool/codebook_option.hpp"

namespace tool {

namespace info {

using Json = nlohmann::ordered_json;
using runebook::Summary;

const char* kind_of(const runebook::Block& block) {
  return block.is_one_hot() ? "one-hot" : (block.is_k_hot() ? "k-hot" : "free");
}

Json figures(const Summary& summary) {
  const Codebook& book = summary.codebook;
  Json blocks = Json::array();
  for (const runebook::Block& block : book.blocks()) {
    blocks.push_back({{"offset", block.offset},
                      {"width", block.width},
                      {"kind", kind_of(block)},
                      {"ones", block.max_ones},
                      {"may_be_absent", block.may_be_absent()}});
  }
  return {{"codebook", book.line()},
          {"fingerprint", runebook::fingerprint_text(book)},
          {"size", book.size()},
          {"capacity", book.capacity()},
          {"dimension", book.dimension()},
          {"min_weight", summary.min_weight},
          {"max_weight", summary.max_weight},
          {"sparsity", summary.sparsity()},
          {"min_distance", summary.distance.bits},
          {"min_distance_exact", summary.distance.exact},
          {"corrects", summary.corrects()},
          {"dense_bytes", summary.dense_bytes()},
          {"sparse_bytes", summary.sparse_bytes()},
          {"packed_bytes", summary.packed_bytes()},
          {"blocks", blocks}};
}

std::string weight_text(const Summary& summary) {
  return summary.min_weight == summary.max_weight
             ? std::to_string(summary.max_weight)
             : fmt::format("{}-{}", summary.min_weight, summary.max_weight);
}

std::string size_text(std::uint64_t bytes) {
  auto value = static_cast<double>(bytes);
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (value < 999.5) return fmt::format("{:.3g} {}", value, unit);
    value /= 1000;
  }
  return fmt::format("{:.3g} TB", value);
}

void show(const Summary& summary) {
  const Codebook& book = summary.codebook;
  const auto line = [](const char* name, const auto& value) {
    std::cout << fmt::format("{:13}{}\n", name, value);
  };
  line("codebook", book.line());
  line("fingerprint", runebook::fingerprint_text(book));
  line("size", fmt::format("{} ids, of a capacity of {}", book.size(), book.capacity()));
  line("dimension", fmt::format("{} columns in {} blocks", book.dimension(), book.blocks().size()));
  line("weight", weight_text(summary));
  line("sparsity", fmt::format("{:.2f}% zeros", 100 * summary.sparsity()));
  line("distance", fmt::format("{} ({})", summary.distance.bits,
                               summary.distance.exact ? "exact" : "a proven lower bound"));
  line("corrects", fmt::format("{} flipped bits, always", summary.corrects()));
  line("whole table",
       fmt::format("{} dense as floats, {} sparse, {} packed", size_text(summary.dense_bytes()),
                   size_text(summary.sparse_bytes()), size_text(summary.packed_bytes())));
}

/// With `names`, these are the presets; otherwise they share an alphabet, which is left out.
void show_all(const std::vector<Summary>& summaries, bool names, bool as_json) {
  Json all = Json::array();
  std::string table =
      fmt::format("{:{}}columns  ones  distance  corrects  sparsity  {}\n", names ? "preset" : "",
                  names ? 20 : 1, names ? "codebook" : "code");
  for (std::size_t i = 0; i < summaries.size(); ++i) {
    const Summary& summary = summaries[i];
    const std::string name(names ? runebook::presets.at(i).name : "");
    all.push_back(figures(summary));
    if (names) all.back()["preset"] = name;
    table += fmt::format(
        "{:{}}{:7} {:>5} {:>9} {:9} {:8.1f}%  {}\n", name, names ? 20 : 1,
        summary.codebook.dimension(), weight_text(summary),
        fmt::format("{}{}", summary.distance.exact ? "" : ">=", summary.distance.bits),
        summary.corrects(), 100 * summary.sparsity(),
        names ? std::string(runebook::presets.at(i).line) : summary.codebook.code_line());
  }
  std::cout << (as_json ? all.dump(2) + '\n' : table);
}

struct Arguments {
  std::string book;
  bool presets = false;
  std::string alphabet = "utf8:4";
  Id symbols = 0;
  runebook::Column width = 0;
  bool for_input = false;
  bool json = false;
};

void run_info(const Arguments& arguments) {
  if (arguments.presets) {
    std::vector<Summary> summaries;
    summaries.reserve(runebook::presets.size());
    for (const runebook::Preset& preset : runebook::presets) {
      summaries.push_back(runebook::summarize(runebook::make_codebook(preset.line)));
    }
    return show_all(summaries, true, arguments.json);
  }
  const Summary summary =
      runebook::summarize(load_codebook_option(arguments.book).settings.codebook);
  if (!arguments.json) return show(summary);
  std::cout << figures(summary).dump(2) << '\n';
}

/// Any alphabet with this capacity will do, since the planned codes see only ids.
Alphabet alphabet_with(Id symbols) {
  const std::uint32_t last = runebook::utf8::ordinal(runebook::utf8::last_character);
  const runebook::CharRange range{' ', runebook::utf8::from_ordinal(std::min(symbols - 1, last))};
  return Alphabet::from_ranges({&range, 1}, symbols);
}

void run_plan(const Arguments& arguments) {
  if (arguments.for_input && arguments.width == 0)
    throw ConfigError("--input needs --dim, the most columns to use");
  if (arguments.for_input && arguments.symbols != 0)
    throw ConfigError(
        "an input code depends on the characters, so give --alphabet and not --symbols");
  const Alphabet alphabet =
      arguments.symbols != 0 ? alphabet_with(arguments.symbols) : Alphabet(arguments.alphabet);
  if (arguments.for_input)
    return show_all(runebook::plan_input(alphabet, arguments.width), false, arguments.json);
  show_all(
      arguments.width == 0 ? runebook::plan(alphabet) : runebook::plan(alphabet, arguments.width),
      false, arguments.json);
}

}  // namespace info

void add_info(Command tool) {
  const auto arguments = std::make_shared<info::Arguments>();
  Command command = tool.subcommand("info", "Describe a codebook, or list the presets",
                                    [arguments] { info::run_info(*arguments); });
  const Option book = add_codebook_option(command, arguments->book);
  command.flag("--presets", arguments->presets, "List the presets").excludes(book);
  command.flag("--json", arguments->json, "Print JSON");
  std::string names = "Presets:";
  for (std::size_t i = 0; i < runebook::presets.size(); ++i) {
    names += fmt::format("{}{}", i % 4 == 0 ? "\n  " : " ", runebook::presets.at(i).name);
  }
  command.footer(names);
}

void add_plan(Command tool) {
  const auto arguments = std::make_shared<info::Arguments>();
  Command command = tool.subcommand("plan", "Propose codes for an alphabet, the best first",
                                    [arguments] { info::run_plan(*arguments); });
  const Option alphabet = command.text("--alphabet", "ALPHABET", arguments->alphabet,
                                       "utf8:1 to utf8:4 (the default), european or chars:...");
  command
      .count("--symbols", arguments->symbols, "Plan for this many ids instead", 33,
             runebook::limits::capacity)
      .excludes(alphabet);
  command.count("--dim", arguments->width, "Fill this many columns; by default, use the fewest", 1,
                runebook::limits::block_width);
  command.flag(
      "--input", arguments->for_input,
      "Plan for accuracy as a network's input, within --dim columns, and not for distance");
  command.flag("--json", arguments->json, "Print JSON");
}

}  // namespace tool
