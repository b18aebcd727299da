// Draws the counted probabilities beside the learned ones.
//
//     std::ofstream("heat-map.svg") << train::heat_map(model, counts);
#pragma once

#include "runebook/base/top_k.hpp"
#include "runebook/train/model.hpp"
#include "runebook/train/svg.hpp"

namespace runebook::train {

/// Returns an SVG of the `most` commonest characters, in code point order.
inline std::string heat_map(const Model& model, const Counts& counts, std::size_t most = 48) {
  model.check_matches(counts);
  const std::u32string& characters = counts.characters();
  detail::TopK commonest(std::clamp<std::size_t>(most, 1, characters.size()));
  for (Symbol i = 0; i < characters.size(); ++i)
    commonest.offer({static_cast<double>(counts.totals()[i]), i});
  std::vector<Symbol> shown;
  for (const detail::RankedId& entry : commonest.sorted()) shown.push_back(entry.id);
  std::sort(shown.begin(), shown.end());

  constexpr double margin = 40;
  constexpr double top = 48;
  const double cell = std::max(10.0, std::floor(300 / static_cast<double>(shown.size() + 1)));
  const auto along = [&](std::size_t place) { return cell * static_cast<double>(place); };
  const double side = std::max(300.0, along(shown.size()));
  Svg svg(2 * side + 3 * margin, top + side + 60);
  // The square root keeps small probabilities visible.
  const auto paint = [&](double x, double y, double size, double probability) {
    const auto mix = [&](int dark) {
      return std::lround(255 - std::sqrt(probability) * (255 - dark));
    };
    if (mix(8) > 250) return;
    svg.box(x, y, size, size, fmt::format("#{:02x}{:02x}{:02x}", mix(8), mix(48), mix(107)));
  };

  for (const bool learned : {false, true}) {
    const double left = learned ? 2 * margin + side : margin;
    svg.text(left + side / 2, 20, learned ? "Learned" : "Counted", "middle", 15);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const char32_t c = characters[shown[i]];
      const std::string label = printable(c == ' ' ? U'\u2423' : c);
      svg.text(left + along(i) + cell / 2, top - 5, label, "middle", 9);
      svg.text(left - 4, top + along(i) + cell / 2 + 3, label, "end", 9);
      const std::vector<double> row =
          learned ? model.predict(c).probabilities() : counts.row(shown[i]);
      for (std::size_t j = 0; j < shown.size(); ++j) {
        paint(left + along(j), top + along(i), cell, row[shown[j]]);
      }
    }
  }
  double x = margin;
  for (const double probability : {0.01, 0.1, 0.5, 1.0}) {
    paint(x, top + side + 14, 12, probability);
    svg.text(x + 16, top + side + 24, fmt::format("{}", probability));
    x += 56;
  }
  svg.text(margin, top + side + 46,
           fmt::format("P(column follows row), for the {} commonest of {} characters", shown.size(),
                       characters.size()));
  return svg.finish();
}

}  // namespace runebook::train
