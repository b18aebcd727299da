// The standard codebooks. A name ends in the n of its alphabet utf8:n.
//
//     for (const runebook::Preset& preset : runebook::presets) use(preset.name, preset.line);
#pragma once

#include "runebook/base/common.hpp"

namespace runebook {

struct Preset {
  std::string_view name;
  std::string_view line;
};

inline constexpr std::string_view default_line = "utf8:4/segment";

inline constexpr std::array<Preset, 36> presets = {{
    {"segment-1", "utf8:1/segment"},
    {"segment-2", "utf8:2/segment"},
    {"segment-3", "utf8:3/segment"},
    {"segment-4", "utf8:4/segment"},
    {"choose-1", "utf8:1/choose:17,2"},
    {"choose-2", "utf8:2/choose:25,3"},
    {"choose-3", "utf8:3/choose:37,4"},
    {"choose-4", "utf8:4/choose:45,5"},
    {"coprime-1", "utf8:1/coprime:3,5,11"},
    {"coprime-2", "utf8:2/coprime:3,5,11,13"},
    {"coprime-3", "utf8:3/coprime:11,17,18,19"},
    {"coprime-4", "utf8:4/coprime:23,31,37,43"},
    {"wide-4", "utf8:4/length+coprime:415,479,543,607"},
    {"choose-coprime-1", "utf8:1/choose:17,2+coprime:3,5,7"},
    {"choose-coprime-2", "utf8:2/choose:24,3+coprime:5,8,11"},
    {"choose-coprime-3", "utf8:3/choose:37,4+coprime:3,5,8,11"},
    {"choose-coprime-4", "utf8:4/choose:45,5+coprime:3,7,11,13,17"},
    {"coprime-choose-1", "utf8:1/coprime:3,5,11+choose:13,3"},
    {"coprime-choose-2", "utf8:2/coprime:3,5,11,13+choose:32,3"},
    {"coprime-choose-3", "utf8:3/coprime:11,13,19,23+choose:30,4"},
    {"coprime-choose-4", "utf8:4/coprime:23,31,37,43+choose:58,5"},
    {"coprime-cycle-1", "utf8:1/coprime:3,5,11+cycle:4,9"},
    {"coprime-cycle-2", "utf8:2/coprime:3,5,11,13+cycle:4,6,10,12"},
    {"coprime-cycle-3", "utf8:3/coprime:11,17,18,19+cycle:7,11,13"},
    {"coprime-cycle-4", "utf8:4/coprime:23,31,37,43+cycle:11,17,30"},
    {"rs-1", "utf8:1/rs:8,8,3"},
    {"rs-2", "utf8:2/rs:8,8,4"},
    {"rs-3", "utf8:3/rs:16,8,4"},
    {"rs-4", "utf8:4/rs:16,12,6"},
    {"redundant-cycle-2", "utf8:2/coprime:3,5,11,13+choose:24,3+cycle:6,2"},
    {"redundant-choose-2", "utf8:2/coprime:3,5,11,13+choose:24,3+choose:5,2+choose:3,1"},
    {"redundant-wide-2", "utf8:2/coprime:3,5,11,13+choose:24,3+cycle:4,6,8,10,12"},
    {"redundant-cycle-3", "utf8:3/coprime:11,13,19,23+choose:37,4+cycle:11,7,4,3"},
    {"redundant-choose-3", "utf8:3/coprime:11,13,19,23+choose:37,4+choose:25,4"},
    {"redundant-heavy-3", "utf8:3/coprime:11,13,19,23+choose:37,4+choose:25,6"},
    {"european", "european/coprime:3,5,11,13+choose:24,3+cycle:4,6,8,10,12"},
}};

}  // namespace runebook
