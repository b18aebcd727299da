#pragma once

#include "runebook/codebook/make_codebook.hpp"
#include "runebook/text/splitter.hpp"

namespace runebook {

RUNEBOOK_API Codebook make_codebook(std::string_view line) {
  if (line.size() > limits::line_bytes) {
    detail::fail<ConfigError>("the codebook line is longer than the limit of {} bytes",
                              limits::line_bytes);
  }
  line = detail::trim(utf8::without_byte_order_mark(line));
  for (const Preset& preset : presets) {
    if (preset.name == line) line = preset.line;
  }
  const std::size_t slash = line.find('/');
  if (slash == std::string_view::npos &&
      (line.starts_with("utf8:") || line.starts_with("chars:"))) {
    detail::fail<ConfigError>("{} is only an alphabet; append a code, such as /segment",
                              excerpt(line));
  }
  if (slash == std::string_view::npos) {
    detail::fail<ConfigError>(
        "{} is neither a preset, such as coprime-4 or european, nor a line ALPHABET/CODE, such as "
        "{}",
        excerpt(line), default_line);
  }
  const Alphabet alphabet(line.substr(0, slash));
  return {alphabet, parse_code(line.substr(slash + 1))};
}

}  // namespace runebook
