// The results of `compare` for people: a table, and a bar chart for each of its columns.
#pragma once

#include <cmath>

#include "runebook/train/svg.hpp"
#include "tool/training.hpp"

namespace tool::compare_command {

using training::Json;

struct Measure {
  const char* key;
  const char* title;
  double unit;
  int decimals;
  bool logarithmic = false;  ///< The plot needs this for values of very different sizes.

  [[nodiscard]] double of(const Json& row) const { return row.at(key).get<double>(); }
  [[nodiscard]] std::string shown(const Json& row) const {
    return fmt::format("{:.{}f}", of(row) / unit, decimals);
  }
};

inline std::vector<Measure> measures_of(const Json& report) {
  std::vector<Measure> measures = {{"encoding_seconds", "encode ms", 1e-3, 2},
                                   {"columns", "columns", 1, 0, true},
                                   {"parameters", "parameters", 1, 0, true},
                                   {"memory_bytes", "memory KiB", 1024, 0},
                                   {"training_seconds", "train s", 1, 2},
                                   {"loss", "loss", 1, 4},
                                   {"excess", "excess", 1, 4}};
  if (report["head"] != "softmax") measures.push_back({"outside", "outside", 1, 4});
  if (report["results"][0].contains("held_out_loss")) {
    measures.push_back({"held_out_loss", "held out", 1, 4});
  }
  return measures;
}

inline std::string name_of(const Json& row) {
  constexpr std::size_t most = 32;
  const auto name = row["name"].get<std::string>();
  return name.size() <= most ? name : name.substr(0, 10) + ".." + name.substr(name.size() - 20);
}

inline std::string headline(const Json& report) {
  return fmt::format("{} pairs of {} characters; optimum {:.4f} nats; {} hidden units, {} head",
                     report["pairs"].dump(), report["characters"].dump(),
                     report["optimum"].get<double>(), report["hidden"].dump(),
                     report["head"].get<std::string>());
}

inline std::string table(const Json& report) {
  const std::vector<Measure> measures = measures_of(report);
  std::size_t width = 0;
  for (const Json& row : report["results"]) width = std::max(width, name_of(row).size());
  std::string text = fmt::format("{}\n\n{:<{}}", headline(report), "input", width);
  for (const Measure& measure : measures) text += fmt::format(" {:>10}", measure.title);
  for (const Json& row : report["results"]) {
    text += fmt::format("\n{:<{}}", name_of(row), width);
    for (const Measure& measure : measures) text += fmt::format(" {:>10}", measure.shown(row));
  }
  const Json& whole = report["whole_alphabet_one_hot"];
  return text + fmt::format(
                    "\n\nOne-hot over all of {} would take {} columns, {} parameters and {:.1f} "
                    "MiB to train.\n",
                    runebook::excerpt(whole["alphabet"].get<std::string>()),
                    whole["columns"].dump(), whole["parameters"].dump(),
                    whole["memory_bytes"].get<double>() / 0x1p20);
}

inline std::string plot(const Json& report) {
  constexpr std::size_t across = 4;
  constexpr double names = 210;
  constexpr double panel = 190;
  constexpr double longest_bar = 120;
  constexpr double line = 17;
  const Json& rows = report["results"];
  const std::vector<Measure> measures = measures_of(report);
  const double band = line * static_cast<double>(rows.size() + 3);
  const auto top_of = [&](std::size_t i) {
    return 56 + band * std::floor(static_cast<double>(i) / across);
  };
  runebook::train::Svg svg(names + across * panel, top_of(measures.size() - 1) + band - line);
  svg.text(10, 22, headline(report), "start", 14);
  for (std::size_t i = 0; i < measures.size(); ++i) {
    const Measure& measure = measures[i];
    const auto size_of = [&](const Json& row) {
      return measure.logarithmic ? std::log1p(measure.of(row)) : std::max(measure.of(row), 0.0);
    };
    double largest = 1e-9;
    for (const Json& row : rows) largest = std::max(largest, size_of(row));
    const double x = names + panel * static_cast<double>(i % across);
    double y = top_of(i);
    svg.text(x, y, fmt::format("{}{}", measure.title, measure.logarithmic ? " (log scale)" : ""),
             "start", 13);
    for (const Json& row : rows) {
      y += line;
      const double bar = longest_bar * size_of(row) / largest;
      if (i % across == 0) svg.text(x - 8, y + 4, name_of(row), "end", 11);
      svg.box(x, y - 6, bar, 12, &row == &rows.front() ? "#d9822b" : "#3b75af");
      svg.text(x + bar + 4, y + 4, measure.shown(row), "start", 11);
    }
  }
  return svg.finish();
}

}  // namespace tool::compare_command
