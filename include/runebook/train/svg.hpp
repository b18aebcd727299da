// Writes just enough SVG for a heat map and a bar chart.
//
//     svg.text(10, 20, "loss");
#pragma once

#include "runebook/text/printable.hpp"

namespace runebook::train {

class Svg {
 public:
  Svg(double width, double height)
      : xml_(fmt::format(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:g}\" height=\"{1:g}\" "
            "viewBox=\"0 0 {0:g} {1:g}\" font-family=\"sans-serif\">\n",
            width, height)) {
    box(0, 0, width, height, "#fff");
  }

  void box(double x, double y, double width, double height, std::string_view colour) {
    xml_ += fmt::format(R"(<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" fill="{}"/>)", x, y,
                        width, height, colour);
    xml_ += '\n';
  }

  /// The text is escaped, so it cannot become markup. `anchor` is start, middle or end.
  void text(double x, double y, std::string_view words, std::string_view anchor = "start",
            int size = 12) {
    xml_ += fmt::format(R"(<text x="{:g}" y="{:g}" text-anchor="{}" font-size="{}">)", x, y, anchor,
                        size);
    for (const char byte : printable(words)) {
      if (byte == '<' || byte == '>' || byte == '&') {
        xml_ += fmt::format("&#{};", int{byte});
      } else {
        xml_ += byte;
      }
    }
    xml_ += "</text>\n";
  }

  [[nodiscard]] std::string finish() const { return xml_ + "</svg>\n"; }

 private:
  std::string xml_;
};

}  // namespace runebook::train
